//! The systems, behind one trait: each turns a task file into a posterior table.
//!
//! A trained system is a folder. Its `model.toml` holds the pair and the settings, and is beside
//! the n-gram model or the network.

mod baseline;
mod combined;
mod data;
mod decoding;
mod folder;
mod network;
mod source_lm;
mod spec;

use std::path::Path;

pub use baseline::BaselineSettings;
pub(crate) use combined::{member_folder, save_combined};
pub(crate) use data::Checked;
pub use data::TrainingData;
pub(crate) use folder::{Card, NGRAMS_FILE};
pub use pronomix_models::{Focus, Prediction};
use pronomix_task::{Pair, TaskFile};
pub use source_lm::LmSettings;
pub use spec::{Kind, Setting, Spec};

use crate::{Context, Result};
use folder::{Contents, Destination};

/// Anything that gives each gap a probability for each class.
pub trait System {
    /// The language pair that it predicts.
    fn pair(&self) -> &Pair;

    /// Whether it looks at earlier sentences, and so needs to know where documents start.
    fn uses_documents(&self) -> bool {
        false
    }

    /// Predicts every gap of a file, without looking at gold classes.
    fn predict(&self, file: &TaskFile, context: &Context) -> Result<Prediction>;
}

/// Trains a system into the folder `out`, which appears only once it is whole.
///
/// Every line of every file is checked first. A network that was interrupted resumes from
/// `<out>.checkpoint`.
pub fn train(
    spec: &Spec,
    data: TrainingData<'_>,
    out: &Path,
    context: &Context,
) -> Result<Box<dyn System>> {
    spec.check()?;
    data.check_fits(spec)?;
    Destination::new(out)?;
    let mut checked = Checked::new(data.pair, context);
    for file in data.train.iter().chain(data.dev) {
        checked.labelled(file)?;
    }
    checked.require_gaps(data.train)?;
    checked.note_missing_documents([spec]);
    train_checked(spec, data, out, String::new(), context)
}

/// Like [`train`], for files that have been checked. `fingerprint` is stored with the model.
pub(crate) fn train_checked(
    spec: &Spec,
    data: TrainingData<'_>,
    out: &Path,
    fingerprint: String,
    context: &Context,
) -> Result<Box<dyn System>> {
    let destination = Destination::new(out)?;
    let card = |contents| Card {
        fingerprint: fingerprint.clone(),
        contents,
        settings: spec.to_table(),
        pair: data.pair.clone(),
    };
    match spec {
        Spec::Lm(settings) => destination.fill(|folder| {
            source_lm::train(settings, data, folder, context).map(|()| card(Contents::Lm))
        })?,
        Spec::Baseline(settings) => destination.fill(|folder| {
            baseline::train(settings, data, folder, context)
                .map(|fillers| card(Contents::Baseline(fillers)))
        })?,
        Spec::Network(architecture, training) => network::train(
            architecture,
            training,
            data,
            &destination,
            fingerprint.clone(),
            context,
        )?,
    }
    load(out, context)
}

/// Loads a trained system, or the combined system of a run folder.
pub fn load(folder: &Path, context: &Context) -> Result<Box<dyn System>> {
    let card = Card::read(folder)?;
    Ok(match card.contents {
        Contents::Lm => {
            Box::new(source_lm::SourceLm::load(folder, card.pair, card.settings, context)?)
        }
        Contents::Baseline(fillers) => {
            Box::new(baseline::Baseline::load(folder, card.pair, fillers, context)?)
        }
        Contents::Network => Box::new(network::load(folder)?),
        Contents::Combined { members } => {
            Box::new(combined::Combined::load(folder, &members, context)?)
        }
    })
}

/// Writes a network that was made through [`pronomix_models`] as a system's folder.
pub fn save_network(model: &pronomix_models::Model, out: &Path) -> Result<()> {
    network::save(model, &[], &Destination::new(out)?, String::new())
}

/// The settings of the network in `folder`, from which continued training starts.
pub fn network_spec(folder: &Path) -> Result<Spec> {
    let model = network::load(folder)?;
    Ok(Spec::Network(model.architecture().clone(), model.training().clone()))
}

/// The learning curve in a trained system's folder; empty if it has none.
pub fn learning_curve(folder: &Path) -> Vec<pronomix_models::train::Check> {
    let text = pronomix_task::input::read_text(&folder.join(folder::CURVE_FILE));
    pronomix_models::train::curve_from_csv(&text.unwrap_or_default())
}
