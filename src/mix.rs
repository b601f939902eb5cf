//! A mix of systems: its weights, their file, and applying them to posterior tables.

mod file;
mod formula;
mod weights;

pub(crate) use formula::{Mix, Mixing, Part, flatten, floored_ln, softmax, tidy, to_table};
pub use weights::Weights;
