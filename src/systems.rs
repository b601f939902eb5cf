//! The systems, behind one trait: each turns a task file into a posterior table.
//!
//! A trained system is a folder, whose `model.toml` holds the pair and the settings. To add a kind
//! of system, implement [`Trainer`] and [`register`] it, as `examples/own_system.rs` does.

mod baseline;
mod combined;
mod command;
mod config;
mod data;
mod decoding;
mod destination;
mod finished_tables;
#[cfg(feature = "networks")]
pub(crate) mod network;
mod registry;
pub mod rewrite;
mod source_lm;
mod traits;

use std::path::{Path, PathBuf};

pub(crate) use baseline::Baseline;
pub(crate) use combined::{WEIGHTS_FILE, member_folder, save_combined};
pub use command::allowing_commands;
pub use config::Config;
pub(crate) use data::Checked;
pub use data::TrainingData;
pub use destination::Staging;
pub(crate) use destination::{Destination, move_system, remove_system};
#[cfg(feature = "networks")]
#[doc(hidden)]
pub use network::save_network;
pub use pronomix_models::{Focus, Prediction};
pub use registry::register;
pub(crate) use source_lm::SourceLm;
pub use traits::{Saved, System, Trainer, from_fn};
#[doc(hidden)]
pub use {baseline::BaselineSettings, source_lm::LmSettings, traits::Family};

use crate::store::card::{self, Card};
use crate::{Context, Result};

/// Loads a trained system, or the combined system of a run folder.
pub fn load(folder: &Path, context: &Context) -> Result<Box<dyn System>> {
    let card = Card::read(folder)?;
    match card.contents.kind.as_str() {
        card::COMBINED => Ok(Box::new(combined::Combined::load(folder, &card, context)?)),
        _ => registry::load(folder, card, context),
    }
}

/// Loads a system that a run has trained earlier. It may run commands if those are `config`'s own.
pub(crate) fn reload(folder: &Path, config: &Config, context: &Context) -> Result<Box<dyn System>> {
    allowing_commands(Card::read(folder)?.settings == config.to_table(), || load(folder, context))
}

/// The files that [`load`] reads in a folder, which no output may replace.
#[doc(hidden)]
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let members = std::fs::read_dir(member_folder(folder, "")).into_iter().flatten().flatten();
    let folders = members.map(|member| member.path()).chain([folder.to_owned()]);
    let own = folders.flat_map(|folder| card::FILES.map(|name| folder.join(name)));
    own.chain([folder.join(WEIGHTS_FILE)]).collect()
}

/// The learning curve in a trained system's folder; empty if it has none.
#[doc(hidden)]
pub fn learning_curve(folder: &Path) -> Vec<pronomix_models::curve::Check> {
    let text = std::fs::read_to_string(folder.join(card::CURVE_FILE));
    pronomix_models::curve::from_csv(&text.unwrap_or_default())
}
