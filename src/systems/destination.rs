//! Putting a system in place, whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::Error as FileError;
use pronomix_task::output::{UNFINISHED_PREFIX, folder_of};

use crate::card::{CARD_FILE, Card, FILES, MODEL_FILE, NGRAMS_FILE, ngrams_sha256};
use crate::{Error, Result, ngram};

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

    fn staging(&self) -> Result<tempfile::TempDir> {
        let staging =
            tempfile::Builder::new().prefix(UNFINISHED_PREFIX).tempdir_in(folder_of(&self.0));
        Ok(staging.map_err(FileError::writing(&self.0))?)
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
            move_system(&new, &self.0)?;
            #[cfg(feature = "networks")]
            staging.checkpoints.iter().for_each(|checkpoints| checkpoints.remove());
            Ok(written)
        };
        attempt().map_err(|error| staging.name_destination(error))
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
            path.clone_from(&self.destination.0);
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
        self.destination.0.with_added_extension("checkpoint")
    }

    pub(super) fn path(&self) -> Result<PathBuf> {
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
