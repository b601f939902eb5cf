//! Owning a run folder, and changing it only once a run is whole.
//!
//! A run trains and writes in a pending folder inside its own. What it finishes there stays for
//! the next try. Its last step puts all that in place at once, and needs no more room on the disk.

use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

use pronomix_task::Error as FileError;
use pronomix_task::output::{UNFINISHED_PREFIX, folder_of, unfinished};
use serde::Deserialize;

use super::names::MANIFEST_FILE;
use crate::store::card::{CARD_FILE, Card, FILES};
use crate::store::{folders, versioned};
use crate::systems::{self, member_folder};
use crate::{Error, Result};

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
        let is_empty = || folders::names(path).is_ok_and(|names| names.is_empty());
        // Copying with `*` leaves the marker behind, but not the manifest and the card.
        let is_ours = || {
            path.join(MARKER_FILE).exists()
                || (Contents::read(path).is_some() && path.join(CARD_FILE).exists())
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
        folders::discard(&unfinished(&folder.canonical()?));
        let members = fs::read_dir(member_folder(&pending, "")).into_iter().flatten().flatten();
        let is_damaged = |member: &PathBuf| member.is_dir() && Card::read(member).is_err();
        members
            .map(|member| member.path())
            .filter(is_damaged)
            .for_each(|member| folders::discard(&member));
        Ok(folder)
    }

    /// Where the run writes, with the layout of a run folder.
    pub(super) fn pending(&self) -> PathBuf {
        self.path.join(PENDING_FOLDER)
    }

    /// Unless this run has the system `name` with this fingerprint, links or copies it from one of
    /// the run folders `others` that has. If that fails, it is only trained again.
    pub(super) fn borrow(&self, name: &str, fingerprint: &str, others: &[PathBuf]) {
        let holds = |run: &&PathBuf| {
            Card::read(&member_folder(run, name)).is_ok_and(|card| card.fingerprint == fingerprint)
        };
        let has_own = [&self.path, &self.pending()].iter().any(holds);
        let Some(other) = others.iter().filter(|_| !has_own).find(holds) else { return };
        let [from, to] = [other, &self.pending()].map(|run| member_folder(run, name));
        let link = |file: &&str| {
            let (from, to) = (from.join(file), to.join(file));
            fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))
        };
        folders::discard(&to);
        // The card comes last, as a folder without one counts as damaged.
        let mut files = FILES.iter().rev().filter(|file| from.join(file).is_file());
        if fs::create_dir_all(&to).and_then(|()| files.try_for_each(link)).is_err() {
            folders::discard(&to);
        }
    }

    fn canonical(&self) -> Result<PathBuf> {
        Ok(fs::canonicalize(&self.path).map_err(FileError::writing(&self.path))?)
    }

    /// Puts the systems `trained` and the files `outputs` in place, and removes the systems and
    /// files that only the earlier run had.
    pub(super) fn commit(self, trained: &[&str], outputs: &[String]) -> Result<()> {
        let [earlier, new] =
            [&self.path, &self.pending()].map(|run| Contents::read(run).unwrap_or_default());
        let is_inside = |name: &&String| {
            !name.is_empty()
                && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let stale_files =
            earlier.outputs.iter().filter(|name| !outputs.contains(name)).filter(is_inside);
        let stale_members = earlier.system.iter().filter(|member| !new.system.contains(member));
        let stale_members = stale_members.map(|member| &member.name).filter(is_inside);
        folders::change_at_once(&self.canonical()?, |run| {
            for name in stale_members.clone() {
                systems::remove_system(&member_folder(run, name))?;
            }
            for file in stale_files.clone().map(|name| run.join(name)).filter(|file| file.is_file())
            {
                fs::remove_file(&file).map_err(FileError::writing(&file))?;
            }
            move_in(run, trained, outputs)
        })
    }
}

/// Empties the pending folder into `run`. The card comes last: where that is seen step by step,
/// `predict` refuses a mix whose systems have changed.
fn move_in(run: &Path, trained: &[&str], outputs: &[String]) -> Result<()> {
    let pending = run.join(PENDING_FOLDER);
    for name in trained {
        systems::move_system(&member_folder(&pending, name), &member_folder(run, name))?;
    }
    for name in outputs.iter().map(String::as_str).chain([MANIFEST_FILE, CARD_FILE]) {
        let file = run.join(name);
        fs::create_dir_all(folder_of(&file))
            .and_then(|()| fs::rename(pending.join(name), &file))
            .map_err(FileError::writing(&file))?;
    }
    Ok(fs::remove_dir_all(&pending).map_err(FileError::writing(&pending))?)
}

/// What the manifest in a folder lists.
#[derive(Default, Deserialize)]
struct Contents {
    outputs: Vec<String>,
    #[serde(default)]
    system: Vec<Member>,
}

#[derive(Deserialize, PartialEq)]
struct Member {
    name: String,
}

impl Contents {
    fn read(folder: &Path) -> Option<Self> {
        versioned::read(&folder.join(MANIFEST_FILE), "run folders").ok()
    }
}

fn remove_unfinished(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED_PREFIX) {
            folders::discard(&entry.path());
        }
    }
}
