//! Giving a new file the owner and the mode of the file that it replaces.

use std::fs::{File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

/// Creates a file. One that will replace another is closed to all but its owner.
pub(super) fn create_new(path: &Path, replaced: Option<&Metadata>) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    if let Some(replaced) = replaced {
        options.mode(replaced.mode() & 0o400 | 0o200);
    }
    options.read(true).write(true).create_new(true).open(path)
}

/// Copies what this process may, and the file system can, of the owner, the group and the mode.
pub(super) fn copy(replaced: &Metadata, file: &File) {
    #[cfg(unix)]
    {
        let (owner, group) = (Some(replaced.uid()), Some(replaced.gid()));
        let _ = fchown(file, owner, group).or_else(|_| fchown(file, None, group));
        let has_group = file.metadata().is_ok_and(|own| own.gid() == replaced.gid());
        let _ = file.set_permissions(PermissionsExt::from_mode(mode(replaced.mode(), has_group)));
    }
}

/// Under another group, that group and all others get only the rights that both had.
#[cfg(unix)]
fn mode(replaced: u32, has_group: bool) -> u32 {
    let common = replaced >> 3 & replaced & 0o7;
    if has_group { replaced & 0o777 } else { replaced & 0o700 | common << 3 | common }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn another_group_gains_no_rights() {
        let modes = [0o640, 0o664, 0o604].map(|mode| super::mode(mode, false));
        assert_eq!(modes, [0o600, 0o644, 0o600]);
    }
}
