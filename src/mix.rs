//! A mix of systems: its weights, their file, and applying them to posterior tables.

mod file;
mod formula;
mod neighbours;
mod weights;

pub(crate) use formula::{
    Mix, Mixing, Part, SecondPass, flatten, floored_ln, is_close, softmax, tidy, to_table,
};
pub(crate) use neighbours::{Neighbours, Place};
pub(crate) use weights::Origin;
pub use weights::Weights;
