//! Outputs appear whole, keep the mode of what they replace, and harm no other file.
#![cfg(unix)]

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use pronomix_task::output::{self, AtomicFile, Lock, Output, unfinished};

fn put(folder: &Path, name: &str, mode: u32) -> PathBuf {
    let path = folder.join(name);
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, PermissionsExt::from_mode(mode)).unwrap();
    path
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o777
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn unfinished_output_leaves_the_old_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = put(folder.path(), "out", 0o644);
    let mut unfinished = Output::create(&path).unwrap();
    unfinished.write_all(b"new").unwrap();
    drop(unfinished);
    assert_eq!((&*text(&path), fs::read_dir(&folder).unwrap().count()), ("old", 1));
    output::write(&path, "new").unwrap();
    assert_eq!(text(&path), "new");
}

#[test]
fn if_one_output_cannot_take_its_place_the_earlier_files_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let old = put(folder.path(), "old", 0o640);
    let [new, blocked] = ["new", "blocked"].map(|name| folder.path().join(name));
    let outputs = [&old, &new, &blocked].map(|path| Output::create(path).unwrap());
    fs::create_dir(&blocked).unwrap();
    assert!(output::finish_all(outputs.into()).unwrap_err().to_string().contains("cannot write"));
    assert_eq!((&*text(&old), mode(&old)), ("old", 0o640));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_replaced_file_keeps_its_mode_and_is_private_until_then() {
    let folder = tempfile::tempdir().unwrap();
    for kept in [0o600, 0o640, 0o444, 0o666, 0o755] {
        let path = put(folder.path(), &format!("{kept:o}"), kept);
        // The second finds the usual hidden name taken.
        for (temporary, mut file) in [(); 2].map(|()| AtomicFile::create(&path).unwrap()) {
            file.write_all(b"new").unwrap();
            assert_eq!(mode(temporary.path()), 0o600);
            temporary.commit().unwrap();
            assert_eq!((&*text(&path), mode(&path)), ("new", kept));
        }
        let link = path.with_extension("link");
        symlink(&path, &link).unwrap();
        output::write(&link, "linked").unwrap();
        assert_eq!((&*text(&path), mode(&path), link.is_symlink()), ("linked", kept, true));
    }
    let [plain, new] = ["plain", "new"].map(|name| folder.path().join(name));
    fs::write(&plain, "").unwrap();
    output::write(&new, "").unwrap();
    assert_eq!(mode(&new), mode(&plain));
}

#[test]
fn a_link_under_the_hidden_name_is_neither_written_through_nor_followed() {
    let folder = tempfile::tempdir().unwrap();
    let (other, out) = (put(folder.path(), "other", 0o644), folder.path().join("out"));
    let hidden = unfinished(&out);
    for target in [&other, &folder.path().join("absent"), folder.path()] {
        symlink(target, &hidden).unwrap();
        output::write(&out, "new").unwrap();
        symlink(target, &hidden).unwrap();
        assert!(Lock::acquire(&hidden).unwrap().is_some());
    }
    fs::hard_link(&other, &hidden).unwrap();
    output::write(&out, "newer").unwrap();
    assert_eq!((&*text(&other), &*text(&out)), ("old", "newer"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn each_output_has_hidden_names_of_its_own_however_long_its_name_is() {
    let folder = tempfile::tempdir().unwrap();
    let long = "é".repeat(127);
    let mut seen = HashSet::new();
    for name in ["x".to_owned(), "x.lock".to_owned(), format!("{long}a"), format!("{long}b")] {
        let path = folder.path().join(name);
        for hidden in [unfinished(&path), unfinished(&path).with_added_extension("lock")] {
            assert!(Lock::acquire(&hidden).unwrap().is_some() && seen.insert(hidden));
        }
        fs::write(unfinished(&path), "left by a kill").unwrap();
        output::write(&path, "new").unwrap();
        assert!(output::write(&unfinished(&path), "new").is_err());
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}
