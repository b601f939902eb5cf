//! The folder of a trained system.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::output::{UNFINISHED_PREFIX, folder_of};
use pronomix_task::{Error as FileError, Pair};
use serde::{Deserialize, Serialize};

use super::baseline::Fillers;
use crate::{Error, Result, versioned};

const CARD_FILE: &str = "model.toml";
/// The n-gram model, in our format or in KenLM's.
pub(crate) const NGRAMS_FILE: &str = "ngrams.bin";
pub(super) const NETWORK_FILE: &str = "network.safetensors";
pub(super) const CURVE_FILE: &str = "curve.csv";

/// What kind of system a folder holds, and what it learnt besides its model.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Contents {
    Lm,
    Baseline(Fillers),
    Network,
    /// A run folder, with the fingerprint that each member had when the weights were tuned.
    Combined {
        members: BTreeMap<String, String>,
    },
}

/// `model.toml`
#[derive(Serialize, Deserialize)]
pub(crate) struct Card {
    /// In a run folder, a hash of all that the system was made from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    #[serde(rename = "system")]
    pub contents: Contents,
    #[serde(default, skip_serializing_if = "toml::Table::is_empty")]
    pub settings: toml::Table,
    pub pair: Pair,
}

impl Card {
    pub fn read(folder: &Path) -> Result<Self> {
        fs::metadata(folder).map_err(FileError::reading(folder))?;
        if !folder.join(CARD_FILE).is_file() {
            let mend = "give a folder that `train` or `run` has finished; `train lm --lm FILE` wraps a bare n-gram model";
            return Err(Error::in_file(
                folder,
                format!("not a trained system, for it has no {CARD_FILE}"),
                mend,
            ));
        }
        versioned::read(&folder.join(CARD_FILE), "models")
    }

    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        versioned::write(&folder.join(CARD_FILE), self)
    }
}

/// Where a system will be put: a new or empty folder, or that of an earlier system.
pub(super) struct Destination(PathBuf);

impl Destination {
    pub fn new(path: &Path) -> Result<Self> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.components().collect());
        let is_ours = |entry: std::io::Result<fs::DirEntry>| {
            entry.is_ok_and(|entry| {
                [CARD_FILE, NGRAMS_FILE, NETWORK_FILE, CURVE_FILE]
                    .iter()
                    .any(|name| entry.file_name() == *name)
            })
        };
        let is_empty = fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none());
        let holds_only_a_system = || {
            Card::read(&path).is_ok()
                && fs::read_dir(&path).is_ok_and(|mut entries| entries.all(is_ours))
        };
        if path.exists() && !is_empty && !holds_only_a_system() {
            return Err(Error::in_file(
                &path,
                "this exists, and holds something other than a trained system",
                "choose another --out",
            ));
        }
        fs::create_dir_all(folder_of(&path)).map_err(FileError::writing(&path))?;
        let destination = Self(path);
        destination.staging().map(|_| destination)
    }

    /// Where a network's checkpoint lies while it is trained.
    pub fn checkpoint(&self) -> PathBuf {
        self.0.with_added_extension("checkpoint")
    }

    fn staging(&self) -> Result<tempfile::TempDir> {
        let staging =
            tempfile::Builder::new().prefix(UNFINISHED_PREFIX).tempdir_in(folder_of(&self.0));
        Ok(staging.map_err(FileError::writing(&self.0))?)
    }

    /// Lets `write` fill a temporary folder, and then puts that in place of any earlier system.
    pub fn fill(&self, write: impl FnOnce(&Staging<'_>) -> Result<Card>) -> Result<()> {
        let staging = Staging { destination: self, folder: std::cell::OnceCell::new() };
        let card = write(&staging)?;
        let new = staging.path()?;
        card.write(&new)?;
        let old = new.with_file_name("old");
        let replace = || {
            if self.0.exists() {
                fs::rename(&self.0, &old)?;
            }
            fs::rename(&new, &self.0).inspect_err(|_| _ = fs::rename(&old, &self.0))
        };
        Ok(replace().map_err(FileError::writing(&self.0))?)
    }
}

/// A temporary folder that is made only when needed, so that Ctrl-C before then leaves nothing.
pub(super) struct Staging<'a> {
    destination: &'a Destination,
    folder: std::cell::OnceCell<tempfile::TempDir>,
}

impl Staging<'_> {
    pub fn path(&self) -> Result<PathBuf> {
        let folder = match self.folder.get() {
            Some(folder) => folder,
            None => {
                let created = self.destination.staging()?;
                self.folder.get_or_init(|| created)
            }
        };
        let path = folder.path().join("new");
        fs::create_dir_all(&path).map_err(FileError::writing(&self.destination.0))?;
        Ok(path)
    }
}
