//! Owning a run folder.

use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

use pronomix_task::Error as FileError;
use serde::Deserialize;

use super::manifest::Manifest;
use crate::{Error, Result, versioned};

/// Marks a folder as a run's, and is locked while that run lasts.
const MARKER_FILE: &str = ".pronomix.lock";
const MANIFEST_FILE: &str = "manifest.toml";

pub(crate) struct RunFolder {
    path: PathBuf,
    _lock: File,
}

impl RunFolder {
    /// Refuses anything but a new folder, an empty one, or one that a run has made.
    pub fn check(path: &Path) -> Result<()> {
        let is_empty = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        if path.exists() && !is_empty && !path.join(MARKER_FILE).exists() {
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
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// Removes the tables and plots that only an earlier run had, and writes the manifest.
    pub(super) fn finish(self, mut manifest: Manifest, outputs: Vec<String>) -> Result<()> {
        #[derive(Default, Deserialize)]
        struct Earlier {
            outputs: Vec<String>,
        }
        let path = self.path.join(MANIFEST_FILE);
        let earlier: Earlier = versioned::read(&path, "run folders").unwrap_or_default();
        let is_inside = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let stale =
            earlier.outputs.iter().filter(|name| !outputs.contains(name) && is_inside(name));
        for file in stale.map(|name| self.path.join(name)).filter(|file| file.is_file()) {
            fs::remove_file(&file).map_err(FileError::writing(&file))?;
        }
        manifest.outputs = outputs;
        versioned::write(&path, &manifest)
    }
}
