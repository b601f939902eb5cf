//! What the name of an output stands for.

use std::ffi::OsString;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::input::is_standard_stream;

/// What the names of unfinished files and folders start with.
pub const UNFINISHED_PREFIX: &str = ".pronomix-";

/// A longer name is cut, so that the prefix, a hash and `.lock` fit in a name's 255 bytes.
const KEPT_NAME_BYTES: usize = 200;

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The hidden name beside `path` under which it is made. It is always the same, so that the next
/// try finds what a kill has left. No other path has that name, with or without `.lock` after it.
pub fn unfinished(path: &Path) -> PathBuf {
    let (name, mut hidden) =
        (path.file_name().unwrap_or_default(), OsString::from(UNFINISHED_PREFIX));
    if name.len() <= KEPT_NAME_BYTES && !name.as_encoded_bytes().ends_with(b".lock") {
        hidden.push(name);
    } else {
        let (text, mut hasher) = (name.to_string_lossy(), DefaultHasher::new());
        name.hash(&mut hasher);
        let start = &text[..text.floor_char_boundary(KEPT_NAME_BYTES)];
        hidden.push(format!("{start}-{:016x}", hasher.finish()));
    }
    folder_of(path).join(hidden)
}

/// Whether two paths are one file, which may not exist yet.
pub fn is_same(first: &Path, second: &Path) -> bool {
    let whole = |path: &Path| {
        fs::canonicalize(path)
            .ok()
            .or_else(|| Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?)))
    };
    first == second || whole(first).is_some_and(|first| Some(first) == whole(second))
}

/// Whether `path` is written to as it is, so that its reader may leave before the end.
pub fn is_stream(path: &Path) -> bool {
    is_standard_output(path) || is_special(path)
}

pub(super) fn is_standard_output(path: &Path) -> bool {
    is_standard_stream(path) || path == Path::new("/dev/stdout")
}

/// A device or a pipe must be written to, not renamed over.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}
