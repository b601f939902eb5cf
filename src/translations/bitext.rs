//! A parsed source, one parsed translation and their links; and the task file that they make.

use std::rc::Rc;

use pronomix_task::extract::{Corpus, TargetWords};
use pronomix_task::{Pair, Sentence, TaskFile};

use super::parsed::{InMemory, Parsed};
use crate::Result;

pub(crate) struct Bitext {
    pub source: Rc<Parsed>,
    pub target: Parsed,
    pub links: InMemory,
}

/// A task file in memory, under the name of its translation.
pub(crate) struct Extract {
    pub file: TaskFile,
    pub sentences: Vec<Sentence>,
    /// What looks wrong with it.
    pub warnings: Vec<String>,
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
        let words = if keeps_forms { TargetWords::Forms } else { TargetWords::ForSystems };
        let (name, mut task, mut ids) = (&self.target.conllu.path, Vec::new(), Vec::new());
        let extracted =
            self.corpus().extract(pair, words, (name, &mut task), Some((name, &mut ids)))?;
        let file = TaskFile::from_bytes(name, task, Some(ids));
        let sentences = file.sentences(pair)?.collect::<pronomix_task::Result<_>>()?;
        Ok(Extract { file, sentences, warnings: extracted.warnings })
    }
}
