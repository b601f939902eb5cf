//! The systems, behind one trait: each turns a task file into a posterior table.
//!
//! A trained system is a folder, whose `model.toml` holds the pair and the settings. To add a kind
//! of system, implement [`Trainer`] and [`register`] it, as `examples/own_system.rs` does.

mod baseline;
mod checks;
mod combined;
mod command;
mod config;
mod data;
mod decoding;
#[cfg(feature = "networks")]
pub(crate) mod network;
mod registry;
pub mod rewrite;
mod shell;
mod source_lm;
mod tables;
mod traits;

use std::path::Path;

pub(crate) use checks::CheckedFiles;
pub(crate) use combined::{combined_card, save_ensemble};
pub use command::allowing_commands;
pub use config::Config;
pub use data::TrainingData;
#[cfg(feature = "networks")]
pub use network::save_network;
pub use pronomix_models::{Focus, Prediction};
pub use registry::register;
pub use traits::{Family, Saved, System, Trainer, from_fn};

pub use crate::store::Staging;
use crate::store::{Card, names};
use crate::{Context, Result};

/// Loads a trained system, an ensemble, or the combined system of a run folder.
pub fn load(folder: &Path, context: &Context) -> Result<Box<dyn System>> {
    let card = Card::read(folder)?;
    match card.contents.kind.as_str() {
        names::COMBINED => Ok(Box::new(combined::Combined::load(folder, &card, context)?)),
        names::ENSEMBLE => {
            Ok(Box::new(combined::Combined::load_ensemble(folder, |member| load(member, context))?))
        }
        _ => registry::load(folder, card, context),
    }
}

/// The learning curve in a trained system's folder; empty if it has none.
pub(crate) fn learning_curve(folder: &Path) -> Vec<pronomix_models::curve::Check> {
    let text = std::fs::read_to_string(folder.join(names::CURVE_FILE));
    pronomix_models::curve::from_csv(&text.unwrap_or_default())
}
