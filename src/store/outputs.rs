//! Writing all of a job's results, or none.

use std::io::Write;
use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, output};

use crate::Result;

/// The files that a job has made, and what the command prints.
#[derive(Default)]
#[must_use = "nothing is written until `write` is called"]
pub struct Outputs(Vec<(PathBuf, Vec<u8>)>);

impl Outputs {
    /// Adds a file.
    pub fn add(&mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) {
        self.0.push((path.into(), contents.into()));
    }

    /// Adds text for standard output, unless one of the files goes there.
    pub fn print(&mut self, text: String) {
        if !self.0.iter().any(|(path, _)| pronomix_task::input::is_standard_stream(path)) {
            self.add("-", text);
        }
    }

    /// Writes them all. The files appear together, or not at all.
    pub fn write(self) -> Result<()> {
        let outputs: Vec<(&Path, _)> =
            self.0.iter().map(|(path, bytes)| (path.as_path(), bytes)).collect();
        Ok(output::write_each(&outputs, |out, bytes| {
            out.write_all(bytes).map_err(FileError::writing(out.path()))
        })?)
    }
}
