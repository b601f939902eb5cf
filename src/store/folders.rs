//! Listing and changing folders. No removal follows a link, and no kill leaves a change half made.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use pronomix_task::Error as FileError;
use pronomix_task::output::{self, folder_of, unfinished};

/// What file managers and network file systems leave in a folder unasked.
const CLUTTER: [&str; 6] = [".DS_Store", "._", ".directory", ".nfs", "Thumbs.db", "desktop.ini"];

/// What a user or a program has meant to put in a folder, in order; nothing if there is no folder.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let is_meant = |entry: &fs::DirEntry| {
        !CLUTTER
            .iter()
            .any(|start| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()))
    };
    let found = fs::read_dir(folder).into_iter().flatten().flatten().filter(is_meant);
    let mut paths: Vec<_> = found.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// `path` and all that is below it, with the links there not followed.
pub(super) fn tree(path: &Path) -> Vec<PathBuf> {
    let below = |entry: PathBuf| if entry.is_symlink() { vec![entry] } else { tree(&entry) };
    entries(path).into_iter().flat_map(below).chain([path.to_owned()]).collect()
}

/// Whether the name is taken, be it by a broken link.
pub(super) fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Removes a file, a link or a whole folder.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

/// The same for what only takes up room if it stays.
pub(super) fn discard(path: &Path) {
    let _ = remove(path);
}

pub(super) fn remove_if_empty(folder: &Path) {
    if !folder.is_symlink() && fs::read_dir(folder).is_ok() && entries(folder).is_empty() {
        discard(folder);
    }
}

/// Has the disk write a folder and all that is in it.
pub(super) fn sync(folder: &Path) -> io::Result<()> {
    let mut files = tree(folder).into_iter().filter(|path| path.is_file() && !path.is_symlink());
    files.try_for_each(|file| output::sync(&file))?;
    output::sync(folder)
}

/// Renames into a folder that may not exist yet, and has the disk write the new name.
pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(folder_of(to))?;
    fs::rename(from, to).inspect(|()| _ = output::sync(folder_of(to)))
}

/// Gives a file, or a folder and its files, the permissions of the `old` that it will replace.
pub(super) fn copy_modes(old: &Path, new: &Path) -> io::Result<()> {
    let Ok(found) = fs::metadata(old) else { return Ok(()) };
    if new.is_symlink() || found.is_dir() != new.is_dir() {
        return Ok(());
    }
    for file in entries(new) {
        copy_modes(&old.join(file.file_name().unwrap_or_default()), &file)?;
    }
    // A file system without modes refuses any change, so none is asked for needlessly.
    if fs::metadata(new)?.permissions() == found.permissions() {
        return Ok(());
    }
    fs::set_permissions(new, found.permissions())
}

/// The error for a folder that another process has locked.
pub(super) fn busy(path: &Path) -> crate::Error {
    let fix = "wait for it, or choose another --out";
    crate::Error::in_file(path, "another run is writing here", fix)
}

/// The folders that a job has made for its outputs. Those that are still empty go when it ends.
pub(crate) struct NewFolder(Vec<PathBuf>);

impl NewFolder {
    pub fn create(path: &Path) -> crate::Result<Self> {
        let missing = path.ancestors().take_while(|folder| !is_present(folder));
        let created = Self(missing.map(Path::to_owned).collect());
        fs::create_dir_all(path).map_err(FileError::writing(path))?;
        Ok(created)
    }
}

impl Drop for NewFolder {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

/// Swaps two folders in one step. Not every file system can.
pub(super) fn exchange(first: &Path, second: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?;
        let _ = output::sync(folder_of(second));
        Ok(())
    }
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    Err(io::Error::other(format!("cannot swap {} and {}", first.display(), second.display())))
}

/// Makes the renames and removals of `change` appear at once under the canonical name `folder`.
///
/// A copy made of hard links is changed first, and stands in while the folder itself is changed.
/// The folder then comes back, since shells and open files may still be in it. Where no copy can
/// stand in, as on a mount point, the folder is changed in view.
pub(super) fn change_at_once<E>(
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

/// Copies a folder, with hard links for its files.
pub(super) fn link_all(from: &Path, to: &Path) -> io::Result<()> {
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

    fn names(folder: &Path) -> String {
        let name = |path: PathBuf| path.file_name().unwrap().display().to_string();
        entries(folder).into_iter().map(name).collect::<Vec<_>>().join(" ")
    }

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
                seen.borrow_mut().push(names(&folder));
                io::Result::Ok(())
            })
        })
        .unwrap();
        assert_eq!(seen.into_inner(), ["a b mine", "a b mine", "c d mine", "c d mine"]);
        assert_eq!((inode(), entries(&folder).len()), (before, 3));
        assert_eq!(names(parent.path()), "folder");
    }
}
