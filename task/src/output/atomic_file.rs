//! Files that get their names only when they are whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::lock::Lock;
use super::paths::{UNFINISHED_PREFIX, folder_of, unfinished};
use super::permissions;
use crate::{Error, Result};

/// A temporary file beside its destination. Dropped before [`AtomicFile::commit`], it is removed.
pub struct AtomicFile {
    temporary: Lock,
    destination: PathBuf,
}

/// Has `make` create a file under a random hidden name.
fn beside<T>(path: &Path, make: impl Fn(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(UNFINISHED_PREFIX).make_in(folder_of(path), make)
}

fn file_metadata(path: &Path) -> Option<fs::Metadata> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)
}

/// Waits until a file's contents or a folder's names are on the disk.
pub fn sync(path: &Path) -> io::Result<()> {
    match File::open(path) {
        // A folder may be writable without being readable.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        opened => sync_file(&opened?),
    }
}

/// Some file systems cannot sync, which is no reason to refuse them.
fn sync_file(file: &File) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    match file.sync_all() {
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        synced => synced,
    }
}

impl AtomicFile {
    /// Creates the temporary file, in place of one that a kill has left. A symbolic link at
    /// `destination` is followed, not replaced.
    pub fn create(destination: &Path) -> io::Result<(Self, File)> {
        let destination = fs::canonicalize(destination).unwrap_or_else(|_| destination.to_owned());
        let name = destination.file_name().unwrap_or_default().as_encoded_bytes();
        if name.starts_with(UNFINISHED_PREFIX.as_bytes()) {
            let cause = format!(
                "names that start with {UNFINISHED_PREFIX} are for unfinished files; choose another"
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        let replaced = file_metadata(&destination);
        let create_new = |path: &Path| permissions::create_new(path, replaced.as_ref());
        let temporary = match Lock::acquire_with(&unfinished(&destination), create_new) {
            Ok(Some(lock)) => lock,
            _ => {
                let (file, path) = beside(&destination, create_new)?.into_parts();
                Lock { path, file }
            }
        };
        let file = temporary.file.try_clone()?;
        Ok((Self { temporary, destination }, file))
    }

    /// Where the file is until it is committed.
    pub fn path(&self) -> &Path {
        &self.temporary.path
    }

    /// Gives the file its real name, and the owner and the mode of any file that had it. After a
    /// crash, the name has either that file or the whole new one.
    pub fn commit(self) -> io::Result<()> {
        self.prepare()?;
        self.rename()
    }

    fn prepare(&self) -> io::Result<()> {
        if let Some(replaced) = file_metadata(&self.destination) {
            permissions::copy(&replaced, &self.temporary.file);
        }
        sync_file(&self.temporary.file)
    }

    fn rename(self) -> io::Result<()> {
        self.temporary.path.persist(&self.destination).map_err(|error| error.error)?;
        sync(folder_of(&self.destination))
    }
}

/// Commits files, each with its name in errors. If one cannot take its place, those before it
/// are replaced by the earlier files again, which are kept under a second name until then.
pub(super) fn commit_all(files: Vec<(PathBuf, AtomicFile)>) -> Result<()> {
    // A full disk may show only now, when nothing has been replaced yet.
    files.iter().try_for_each(|(name, file)| file.prepare().map_err(Error::writing(name)))?;
    let (count, mut replaced) = (files.len(), Vec::new());
    let outcome = files.into_iter().try_for_each(|(name, temporary)| {
        let place = temporary.destination.clone();
        let earlier = (count > 1).then(|| beside(&place, |link| fs::hard_link(&place, link)));
        replaced.extend(earlier.map(|earlier| (place, earlier)));
        temporary.rename().map_err(Error::writing(&name))
    });
    for (place, earlier) in replaced.into_iter().filter(|_| outcome.is_err()) {
        match earlier {
            // Renaming over the same file would leave the second name in place.
            Ok(earlier) if same_file::is_same_file(&earlier, &place).unwrap_or(false) => {}
            Ok(earlier) => _ = earlier.persist(place),
            Err(error) if error.kind() == io::ErrorKind::NotFound => _ = fs::remove_file(place),
            Err(_) => {}
        }
    }
    outcome
}
