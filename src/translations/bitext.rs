//! A parsed source, one parsed translation and their links; and the task file that they make.

use pronomix_task::extract::{Corpus, TargetWords};
use pronomix_task::{Pair, Sentence, TaskFile};

use super::in_memory::InMemory;
use crate::Result;

pub(crate) struct Bitext {
    pub source: InMemory,
    pub target: InMemory,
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
        [&self.source, &self.target, &self.links]
    }

    pub fn extract(&self, pair: &Pair, words: TargetWords) -> Result<Extract> {
        let (name, mut task, mut ids) = (&self.target.path, Vec::new(), Vec::new());
        let extracted =
            self.corpus().extract(pair, words, (name, &mut task), Some((name, &mut ids)))?;
        let file = TaskFile::from_bytes(name, task, Some(ids));
        let sentences = file.sentences(pair)?.collect::<pronomix_task::Result<_>>()?;
        Ok(Extract { file, sentences, warnings: extracted.warnings })
    }
}
