//! The folder of a trained system.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::output::{UNFINISHED_PREFIX, folder_of};
use pronomix_task::{Error as FileError, Pair};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::baseline::Fillers;
use crate::versioned::{self, Seal};
use crate::{Error, Result, ngram};

pub(crate) const CARD_FILE: &str = "model.toml";
/// The n-gram model, in our format or in KenLM's.
pub(crate) const NGRAMS_FILE: &str = "ngrams.bin";
pub(super) const NETWORK_FILE: &str = "network.safetensors";
pub(super) const CURVE_FILE: &str = "curve.csv";
pub(super) const FILES: [&str; 4] = [CARD_FILE, NGRAMS_FILE, NETWORK_FILE, CURVE_FILE];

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

fn ngrams_sha256(folder: &Path) -> Result<String> {
    let path = folder.join(NGRAMS_FILE);
    sha256(fs::File::open(&path).map_err(FileError::reading(&path))?, &path)
}

impl Card {
    pub fn new(pair: &Pair, contents: Contents, settings: toml::Table, fingerprint: &str) -> Self {
        Self {
            fingerprint: fingerprint.to_owned(),
            ngrams_sha256: None,
            contents,
            settings,
            pair: pair.clone(),
        }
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
        versioned::write(&folder.join(CARD_FILE), self, Seal::Values)
    }
}

/// Where a system will be put: a new or empty folder, or that of an earlier system.
pub(crate) struct Destination(PathBuf);

impl Destination {
    pub fn new(path: &Path) -> Result<Self> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.components().collect());
        let is_ours = |entry: std::io::Result<fs::DirEntry>| {
            entry.is_ok_and(|entry| FILES.iter().any(|name| entry.file_name() == *name))
        };
        let is_empty = fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none());
        let holds_only_a_system = || {
            // A damaged card is still ours, and is replaced like any other.
            fs::read(path.join(CARD_FILE)).is_ok_and(|card| card.starts_with(b"format = "))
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
    #[cfg(feature = "networks")]
    pub fn checkpoint(&self) -> PathBuf {
        self.0.with_added_extension("checkpoint")
    }

    fn staging(&self) -> Result<tempfile::TempDir> {
        let staging =
            tempfile::Builder::new().prefix(UNFINISHED_PREFIX).tempdir_in(folder_of(&self.0));
        Ok(staging.map_err(FileError::writing(&self.0))?)
    }

    /// Lets `write` fill a temporary folder, and then puts that in place of any earlier system.
    pub(super) fn fill(&self, write: impl FnOnce(&Staging<'_>) -> Result<Card>) -> Result<()> {
        let staging = Staging { destination: self, folder: std::cell::OnceCell::new() };
        let mut card = write(&staging)?;
        let new = staging.path()?;
        if ngram::is_kenlm(&new.join(NGRAMS_FILE)) {
            card.ngrams_sha256 = Some(ngrams_sha256(&new)?);
        }
        card.write(&new)?;
        move_system(&new, &self.0)
    }
}

/// Puts the system in `from` in place of that in `to`, and leaves any earlier one beside `from`.
pub(crate) fn move_system(from: &Path, to: &Path) -> Result<()> {
    let replace = || {
        fs::create_dir_all(folder_of(to))?;
        if !to.exists() {
            return fs::rename(from, to);
        }
        exchange(from, to).or_else(|_| {
            let old = from.with_added_extension("old");
            // One may be left from a kill at this very place.
            let _ = fs::remove_dir_all(&old);
            fs::rename(to, &old)?;
            fs::rename(from, to).inspect_err(|_| _ = fs::rename(&old, to))
        })
    };
    Ok(replace().map_err(FileError::writing(to))?)
}

/// Swaps two folders in one step, so that no kill can leave the second missing.
#[allow(unsafe_code)]
fn exchange(first: &Path, second: &Path) -> std::io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        let [first, second] =
            [first, second].map(|path| std::ffi::CString::new(path.as_os_str().as_encoded_bytes()));
        let (first, second, here) = (first?, second?, libc::AT_FDCWD);
        // SAFETY: both paths end in NUL, and outlive the call.
        let status = unsafe {
            libc::syscall(
                libc::SYS_renameat2,
                here,
                first.as_ptr(),
                here,
                second.as_ptr(),
                libc::RENAME_EXCHANGE,
            )
        };
        if status == 0 {
            return Ok(());
        }
    }
    Err(std::io::Error::other(format!("cannot swap {} and {}", first.display(), second.display())))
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
