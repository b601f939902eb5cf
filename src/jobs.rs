//! Each thing that a user does, as one call that takes options and gives a result. The defaults and
//! the checks are here, so the command line and the Python package behave alike.

mod audit;
mod check;
pub mod demo;
mod extract;
mod inputs;
pub mod lm;
mod predict;
mod prune;
mod rewrite;
pub mod run;
mod text;
mod train;

pub(crate) use audit::Audit;
pub use check::check;
pub use extract::Extract;
pub use inputs::{Corpus, Input, SideFiles, find_pair, require_pair};
pub use predict::{Destinations, Model, predict};
pub use prune::prune;
pub use rewrite::rewrite;
pub use text::TextOptions;
pub(crate) use text::{open_translation, text_pair};
pub use train::Train;
