//! The systems, behind one trait: each turns a task file into a posterior table.
//!
//! A trained system is a folder. Its `model.toml` holds the pair and the settings, and is beside
//! the n-gram model or the network.

mod baseline;
mod combined;
mod data;
mod decoding;
mod destination;
mod folder;
#[cfg(feature = "networks")]
mod network;
mod source_lm;
mod spec;

use std::path::{Path, PathBuf};

pub use baseline::BaselineSettings;
pub(crate) use combined::{WEIGHTS_FILE, member_folder, save_combined};
pub use data::TrainingData;
pub(crate) use data::{Checked, TEST_SETS};
pub(crate) use destination::{Destination, move_system};
pub(crate) use folder::{CARD_FILE, Card, NGRAMS_FILE, sha256};
#[cfg(feature = "networks")]
pub use network::{network_spec, save_network};
pub use pronomix_models::{Focus, Prediction};
use pronomix_task::{Pair, TaskFile};
pub use source_lm::LmSettings;
pub use spec::{Kind, Setting, Spec};

use crate::{Context, Result};
use folder::Contents;

/// Anything that gives each gap a probability for each class.
pub trait System {
    /// The language pair that it predicts.
    fn pair(&self) -> &Pair;

    /// Whether it looks at earlier sentences, and so needs to know where documents start.
    fn uses_documents(&self) -> bool {
        false
    }

    /// Fails if something that it needs from outside its folder has gone or changed.
    fn check_needs(&self, _: &Context) -> Result<()> {
        Ok(())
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
    data.check_spared(out)?;
    Destination::new(out)?;
    let mut checked = Checked::new(data.pair, context);
    for file in data.train.iter().chain(data.dev) {
        checked.labelled(file)?;
    }
    checked.require_gaps(data.train)?;
    checked.warn_of_test_files(data.train);
    checked.warn_of_overlap(data.dev, data.train);
    checked.note_missing_documents([spec]);
    train_checked(spec, data, out, "", context)
}

/// Like [`train`], for files that have been checked. `fingerprint` is stored with the model.
pub(crate) fn train_checked(
    spec: &Spec,
    data: TrainingData<'_>,
    out: &Path,
    fingerprint: &str,
    context: &Context,
) -> Result<Box<dyn System>> {
    let destination = Destination::new(out)?;
    let card = |contents| Card::new(data.pair, contents, spec.to_table(), fingerprint);
    match spec {
        Spec::Lm(settings) => destination.fill(|folder| {
            source_lm::train(settings, data, folder, context).map(|()| card(Contents::Lm))
        })?,
        Spec::Baseline(settings) => destination.fill(|folder| {
            baseline::train(settings, data, folder, context)
                .map(|fillers| card(Contents::Baseline(fillers)))
        })?,
        #[cfg(feature = "networks")]
        Spec::Network(architecture, training) => {
            let model =
                network::train(architecture, training, data, &destination, fingerprint, context)?;
            // It has its encoder loaded already.
            return Ok(Box::new(model));
        }
    }
    load(out, context)
}

/// Loads a trained system, or the combined system of a run folder.
pub fn load(folder: &Path, context: &Context) -> Result<Box<dyn System>> {
    let card = Card::read(folder)?;
    card.check_ngrams(folder)?;
    Ok(match card.contents {
        Contents::Lm => {
            Box::new(source_lm::SourceLm::load(folder, card.pair, card.settings, context)?)
        }
        Contents::Baseline(fillers) => {
            Box::new(baseline::Baseline::load(folder, card.pair, fillers, context)?)
        }
        #[cfg(feature = "networks")]
        Contents::Network => Box::new(network::load(folder)?),
        #[cfg(not(feature = "networks"))]
        Contents::Network => return Err(crate::Error::without_networks(folder)),
        Contents::Combined { members } => {
            Box::new(combined::Combined::load(folder, &members, context)?)
        }
    })
}

/// The files that [`load`] reads in a folder, which no output may replace.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let members = std::fs::read_dir(member_folder(folder, "")).into_iter().flatten().flatten();
    let folders = members.map(|member| member.path()).chain([folder.to_owned()]);
    let own = folders.flat_map(|folder| folder::FILES.map(|name| folder.join(name)));
    own.chain([folder.join(WEIGHTS_FILE)]).collect()
}

/// The learning curve in a trained system's folder; empty if it has none.
pub fn learning_curve(folder: &Path) -> Vec<pronomix_models::curve::Check> {
    let text = std::fs::read_to_string(folder.join(folder::CURVE_FILE));
    pronomix_models::curve::from_csv(&text.unwrap_or_default())
}
