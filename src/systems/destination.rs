//! Putting a system in place, whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::Error as FileError;
use pronomix_task::output::{Lock, folder_of, unfinished};

use crate::store::card::{
    CARD_FILE, Card, FILES, MODEL_FILE, NETWORK_FILE, NGRAMS_FILE, ngrams_sha256,
};
use crate::store::folders;
use crate::{Error, Result, ngram};

/// Where a system will be put: a new or empty folder, or that of an earlier system.
pub(crate) struct Destination {
    path: PathBuf,
    /// `None` on a file system without locks, which is no reason to refuse it.
    _lock: Option<Lock>,
}

/// In the temporary folder: the new system, and the earlier one while it makes way.
const NEW_FOLDER: &str = "new";
const OLD_ENDING: &str = "old";

impl Destination {
    /// Takes the place for this process, and clears away what a killed one has left there.
    pub fn new(path: &Path) -> Result<Self> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.components().collect());
        Self::check_member(&path)?;
        // Another program's folder may have one of our names in it, but a damaged card is still ours.
        let has = |name| path.join(name).exists();
        let is_system = fs::read(path.join(CARD_FILE)).is_ok_and(|card| {
            card.is_empty()
                || card.starts_with(b"format = ")
                || has(NGRAMS_FILE)
                || has(NETWORK_FILE)
        });
        if let Some(name) = FILES.into_iter().find(|name| has(name) && !is_system) {
            return Err(occupied(&path, name));
        }
        fs::create_dir_all(folder_of(&path)).map_err(FileError::writing(&path))?;
        let temporary = unfinished(&path);
        let lock = Lock::acquire(&temporary.with_added_extension("lock"));
        if let Ok(None) = lock {
            let fix = "wait for it, or choose another --out";
            return Err(Error::in_file(&path, "another run is writing here", fix));
        }
        if !path.exists() {
            let _ = fs::rename(temporary.join(NEW_FOLDER).with_added_extension(OLD_ENDING), &path);
        }
        folders::discard(&temporary);
        let destination = Self { path, _lock: lock.ok().flatten() };
        destination.staging().map(|_| destination)
    }

    /// Refuses a folder with anything but a system's files. In a run folder, those are ours
    /// however damaged they are.
    pub fn check_member(path: &Path) -> Result<()> {
        let names = match folders::names(path) {
            Err(_) if !path.exists() => return Ok(()),
            Err(_) if path.is_file() => {
                return Err(Error::in_file(
                    path,
                    "this is a file, not a trained system",
                    "choose another --out",
                ));
            }
            names => names.map_err(FileError::reading(path))?,
        };
        let foreign = names.iter().find(|name| !FILES.iter().any(|own| name == own));
        foreign.map_or(Ok(()), |name| Err(occupied(path, name.display())))
    }

    fn staging(&self) -> Result<tempfile::TempDir> {
        let name = unfinished(&self.path).file_name().unwrap_or_default().to_owned();
        let staging =
            tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir_in(folder_of(&self.path));
        Ok(staging.map_err(FileError::writing(&self.path))?)
    }

    /// Lets `write` fill a temporary folder, and then puts that in place of any earlier system.
    pub(super) fn fill<T>(
        &self,
        card: Card,
        write: impl FnOnce(&mut Staging<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut staging = Staging {
            destination: self,
            folder: std::cell::OnceCell::new(),
            card,
            #[cfg(feature = "networks")]
            checkpoints: None,
        };
        let attempt = || {
            let (written, new) = (write(&mut staging)?, staging.path()?);
            if ngram::is_kenlm(&new.join(NGRAMS_FILE)) {
                staging.card.ngrams_sha256 = Some(ngrams_sha256(&new)?);
            }
            staging.card.write(&new)?;
            move_system(&new, &self.path)?;
            #[cfg(feature = "networks")]
            staging.checkpoints.iter().for_each(|checkpoints| checkpoints.remove());
            Ok(written)
        };
        attempt().map_err(|error| staging.name_destination(error))
    }
}

fn occupied(path: &Path, name: impl std::fmt::Display) -> Error {
    let cause = format!("this exists, and holds something other than a trained system: {name}");
    Error::in_file(path, cause, "move that away, or choose another --out")
}

/// Removes the system in `folder`, and the folder too unless it holds something else.
pub(crate) fn remove_system(folder: &Path) -> Result<()> {
    for file in FILES.map(|name| folder.join(name)).iter().filter(|file| file.is_file()) {
        fs::remove_file(file).map_err(FileError::writing(file))?;
    }
    if folders::names(folder).is_ok_and(|names| names.is_empty()) {
        folders::discard(folder);
    }
    Ok(())
}

/// Puts the system in `from` in place of that in `to`, and leaves any earlier one beside `from`.
pub(crate) fn move_system(from: &Path, to: &Path) -> Result<()> {
    let replace = || {
        fs::create_dir_all(folder_of(to))?;
        if !to.exists() {
            return fs::rename(from, to);
        }
        folders::exchange(from, to).or_else(|_| {
            let old = from.with_added_extension(OLD_ENDING);
            // One may be left from a kill at this very place.
            let _ = fs::remove_dir_all(&old);
            fs::rename(to, &old)?;
            fs::rename(from, to).inspect_err(|_| _ = fs::rename(&old, to))
        })
    };
    Ok(replace().map_err(FileError::writing(to))?)
}

/// Where a system is written before it is put in place. The folder is made only when needed, so
/// that Ctrl-C before then leaves nothing.
pub struct Staging<'a> {
    destination: &'a Destination,
    folder: std::cell::OnceCell<tempfile::TempDir>,
    pub(super) card: Card,
    /// Removed once the system is in place.
    #[cfg(feature = "networks")]
    pub(super) checkpoints: Option<pronomix_models::train::Checkpoints>,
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

    /// The file in which a system may save its model, in any format.
    pub fn model_file(&self) -> Result<PathBuf> {
        Ok(self.path()?.join(MODEL_FILE))
    }

    /// Where a network's checkpoint lies while it is trained.
    #[cfg(feature = "networks")]
    pub(super) fn checkpoint(&self) -> PathBuf {
        self.destination.path.with_added_extension("checkpoint")
    }

    pub(super) fn path(&self) -> Result<PathBuf> {
        let folder = match self.folder.get() {
            Some(folder) => folder,
            None => {
                let created = self.destination.staging()?;
                self.folder.get_or_init(|| created)
            }
        };
        let path = folder.path().join(NEW_FOLDER);
        fs::create_dir_all(&path).map_err(FileError::writing(&self.destination.path))?;
        Ok(path)
    }
}
