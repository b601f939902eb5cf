//! From a source text and its translations to task files: parsing, aligning and cutting gaps.

#[cfg(feature = "networks")]
mod aligner;
pub(crate) mod apt;
pub(crate) mod audit;
mod bitext;
mod parsed;
mod parser;
mod plain;
mod preparation;

pub(crate) use bitext::Bitext;
pub use parser::{Parser, Request};
pub(crate) use plain::is_conllu;
pub(crate) use preparation::{Preparation, Translation};
