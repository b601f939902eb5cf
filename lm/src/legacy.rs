//! Names that only programs written for an earlier release use.

pub use crate::trie::LogProbs as Weights;
