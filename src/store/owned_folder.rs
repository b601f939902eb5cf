//! A folder that belongs to a run or to a study, and to one process at a time.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use pronomix_task::Error as FileError;
use pronomix_task::output::UNFINISHED_PREFIX;

use super::names::CARD_FILE;
use super::{Manifest, folders};
use crate::{Error, Result};

/// What a folder is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Run,
    Study,
}

impl Owner {
    /// The file that marks such a folder, and is locked while a job writes there.
    fn marker(self) -> &'static str {
        match self {
            Self::Run => ".pronomix.lock",
            Self::Study => ".pronomix.study",
        }
    }

    pub fn owns(self, path: &Path) -> bool {
        // Copying a run with `*` leaves the marker behind, but not the manifest and the card.
        path.join(self.marker()).exists()
            || (self == Self::Run && Manifest::read(path).is_ok() && path.join(CARD_FILE).exists())
    }

    /// Refuses anything but a new folder, an empty one, or one of its own.
    pub fn check(self, path: &Path) -> Result<()> {
        let is_empty =
            path.is_dir() && folders::entries(path).iter().all(|entry| is_unfinished(entry));
        if !path.exists() || is_empty || self.owns(path) {
            return Ok(());
        }
        let cause = match self {
            Self::Run => "this exists, and is not a run folder",
            Self::Study => "this exists, and was not made by --repeat or --vary",
        };
        Err(Error::in_file(path, cause, "choose a new or empty folder for --out"))
    }
}

pub(crate) struct OwnedFolder {
    pub path: PathBuf,
    marker: PathBuf,
    _lock: File,
}

impl OwnedFolder {
    /// Makes and locks the folder, and clears away what a killed job was writing there.
    pub fn claim(path: &Path, owner: Owner) -> Result<Self> {
        owner.check(path)?;
        let marker = path.join(owner.marker());
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::options().create(true).append(true).open(&marker))
            .map_err(FileError::writing(path))?;
        // Some network file systems have no locks, which is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(folders::busy(path));
        }
        discard_unfinished(path);
        Ok(Self { path: path.to_owned(), marker, _lock: lock })
    }

    /// Gives the folder up, and removes it if it is empty.
    pub fn release(self) {
        folders::discard(&self.marker);
        folders::remove_if_empty(&self.path);
    }
}

fn is_unfinished(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED_PREFIX))
}

pub(super) fn discard_unfinished(folder: &Path) {
    let entries = folders::entries(folder);
    entries.iter().filter(|entry| is_unfinished(entry)).for_each(|entry| folders::discard(entry));
}
