//! Each thing that a user does, as one call that takes options and gives a result. The defaults and
//! the checks are here, so the command line and the Python package behave alike.

mod audit;
mod check;
mod combine;
pub mod compare;
pub mod demo;
mod ensemble;
mod extract;
mod inputs;
pub mod lm;
mod predict;
mod prune;
mod rewrite;
pub mod run;
mod score;
mod score_mt;
mod scored;
mod sources;
mod text;
mod train;
mod tune;

pub use audit::Audit;
pub use check::check;
pub use combine::Combine;
pub use ensemble::ensemble;
pub use extract::Extract;
pub use inputs::{Corpus, Input, SideFiles, find_pair, require_pair};
pub use predict::{Destinations, Model, predict};
pub use prune::prune;
pub use rewrite::rewrite;
pub use score::{Evaluation, Score};
pub use score_mt::ScoreMt;
pub use scored::Scored;
pub(crate) use sources::system_names;
pub use sources::{Named, Source};
pub use text::{TextInput, TextOptions, Texts};
pub use train::Train;
pub use tune::{Found, Tune};
