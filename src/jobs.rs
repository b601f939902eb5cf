//! Each thing that a user does, as one call that takes options and gives a result. The defaults and
//! the checks are here, so the command line and the Python package behave alike.

pub mod demo;
mod inputs;
pub mod lm;
pub mod run;

pub use inputs::{Corpus, Input, find_pair, require_pair};
