//! Refusing an output before the work starts, rather than after it.

use std::io;
use std::path::Path;

use same_file::Handle;

use super::atomic_file::AtomicFile;
use super::paths::{is_same, is_standard_output, is_stream};
use crate::input::is_standard_stream;
use crate::{Error, Problem, Result};

/// Whether the shell has tied a standard stream to the file `path`, as `<` and `>>` do.
fn is_redirected(stream: io::Result<Handle>, path: &Path) -> bool {
    path.is_file() && stream.is_ok_and(|stream| Handle::from_path(path).ok() == Some(stream))
}

/// Whether writing to `output` would change or replace `input`. Either may be `-`.
pub fn overwrites(output: &Path, input: &Path) -> bool {
    match (is_standard_output(output), is_standard_stream(input)) {
        (false, false) => output.is_file() && is_same(output, input),
        (false, true) => is_redirected(Handle::stdin(), output),
        (true, false) => is_redirected(Handle::stdout(), input),
        (true, true) => is_redirected(Handle::stdout(), Path::new("/dev/stdin")),
    }
}

/// Fails if two outputs are one file. `flags` names them, as in `--out and --arpa`.
pub fn check_distinct(one: &Path, other: &Path, flags: &str) -> Result<()> {
    let takes = |stream, file| is_standard_output(stream) && is_redirected(Handle::stdout(), file);
    if is_same(one, other) || takes(one, other) || takes(other, one) {
        return Err(
            Problem::new(format!("{flags} are the same"), "give each its own file").in_file(one)
        );
    }
    Ok(())
}

/// Fails if `path` cannot be written.
pub fn check_writable(path: &Path) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    if path.is_dir() {
        return Err(Problem::new("this is a folder", "name a file to write").in_file(path));
    }
    AtomicFile::create(path).map(drop).map_err(Error::writing(path))
}
