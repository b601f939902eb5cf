//! The one list of what a job reads and writes.

use std::path::{Path, PathBuf};

use pronomix_task::{Rereadable, TaskFile, find_ids, output};

use super::names::{MODELS_FOLDER, WEIGHTS_FILE};
use super::{folders, model_files};
use crate::{Error, Result};

/// Every file that a job reads and writes. The check against overwriting, the manifest and the
/// fingerprints all read this list.
#[derive(Clone, Default)]
pub struct Files {
    pub(crate) inputs: Vec<PathBuf>,
    /// The inputs whose checksums are stored, each with its role, such as `dev`.
    pub(super) recorded: Vec<(String, Rereadable)>,
    /// Each with the flag that names it.
    outputs: Vec<(String, PathBuf)>,
    replaced: Vec<PathBuf>,
}

impl Files {
    /// Declares files that are read. A name that is no file, such as a built-in pair's, does no harm.
    pub fn read(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// Declares a file that is read, and whose checksum is stored.
    pub(crate) fn record(&mut self, role: &str, file: &Rereadable) {
        self.inputs.push(file.path.clone());
        self.recorded.push((role.to_owned(), file.clone()));
    }

    /// Declares task files, with their document ids and parses.
    pub fn read_task_files<'a>(
        &mut self,
        role: &str,
        files: impl IntoIterator<Item = &'a TaskFile>,
    ) -> &mut Self {
        for file in files {
            let (data, ids, parses) = file.parts();
            [data].into_iter().chain(ids).for_each(|part| self.record(role, part));
            parses.into_iter().for_each(|part| self.record(&format!("{role}-parses"), part));
            self.read(find_ids(file.path()));
        }
        self
    }

    /// Declares folders of which any file may be read.
    pub fn read_folders(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.read(paths.into_iter().flat_map(|path| folders::tree(path.as_ref())))
    }

    /// Declares models: single files, the folders of trained systems, or run folders.
    pub fn read_models(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        for path in paths {
            let path = path.as_ref();
            let members = folders::entries(&path.join(MODELS_FOLDER));
            let folders = members.iter().map(PathBuf::as_path).chain([path]);
            self.read(folders.flat_map(model_files::own));
            self.read([path, &path.join(WEIGHTS_FILE)]);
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

    /// Declares files and whole folders that may be replaced, moved or removed.
    pub(crate) fn replace(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> &mut Self {
        self.replaced.extend(paths);
        self
    }

    /// Declares the folder of a system that is trained, and its checkpoints.
    pub(crate) fn replace_system(&mut self, folder: &Path) -> &mut Self {
        self.replace(model_files::own(folder)).replace(super::checkpoints(folder))
    }

    /// Refuses an output that is an input, that is another output, or that cannot be written.
    pub fn check(&self) -> Result<()> {
        let replaced = self.replaced.iter().flat_map(|path| folders::tree(path));
        for path in replaced.chain(self.outputs.iter().map(|(_, path)| path.clone())) {
            if self.inputs.iter().any(|input| output::overwrites(&path, input)) {
                let cause = "the output would overwrite an input";
                return Err(Error::in_file(&path, cause, "choose another name, or move the input"));
            }
        }
        for (at, (flag, path)) in self.outputs.iter().enumerate() {
            for (earlier, other) in &self.outputs[..at] {
                output::check_distinct(other, path, &format!("{earlier} and {flag}"))?;
            }
            output::check_writable(path)?;
        }
        Ok(())
    }
}
