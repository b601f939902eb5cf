//! Owning a run folder, and changing it only once a run is whole.
//!
//! A run trains and writes in a pending folder inside its own. What it finishes there stays for
//! the next try. Its last step moves all that into place, which needs no more room on the disk.

use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

use pronomix_task::Error as FileError;
use pronomix_task::output::UNFINISHED_PREFIX;
use serde::Deserialize;

use super::names::MANIFEST_FILE;
use crate::card::CARD_FILE;
use crate::systems::{self, member_folder};
use crate::{Error, Result, versioned};

/// Marks a folder as a run's, and is locked while that run lasts.
const MARKER_FILE: &str = ".pronomix.lock";
const PENDING_FOLDER: &str = ".pending";

pub(crate) struct RunFolder {
    path: PathBuf,
    _lock: File,
}

impl RunFolder {
    /// Refuses anything but a new folder, an empty one, or one that a run has made.
    pub fn check(path: &Path) -> Result<()> {
        let is_empty = || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        // Copying with `*` leaves the marker behind, but not the manifest and the card.
        let is_ours = || {
            path.join(MARKER_FILE).exists()
                || (earlier_outputs(path).is_some() && path.join(CARD_FILE).exists())
        };
        if path.exists() && !is_empty() && !is_ours() {
            return Err(Error::in_file(
                path,
                "this exists, and is not a run folder",
                "choose a new or empty folder for --out",
            ));
        }
        Ok(())
    }

    pub fn claim(path: &Path) -> Result<Self> {
        Self::check(path)?;
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::create(path.join(MARKER_FILE)))
            .map_err(FileError::writing(path))?;
        // Some network file systems have no locks, which is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::in_file(
                path,
                "another run is writing here",
                "wait for it, or choose another --out",
            ));
        }
        let folder = Self { path: path.to_owned(), _lock: lock };
        let pending = folder.pending();
        for run in [path, &pending] {
            [run, &member_folder(run, "")].into_iter().for_each(remove_unfinished);
        }
        Ok(folder)
    }

    /// Where the run writes, with the layout of a run folder.
    pub(super) fn pending(&self) -> PathBuf {
        self.path.join(PENDING_FOLDER)
    }

    /// Moves the systems `trained` and the files `outputs` into place, and removes the files that
    /// only an earlier run had. The card comes last: until then, `predict` refuses a mix whose
    /// systems have changed.
    pub(super) fn commit(self, trained: &[&str], outputs: &[String]) -> Result<()> {
        let (pending, earlier) = (self.pending(), earlier_outputs(&self.path).unwrap_or_default());
        let is_inside = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        for name in trained {
            systems::move_system(&member_folder(&pending, name), &member_folder(&self.path, name))?;
        }
        let stale = earlier.iter().filter(|name| !outputs.contains(name) && is_inside(name));
        for file in stale.map(|name| self.path.join(name)).filter(|file| file.is_file()) {
            fs::remove_file(&file).map_err(FileError::writing(&file))?;
        }
        for name in outputs.iter().map(String::as_str).chain([MANIFEST_FILE, CARD_FILE]) {
            let file = self.path.join(name);
            fs::create_dir_all(pronomix_task::output::folder_of(&file))
                .and_then(|()| fs::rename(pending.join(name), &file))
                .map_err(FileError::writing(&file))?;
        }
        Ok(fs::remove_dir_all(&pending).map_err(FileError::writing(&pending))?)
    }
}

/// The result files that the manifest in a folder lists.
fn earlier_outputs(folder: &Path) -> Option<Vec<String>> {
    #[derive(Deserialize)]
    struct Earlier {
        outputs: Vec<String>,
    }
    let earlier: Earlier = versioned::read(&folder.join(MANIFEST_FILE), "run folders").ok()?;
    Some(earlier.outputs)
}

/// Removes what a killed run was writing. What cannot be removed only takes up room.
fn remove_unfinished(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED_PREFIX) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}
