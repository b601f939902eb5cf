//! Changing a folder in one step, so that no kill can leave it half changed.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::Path;

use pronomix_task::output::unfinished;

/// What file managers and network file systems leave in a folder unasked.
const CLUTTER: [&str; 6] = [".DS_Store", "._", ".directory", ".nfs", "Thumbs.db", "desktop.ini"];

/// The names in a folder that a user or a program has meant to put there.
pub(crate) fn names(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if !CLUTTER.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

/// Removes what a killed job was writing. What cannot be removed only takes up room.
pub(crate) fn discard(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Swaps two folders in one step. Not every file system can.
pub(crate) fn exchange(first: &Path, second: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        Ok(renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
    }
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    Err(io::Error::other(format!("cannot swap {} and {}", first.display(), second.display())))
}

/// Makes the renames and removals of `change` appear at once under the canonical name `folder`.
///
/// A copy made of hard links is changed first, and stands in while the folder itself is changed.
/// The folder then comes back, since shells and open files may still be in it. Where no copy can
/// stand in, as on a mount point, the folder is changed in view.
pub(crate) fn change_at_once<E>(
    folder: &Path,
    change: impl Fn(&Path) -> Result<(), E>,
) -> Result<(), E> {
    let aside = unfinished(folder);
    if link_all(folder, &aside).is_err()
        || change(&aside).is_err()
        || exchange(&aside, folder).is_err()
    {
        discard(&aside);
        return change(folder);
    }
    // The change has happened, whichever of the two keeps the name.
    if change(&aside).is_ok() {
        let _ = exchange(&aside, folder);
    }
    discard(&aside);
    Ok(())
}

fn link_all(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() { link_all(&from, &to) } else { fs::hard_link(from, to) }?;
    }
    fs::set_permissions(to, fs::metadata(from)?.permissions())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn no_step_of_a_change_is_seen_and_the_folder_stays_the_same_one() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("folder");
        fs::create_dir_all(folder.join("mine")).unwrap();
        ["a", "b"].iter().for_each(|name| fs::write(folder.join(name), "").unwrap());
        let inode = || fs::metadata(&folder).unwrap().ino();
        let (before, seen) = (inode(), std::cell::RefCell::new(Vec::new()));
        change_at_once(&folder, |copy| {
            [("a", "c"), ("b", "d")].into_iter().try_for_each(|(from, to)| {
                fs::rename(copy.join(from), copy.join(to))?;
                names(&folder).map(|names| seen.borrow_mut().push(names.join(" ".as_ref())))
            })
        })
        .unwrap();
        assert_eq!(seen.into_inner(), ["a b mine", "a b mine", "c d mine", "c d mine"]);
        assert_eq!((inode(), names(&folder).unwrap().len()), (before, 3));
        assert_eq!(names(parent.path()).unwrap(), ["folder"]);
    }
}
