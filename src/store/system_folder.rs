//! Putting a system in its folder, whole or not at all.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use pronomix_task::Error as FileError;
use pronomix_task::output::{Lock, folder_of, unfinished};

use super::card::{Card, ngrams_sha256, sha256};
use super::folders;
use super::names::{CARD_FILE, MODEL_FILE, NETWORK_FILE, NGRAMS_FILE, is_system_file};
use crate::{Error, Result, ngram};

/// In the temporary folder: the new system, and the earlier one while it makes way.
const NEW_FOLDER: &str = "new";
const OLD_FOLDER: &str = "new.old";

/// Where a system will be put: a new or empty folder, or that of an earlier system.
pub(crate) struct SystemFolder {
    path: PathBuf,
    /// `None` on a file system without locks, which is no reason to refuse it.
    _lock: Option<Lock>,
}

impl SystemFolder {
    /// Takes the place for this process, and clears away what a killed one has left there.
    pub fn claim(path: &Path) -> Result<Self> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.components().collect());
        check(&path)?;
        fs::create_dir_all(folder_of(&path)).map_err(FileError::writing(&path))?;
        let temporary = unfinished(&path);
        let lock = Lock::acquire(&temporary.with_added_extension("lock"));
        if let Ok(None) = lock {
            return Err(folders::busy(&path));
        }
        if !path.exists() && !temporary.is_symlink() {
            let _ = fs::rename(temporary.join(OLD_FOLDER), &path);
        }
        folders::discard(&temporary);
        let folder = Self { path, _lock: lock.ok().flatten() };
        folder.temporary().map(|_| folder)
    }

    fn temporary(&self) -> Result<tempfile::TempDir> {
        let name = unfinished(&self.path).file_name().unwrap_or_default().to_owned();
        let temporary =
            tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir_in(folder_of(&self.path));
        Ok(temporary.map_err(FileError::writing(&self.path))?)
    }

    /// Lets `write` fill a temporary folder, and then puts that in place of any earlier system.
    pub fn fill<T>(
        &self,
        card: Card,
        write: impl FnOnce(&mut Staging<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut staging = Staging {
            destination: self,
            folder: OnceCell::new(),
            card,
            #[cfg(feature = "networks")]
            checkpoints: None,
        };
        let attempt = || {
            let (written, new) = (write(&mut staging)?, staging.path()?);
            if let Some(name) = foreign_name(&new) {
                let cause = format!("training wrote the file {name} beside the model");
                let fix = "write only the model's file, and others whose names start with its name";
                return Err(Error::in_file(&self.path, cause, fix));
            }
            if ngram::is_kenlm(&new.join(NGRAMS_FILE)) {
                staging.card.ngrams_sha256 = Some(ngrams_sha256(&new)?);
            }
            staging.card.write(&new)?;
            // The user may have put a file there in the meantime.
            check(&self.path)?;
            self.replace_with(&new).map_err(FileError::writing(&self.path))?;
            #[cfg(feature = "networks")]
            staging.checkpoints.iter().for_each(|checkpoints| checkpoints.remove());
            Ok(written)
        };
        attempt().map_err(|error| staging.name_destination(error))
    }

    /// Leaves any earlier system beside `new`.
    fn replace_with(&self, new: &Path) -> std::io::Result<()> {
        folders::sync(new)?;
        folders::copy_modes(&self.path, new)?;
        if !self.path.exists() {
            return folders::rename(new, &self.path);
        }
        folders::exchange(new, &self.path).or_else(|_| {
            let old = new.with_file_name(OLD_FOLDER);
            fs::rename(&self.path, &old)?;
            folders::rename(new, &self.path).inspect_err(|_| _ = fs::rename(&old, &self.path))
        })
    }
}

/// The first name in a folder that is no system's.
fn foreign_name(folder: &Path) -> Option<String> {
    let entries = folders::entries(folder);
    let mut names = entries.iter().filter_map(|entry| entry.file_name());
    names.find(|name| !is_system_file(name)).map(|name| name.display().to_string())
}

/// Refuses a file, or a folder with anything but a system in it.
fn check(path: &Path) -> Result<()> {
    if path.is_file() {
        let cause = "this is a file, not a trained system";
        return Err(Error::in_file(path, cause, "choose another --out"));
    }
    if path.exists() {
        fs::read_dir(path).map_err(FileError::reading(path))?;
    }
    // Another program's folder may have one of our names in it, but a damaged card is still ours.
    let has_model = [NGRAMS_FILE, NETWORK_FILE].iter().any(|name| path.join(name).exists());
    let is_system = fs::read(path.join(CARD_FILE))
        .is_ok_and(|card| card.is_empty() || card.starts_with(b"format = ") || has_model);
    let first = || Some(folders::entries(path).first()?.file_name()?.display().to_string());
    match foreign_name(path).or_else(|| first().filter(|_| !is_system)) {
        None => Ok(()),
        Some(name) => {
            let cause =
                format!("this exists, and holds something other than a trained system: {name}");
            Err(Error::in_file(path, cause, "move that away, or choose another --out"))
        }
    }
}

/// Whether two folders hold the same files, to the byte.
pub(super) fn are_identical(first: &Path, second: &Path) -> bool {
    let [ours, theirs] = [first, second].map(folders::entries);
    let checksum = |path: &Path| sha256(File::open(path).ok()?, path).ok();
    let is_same = |(a, b): (&PathBuf, &PathBuf)| {
        a.file_name() == b.file_name() && checksum(a).is_some_and(|sum| checksum(b) == Some(sum))
    };
    ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_same)
}

/// Removes a checkpoint, a link but not what it leads to, or a system. A folder that holds
/// something else stays.
pub(crate) fn remove(path: &Path) -> Result<()> {
    if path.is_symlink() || !path.is_dir() {
        return Ok(fs::remove_file(path).map_err(FileError::writing(path))?);
    }
    let entries = folders::entries(path);
    for file in entries.iter().filter(|file| file.file_name().is_some_and(is_system_file)) {
        folders::remove(file).map_err(FileError::writing(file))?;
    }
    folders::remove_if_empty(path);
    Ok(())
}

/// The checkpoints that trainings into the folder `out` have left beside it.
pub(crate) fn checkpoints(out: &Path) -> Vec<PathBuf> {
    let own = checkpoint(&out.components().collect::<PathBuf>());
    let is_checkpoint = |path: &PathBuf| {
        let is_numbered =
            path.extension().and_then(|ending| ending.to_str()).is_some_and(|ending| {
                ending.len() >= 8 && ending.chars().all(|c| c.is_ascii_hexdigit())
            });
        own.file_name() == if is_numbered { path.file_stem() } else { path.file_name() }
    };
    folders::entries(folder_of(&own)).into_iter().filter(is_checkpoint).collect()
}

fn checkpoint(out: &Path) -> PathBuf {
    out.with_added_extension("checkpoint")
}

/// Where a system is written before it is put in place. The folder is made only when needed, so
/// that Ctrl-C before then leaves nothing.
pub struct Staging<'a> {
    destination: &'a SystemFolder,
    folder: OnceCell<tempfile::TempDir>,
    pub(crate) card: Card,
    /// Removed once the system is in place.
    #[cfg(feature = "networks")]
    pub(crate) checkpoints: Option<pronomix_models::train::Checkpoints>,
}

impl Staging<'_> {
    /// The temporary folder is gone by the time that the user reads an error about a file in it.
    fn name_destination(&self, mut error: Error) -> Error {
        if let Error::File(file) | Error::Network(pronomix_models::Error::File(file)) = &mut error
            && let FileError::Io { path, .. } = file
            && self.folder.get().is_some_and(|folder| path.starts_with(folder))
        {
            path.clone_from(&self.destination.path);
        }
        error
    }

    /// The file in which a system may save its model, in any format. It may also write files whose
    /// names start with this one's.
    pub fn model_file(&self) -> Result<PathBuf> {
        Ok(self.path()?.join(MODEL_FILE))
    }

    /// The folder that the system will be in.
    pub(crate) fn destination(&self) -> &Path {
        &self.destination.path
    }

    /// Where a network's checkpoint lies while it is trained.
    #[cfg(feature = "networks")]
    pub(crate) fn checkpoint(&self) -> PathBuf {
        checkpoint(self.destination())
    }

    pub(crate) fn path(&self) -> Result<PathBuf> {
        let folder = match self.folder.get() {
            Some(folder) => folder,
            None => {
                let created = self.destination.temporary()?;
                self.folder.get_or_init(|| created)
            }
        };
        let path = folder.path().join(NEW_FOLDER);
        fs::create_dir_all(&path).map_err(FileError::writing(self.destination()))?;
        Ok(path)
    }
}
