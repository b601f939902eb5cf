//! Cross-lingual pronoun prediction, as in the WMT16 shared task.
//!
//! Every system turns a task file into a posterior table. Tuning, combining and scoring read only
//! such tables, so anyone's system can join.
//!
//! | to | call |
//! |---|---|
//! | do the whole job | [`run::Run::execute`] |
//! | train one system | [`systems::Config::train_into`] |
//! | predict | [`systems::load`], [`systems::System::predict`] |
//! | add a kind of system | [`systems::register`] |
//! | tune and apply a mix | [`combine::tune`], [`combine::Weights::apply_to`] |
//! | score and compare | [`task::Scores::new`], [`compare::Analysis::new`], [`report::Rendered::new`] |
//! | estimate an n-gram model | [`lm::estimate::Corpus::estimate`] |
//!
//! ```
//! use pronomix::systems::{Config, TrainingData};
//! use pronomix::task::{Gaps, Scores};
//! use pronomix::{Context, demo};
//!
//! let folder = tempfile::tempdir()?;
//! let sample = demo::sample(&folder.path().join("sample"))?;
//! let context = Context::default();
//!
//! let data = TrainingData::new(&sample.pair, &sample.train);
//! let lm = Config::named("lm")?.train_into(&folder.path().join("lm"), data, &context)?;
//! let posteriors = lm.predict(&sample.dev, &context)?.posteriors;
//!
//! let gaps = Gaps::read(&sample.dev, &sample.pair)?;
//! assert!(Scores::new(&sample.pair, gaps.gold()?, &posteriors.decide()).accuracy > 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod cli;
pub mod combine;
mod context;
mod error;
pub mod evaluate;
pub mod jobs;
mod memory;
pub mod mix;
pub mod ngram;
mod progress;
pub mod report;
pub mod store;
pub mod systems;
pub mod translations;

pub use context::Context;
pub use error::{Error, Result};
pub use jobs::{compare, demo, run};
pub use progress::Progress;
pub use report::tables;
pub use {pronomix_lm as lm, pronomix_models as models, pronomix_task as task};
