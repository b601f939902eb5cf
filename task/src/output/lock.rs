//! A file that belongs to one process for as long as that lives.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use same_file::Handle;
use tempfile::TempPath;

/// A new, locked file, which is removed when it is dropped.
pub struct Lock {
    // The name must go before the lock does.
    pub(super) path: TempPath,
    pub(super) file: File,
}

impl Lock {
    /// Creates the file, in place of one that a killed process has left. `None` if a running one
    /// holds it. A file system without locks gives an error.
    pub fn acquire(path: &Path) -> io::Result<Option<Self>> {
        Self::acquire_with(path, |path| File::create_new(path))
    }

    /// `create_new` must fail if the name exists, even as a link.
    pub(super) fn acquire_with(
        path: &Path,
        create_new: impl Fn(&Path) -> io::Result<File>,
    ) -> io::Result<Option<Self>> {
        // One try removes what was left, the next creates the file, and another process may cost one more.
        for _ in 0..3 {
            match create_new(path) {
                Ok(file) => {
                    if holds(&file, path).inspect_err(|_| _ = fs::remove_file(path))? {
                        return Ok(Some(Self { path: TempPath::try_from_path(path)?, file }));
                    }
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    remove_if_abandoned(path)?
                }
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}

/// Removes a file that no process holds. A link is removed itself, and its target is not opened.
fn remove_if_abandoned(path: &Path) -> io::Result<()> {
    // NFS locks only a file that is open for writing, but one that was left may be read-only.
    let open = || File::options().write(true).open(path).or_else(|_| File::open(path));
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_file() => match open() {
            // The name must go while the lock is held.
            Ok(left) if holds(&left, path)? => fs::remove_file(path),
            _ => Ok(()),
        },
        Ok(found) if !found.is_dir() => fs::remove_file(path),
        _ => Ok(()),
    }
}

/// Locks `file`, and says whether that worked while `path` was still its name.
fn holds(file: &File, path: &Path) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(Handle::from_path(path).ok() == Some(Handle::from_file(file.try_clone()?)?)),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
