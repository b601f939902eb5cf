//! The whole job: train a recipe's systems, tune their mix on dev, and score dev and test.

mod checks;
mod execute;
mod finished;
mod job;
mod official;
mod options;
mod outcome;
mod recipe;
mod results;
mod study;

pub use job::Run;
pub use options::RunOptions;
pub use outcome::Outcome;
pub use recipe::{Member, Recipe};
pub(crate) use {
    finished::FinishedRun,
    study::{Study, runs_in},
};
