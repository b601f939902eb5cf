//! A mix of systems: its weights, their file, and applying them to posterior tables.

mod file;
mod formula;
mod weights;

pub(crate) use formula::{
    Mix, Mixing, Part, flatten, floored_ln, is_close, softmax, tidy, to_table,
};
pub(crate) use weights::Origin;
pub use weights::Weights;
