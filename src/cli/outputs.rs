//! Writing all of a command's results, or none.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pronomix_task::{Error as FileError, output};

/// The files of a command, and what it prints.
#[derive(Default)]
pub struct Outputs(Vec<(PathBuf, Vec<u8>)>);

impl Outputs {
    pub fn add(&mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) {
        self.0.push((path.into(), contents.into()));
    }

    pub fn print(&mut self, text: String) {
        self.add("-", text);
    }

    pub fn write(self) -> Result<()> {
        let outputs: Vec<(&Path, _)> =
            self.0.iter().map(|(path, bytes)| (path.as_path(), bytes)).collect();
        Ok(output::write_each(&outputs, |out, bytes| {
            out.write_all(bytes).map_err(FileError::writing(out.path()))
        })?)
    }
}
