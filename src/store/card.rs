//! The folder of a trained system: its files, and the card that describes it.

use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, Pair};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::names::{CARD_FILE, NGRAMS_FILE};
use super::versioned::{self, Integrity};
use crate::{Error, Result};

/// What kind of system a folder holds, and what it learnt besides its model.
#[derive(Serialize, Deserialize)]
pub(crate) struct Contents {
    /// A system's name, [`NETWORK`], or `combined` for a run folder.
    pub kind: String,
    #[serde(flatten)]
    pub state: toml::Table,
}

/// A network's own file says which it is.
pub(crate) const NETWORK: &str = "network";

/// `model.toml`
#[derive(Serialize, Deserialize)]
pub(crate) struct Card {
    /// In a run folder, a hash of all that the system was made from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    /// The SHA-256 of the n-gram model, if that is a KenLM binary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ngrams_sha256: Option<String>,
    #[serde(rename = "system")]
    pub contents: Contents,
    #[serde(default, skip_serializing_if = "toml::Table::is_empty")]
    pub settings: toml::Table,
    pub pair: Pair,
}

/// The SHA-256 of all that `reader` has, which comes from `path`.
pub(crate) fn sha256(mut reader: impl std::io::Read, path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    std::io::copy(&mut reader, &mut hasher).map_err(FileError::reading(path))?;
    Ok(format!("{:x}", hasher.finalize()))
}

pub(super) fn ngrams_sha256(folder: &Path) -> Result<String> {
    let path = folder.join(NGRAMS_FILE);
    sha256(fs::File::open(&path).map_err(FileError::reading(&path))?, &path)
}

/// The n-gram model that `path` stands for: the file itself, or the one in a system's folder.
pub fn ngram_file(path: &Path) -> Result<PathBuf> {
    if !path.join(NGRAMS_FILE).is_file() {
        return Ok(path.to_owned());
    }
    Card::read(path)?.check_ngrams(path)?;
    Ok(path.join(NGRAMS_FILE))
}

impl Card {
    pub fn new(pair: &Pair, kind: &str, settings: toml::Table, fingerprint: &str) -> Self {
        Self {
            fingerprint: fingerprint.to_owned(),
            ngrams_sha256: None,
            contents: Contents { kind: kind.to_owned(), state: toml::Table::new() },
            settings,
            pair: pair.clone(),
        }
    }

    pub fn set_state(&mut self, state: impl Serialize) {
        self.contents.state = toml::Table::try_from(state).expect("a system's state is a table");
    }

    pub fn state<T: serde::de::DeserializeOwned>(&self, folder: &Path) -> Result<T> {
        let state = self.contents.state.clone().try_into();
        state.map_err(|error| {
            Error::in_file(&folder.join(CARD_FILE), error.message(), "train it again")
        })
    }

    /// Refuses a damaged KenLM binary before KenLM, which would trust it, gets to see it.
    pub fn check_ngrams(&self, folder: &Path) -> Result<()> {
        match &self.ngrams_sha256 {
            Some(stored) if *stored != ngrams_sha256(folder)? => Err(Error::in_file(
                &folder.join(NGRAMS_FILE),
                "the model is cut short or damaged",
                "copy or train it again",
            )),
            _ => Ok(()),
        }
    }

    pub fn read(folder: &Path) -> Result<Self> {
        fs::metadata(folder).map_err(FileError::reading(folder))?;
        if !folder.join(CARD_FILE).is_file() {
            let fix = "give a folder that `train` or `run` has finished; `train lm --lm FILE` wraps a bare n-gram model";
            return Err(Error::in_file(
                folder,
                format!("not a trained system, for it has no {CARD_FILE}"),
                fix,
            ));
        }
        versioned::read(&folder.join(CARD_FILE), "models")
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        versioned::write(&folder.join(CARD_FILE), self, Integrity::Checksum)
    }
}
