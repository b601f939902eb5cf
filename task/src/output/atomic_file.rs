//! Files that get their names only when they are whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::lock::Lock;
use super::paths::{UNFINISHED_PREFIX, folder_of, unfinished};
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

impl AtomicFile {
    /// Creates the temporary file, in place of one that a kill has left. A symbolic link at
    /// `destination` is followed, not replaced.
    pub fn create(destination: &Path) -> io::Result<(Self, File)> {
        let destination = fs::canonicalize(destination).unwrap_or_else(|_| destination.to_owned());
        let temporary = match Lock::acquire(&unfinished(&destination)) {
            Ok(Some(lock)) => lock,
            // `File::create_new` honours the umask, where a plain temporary file is private.
            _ => {
                let (file, path) = beside(&destination, |new| File::create_new(new))?.into_parts();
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

    /// Gives the file its real name.
    pub fn commit(self) -> io::Result<()> {
        self.temporary.path.persist(&self.destination).map_err(|error| error.error)
    }
}

/// Commits files, each with its name in errors. If one cannot take its place, those before it
/// are replaced by the earlier files again, which are kept under a second name until then.
pub(super) fn commit_all(files: Vec<(PathBuf, AtomicFile)>) -> Result<()> {
    let (count, mut replaced) = (files.len(), Vec::new());
    let outcome = files.into_iter().try_for_each(|(name, temporary)| {
        let place = temporary.destination.clone();
        let earlier = (count > 1).then(|| beside(&place, |link| fs::hard_link(&place, link)));
        temporary.commit().map_err(Error::writing(&name))?;
        replaced.extend(earlier.map(|earlier| (place, earlier)));
        Ok(())
    });
    for (place, earlier) in replaced.into_iter().filter(|_| outcome.is_err()) {
        match earlier {
            Ok(earlier) => _ = earlier.persist(place),
            Err(error) if error.kind() == io::ErrorKind::NotFound => _ = fs::remove_file(place),
            Err(_) => {}
        }
    }
    outcome
}
