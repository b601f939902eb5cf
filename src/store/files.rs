//! The one list of what a job reads and writes.

use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::{Rereadable, TaskFile, find_ids, output};

use crate::Result;

/// A file whose contents a result depends on.
#[derive(Clone)]
pub(super) struct Dependency {
    /// What the manifest calls it, such as `dev`.
    pub role: String,
    pub file: Rereadable,
}

/// Every file that a job reads and writes. The check against overwriting, the manifest and the
/// fingerprints all read this list.
#[derive(Clone, Default)]
pub struct Files {
    inputs: Vec<PathBuf>,
    pub(super) dependencies: Vec<Dependency>,
    /// Each with the flag that names it.
    outputs: Vec<(String, PathBuf)>,
}

impl Files {
    /// Declares files that are read. A name that is no file, such as a built-in pair's, does no harm.
    pub fn read(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// Declares task files, with their document ids and parses.
    pub fn read_task_files<'a>(
        &mut self,
        role: &str,
        files: impl IntoIterator<Item = &'a TaskFile>,
    ) -> &mut Self {
        for file in files {
            let (data, ids, parses) = file.parts();
            let own = [data].into_iter().chain(ids).map(|part| (role.to_owned(), part));
            for (role, part) in own.chain(parses.map(|part| (format!("{role}-parses"), part))) {
                self.inputs.push(part.path.clone());
                self.dependencies.push(Dependency { role, file: part.clone() });
            }
            self.inputs.extend(find_ids(file.path()));
        }
        self
    }

    /// Declares models: single files, the folders of trained systems, or run folders.
    pub fn read_models(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        for path in paths {
            let path = path.as_ref();
            let members = fs::read_dir(path.join("models")).into_iter().flatten().flatten();
            for folder in members.map(|member| member.path()).chain([path.to_owned()]) {
                self.read(super::card::FILES.map(|name| folder.join(name)));
            }
            self.read([path, &path.join("weights.toml")]);
        }
        self
    }

    /// Declares the files, or `-`, that `flag` names for writing.
    pub fn write(
        &mut self,
        flag: &str,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> &mut Self {
        let named = paths.into_iter().map(|path| (flag.to_owned(), path.as_ref().to_owned()));
        self.outputs.extend(named);
        self
    }

    /// Refuses an output that is an input, that is another output, or that cannot be written.
    pub fn check(&self) -> Result<()> {
        for (at, (flag, path)) in self.outputs.iter().enumerate() {
            for (earlier, other) in &self.outputs[..at] {
                output::check_distinct(Some(other), Some(path), &format!("{earlier} and {flag}"))?;
            }
            output::check_exactly(path, &self.inputs)?;
        }
        Ok(())
    }
}
