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
        // One try removes what was left, the next creates the file, and another process may cost one more.
        for _ in 0..3 {
            match File::create_new(path) {
                Ok(file) => {
                    if holds(&file, path).inspect_err(|_| _ = fs::remove_file(path))? {
                        return Ok(Some(Self { path: TempPath::try_from_path(path)?, file }));
                    }
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    if let Ok(left) = File::options().read(true).write(true).open(path)
                        && holds(&left, path)?
                    {
                        fs::remove_file(path)?;
                    }
                }
                Err(error) => return Err(error),
            }
        }
        Ok(None)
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
