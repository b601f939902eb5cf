//! Cross-lingual pronoun prediction, as in the WMT16 shared task.
//!
//! Every system turns a task file into a posterior table. Tuning, combining and scoring read only
//! such tables. Each command of the `pronomix` binary is one call here:
//!
//! | command | call |
//! |---|---|
//! | `run`, `demo` | [`experiment::Experiment::run`], [`demo::experiment`] |
//! | `extract`, `check` | [`task::extract::Corpus::extract`], [`task::Census::take`] |
//! | `rewrite` | [`rewrite::write`] |
//! | `train` | [`systems::train`] |
//! | `predict` | [`systems::load`], [`systems::System::predict`] |
//! | `tune`, `combine` | [`combine::tune`], [`combine::Weights::apply`] |
//! | `score` | [`task::Scores::new`] |
//! | `compare` | [`compare::Comparison::new`], [`report::Report::render`] |
//! | `lm estimate` | [`lm::estimate::Corpus::estimate`] |
//! | `lm query`, `lm convert` | [`ngram::load`], [`lm::query::score_text`], [`ngram::save`] |
//! | `disambig` | [`lm::disambig::Decoder`] |
//!
//! ```
//! use pronomix::systems::{self, Kind, Spec, TrainingData};
//! use pronomix::task::{Gaps, Scores};
//! use pronomix::{Context, demo};
//!
//! let folder = tempfile::tempdir()?;
//! let sample = demo::experiment(&folder.path().join("sample"))?;
//! let context = Context::default();
//!
//! let data = TrainingData::new(&sample.pair, &sample.train);
//! let lm = systems::train(&Spec::default_for(Kind::Lm), data, &folder.path().join("lm"), &context)?;
//! let posteriors = lm.predict(&sample.dev, &context)?.posteriors;
//!
//! let gaps = Gaps::read(&sample.dev, &sample.pair)?;
//! assert!(Scores::new(&sample.pair, gaps.gold()?, &posteriors.decide()).accuracy > 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod cli;
pub mod combine;
pub mod compare;
mod context;
pub mod demo;
mod error;
pub mod experiment;
#[doc(hidden)]
pub mod ngram;
mod progress;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod rewrite;
pub mod systems;
pub mod tables;
mod versioned;

pub use context::Context;
pub use error::{Error, Result};
pub use progress::Progress;
pub use {pronomix_lm as lm, pronomix_models as models, pronomix_task as task};
