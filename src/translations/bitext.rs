//! A parsed source, one parsed translation and their links; and the task file that they make.

use std::path::Path;
use std::rc::Rc;

use pronomix_task::extract::Corpus;
use pronomix_task::input::unpacked_name;
use pronomix_task::output::{self, Output};
use pronomix_task::{Error as FileError, Pair, Sentence, TaskFile};

use super::parsed::{InMemory, Parsed};
use crate::Result;

pub(crate) struct Bitext {
    pub source: Rc<Parsed>,
    pub target: Parsed,
    pub links: InMemory,
}

/// A task file in a temporary folder, under the name of its translation.
pub(crate) struct Extract {
    pub file: TaskFile,
    pub sentences: Vec<Sentence>,
    /// What looks wrong with it.
    pub warnings: Vec<String>,
    _folder: tempfile::TempDir,
}

impl Bitext {
    pub fn corpus(&self) -> Corpus {
        let [source, target, alignment] = self.files().map(InMemory::lines);
        Corpus { source, target, alignment }
    }

    /// The source, the target and the links.
    pub fn files(&self) -> [&InMemory; 3] {
        [&self.source.conllu, &self.target.conllu, &self.links]
    }

    /// The task file, as a model reads it; or if it `keeps_forms`, as a person would.
    pub fn extract(&self, pair: &Pair, keeps_forms: bool) -> Result<Extract> {
        let folder = tempfile::tempdir().map_err(FileError::writing(&std::env::temp_dir()))?;
        let named = &self.target.conllu.path;
        let name = named.file_name().unwrap_or("translation".as_ref()).to_string_lossy();
        let (inner, place) = (folder.path().join("task"), |name| folder.path().join(name));
        std::fs::create_dir(&inner).map_err(FileError::writing(&inner))?;
        let (path, ids_path) = (inner.join(unpacked_name(&name)), place("doc-ids"));
        let (mut task, mut ids) = (Output::create(&path)?, Output::create(&ids_path)?);
        let (_, warnings) = self.corpus().cut(pair, keeps_forms, &mut task, Some(&mut ids))?;
        output::finish_all(vec![task, ids])?;
        let file = TaskFile::with_ids(&path, Some(&ids_path))?;
        let rename = |warning: &String| warning.replace(&display(&path), &display(named));
        Ok(Extract {
            sentences: file.sentences(pair)?.collect::<pronomix_task::Result<_>>()?,
            warnings: warnings.iter().map(rename).collect(),
            file,
            _folder: folder,
        })
    }
}

fn display(path: &Path) -> String {
    path.display().to_string()
}
