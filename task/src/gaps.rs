//! Where a task file's gaps are, and their gold classes.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Class, Fault, Pair, Result, TaskFile};

/// Names a gap by its line and its place in that line, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GapId {
    /// The line in the task file.
    pub line: usize,
    /// The place among the line's gaps.
    pub gap: usize,
}

impl fmt::Display for GapId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "gap {} of line {}", self.gap, self.line)
    }
}

/// All the gaps of one task file: what predictions and posterior tables must line up with.
#[derive(Clone, Debug)]
pub struct Gaps {
    path: PathBuf,
    lines: usize,
    has_document_ids: bool,
    ids: Vec<GapId>,
    classes: Vec<Class>,
    documents: Vec<usize>,
}

impl Gaps {
    /// Reads a whole file, which also checks every line of it.
    pub fn read(file: &TaskFile, pair: &Pair) -> Result<Self> {
        let path = file.path();
        let (mut lines, mut ids, mut classes) = (0, Vec::new(), Vec::new());
        let (mut document, mut documents) = (0, Vec::new());
        let mut sentences = file.sentences(pair)?;
        for sentence in &mut sentences {
            let sentence = sentence?;
            lines = sentence.line;
            ids.extend(sentence.gap_ids());
            document += usize::from(sentence.starts_document);
            documents.resize(ids.len(), document);
            classes.extend(sentence.gaps().iter().filter_map(|gap| gap.class));
            if !classes.is_empty() && classes.len() != ids.len() {
                let cause =
                    format!("only one of this line and line {} has gold classes", ids[0].line);
                let mend = "fill column 1 on every line with gaps, or on none for a blind file";
                return Err(Fault::new(cause, mend).at_line(path, lines));
            }
        }
        let has_document_ids = sentences.has_document_ids();
        Ok(Self { path: path.to_owned(), lines, has_document_ids, ids, classes, documents })
    }

    /// The task file's name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of lines, with gaps or without.
    pub fn lines(&self) -> usize {
        self.lines
    }

    /// Whether an id file or a sixth column marks the documents.
    pub fn has_document_ids(&self) -> bool {
        self.has_document_ids
    }

    /// The gaps, in order.
    pub fn ids(&self) -> &[GapId] {
        &self.ids
    }

    /// The number of each gap's document.
    pub(crate) fn documents(&self) -> &[usize] {
        &self.documents
    }

    /// Whether the file has gaps but no gold classes.
    pub fn is_blind(&self) -> bool {
        self.classes.len() != self.ids.len()
    }

    /// The gold class of each gap. A blind file, or one without gaps, is an error.
    pub fn gold(&self) -> Result<&[Class]> {
        match self.ids.first() {
            None => Err(Fault::new(
                "the file has no gaps",
                "give a task file with REPLACE tokens in column 4",
            )
            .in_file(&self.path)),
            Some(first) if self.is_blind() => Err(Fault::new(
                "gaps without gold classes, as in a blind test file",
                "training, tuning and scoring need the classes in column 1",
            )
            .at_line(&self.path, first.line)),
            Some(_) => Ok(&self.classes),
        }
    }

    /// The number of gaps in each line.
    pub fn per_line(&self) -> Vec<usize> {
        let mut counts = vec![0; self.lines];
        for id in &self.ids {
            counts[id.line - 1] += 1;
        }
        counts
    }
}
