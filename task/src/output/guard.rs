//! Refusing an output before the work starts, rather than after it.

use std::fs;
use std::path::Path;

use super::{Draft, folder_of, is_stream};
use crate::documents::find_ids;
use crate::{Error, Fault, Result};

/// Whether two paths are one file, which may not exist yet.
pub fn is_same(first: &Path, second: &Path) -> bool {
    let whole = |path: &Path| {
        fs::canonicalize(path)
            .ok()
            .or_else(|| Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?)))
    };
    first == second || whole(first).is_some_and(|first| Some(first) == whole(second))
}

/// Fails if two outputs are one file. `flags` names them, as in `--out and --arpa`.
pub fn check_distinct(first: Option<&Path>, second: Option<&Path>, flags: &str) -> Result<()> {
    match first.zip(second) {
        Some((first, second)) if is_same(first, second) => {
            Err(Fault::new(format!("{flags} are the same"), "give each its own file")
                .in_file(first))
        }
        _ => Ok(()),
    }
}

/// Fails if `path` cannot be written, or is one of the `inputs` or the id file beside one.
pub fn check(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let with_ids = |input: &Path| [input.to_owned()].into_iter().chain(find_ids(input));
    check_exactly(path, inputs.into_iter().flat_map(|input| with_ids(input.as_ref())))
}

/// Like [`check`], for inputs that have no id files.
pub fn check_exactly(
    path: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    if path.is_dir() {
        return Err(Fault::new("this is a folder", "name a file to write").in_file(path));
    }
    if path.exists() && inputs.into_iter().any(|input| is_same(path, input.as_ref())) {
        return Err(
            Fault::new("the output would overwrite an input", "choose another name").in_file(path)
        );
    }
    Draft::create(path).map(drop).map_err(Error::writing(path))
}
