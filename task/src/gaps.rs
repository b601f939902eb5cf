//! Where a task file's gaps are, and their gold classes.

use std::path::{Path, PathBuf};

use crate::annotation::Annotation;
use crate::labelling::Labelling;
use crate::pair_check::PairCheck;
use crate::source_text::SourceText;
use crate::{Class, GapId, Pair, Problem, Result, TaskFile};

/// All the gaps of one task file: what predictions and posterior tables must line up with.
#[derive(Clone, Debug, Default)]
pub struct Gaps {
    path: PathBuf,
    /// The lines of a header.
    above: usize,
    lines: usize,
    has_document_ids: bool,
    ids: Vec<GapId>,
    classes: Vec<Class>,
    documents: Vec<usize>,
    sources: Vec<SourceText>,
    warnings: Vec<String>,
    annotation_warnings: Vec<String>,
}

impl Gaps {
    /// Reads a whole file, which also checks every line of it.
    pub fn read(file: &TaskFile, pair: &Pair) -> Result<Self> {
        let mut gaps = Self { path: file.path().to_owned(), ..Self::default() };
        let (mut labelling, mut pair_check, mut document) =
            (Labelling::default(), PairCheck::new(pair), 0);
        let mut annotation = Annotation::default();
        let mut sentences = file.sentences(pair)?;
        for sentence in &mut sentences {
            let sentence = sentence?;
            labelling.check(&sentence, file.path())?;
            pair_check.add(&sentence);
            annotation.add(&sentence, Some(pair));
            (gaps.lines, gaps.above) = (sentence.line, sentence.line_in_file - sentence.line);
            gaps.ids.extend(sentence.gap_ids());
            document += usize::from(sentence.starts_document);
            gaps.documents.resize(gaps.ids.len(), document);
            gaps.classes.extend(sentence.gaps().iter().filter_map(|gap| gap.class));
            if !sentence.gaps().is_empty() {
                gaps.sources.push(SourceText::new(&sentence));
            }
        }
        gaps.warnings.extend(pair_check.check(file.path())?);
        let name = file.path().display();
        gaps.warnings.extend(sentences.skipped().map(|(first, count)| {
            format!("{name}: bad lines were skipped ({count} in all). The first is {first}")
        }));
        gaps.annotation_warnings = annotation.warnings(&name, Some(pair));
        gaps.has_document_ids = sentences.has_document_ids();
        Ok(gaps)
    }

    /// What the user should know about the file: skipped lines, and signs of another pair.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Warnings for training on the file: that it lacks tags, links or pronouns.
    pub fn annotation_warnings(&self) -> &[String] {
        &self.annotation_warnings
    }

    /// The source side of each sentence with gaps.
    pub(crate) fn sources(&self) -> &[SourceText] {
        &self.sources
    }

    /// Whether another file has the same source sentences, with gaps in the same places.
    pub fn has_same_text(&self, other: &Self) -> bool {
        (&self.ids, &self.sources) == (&other.ids, &other.sources)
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
    pub fn documents(&self) -> &[usize] {
        &self.documents
    }

    /// Whether the file has gaps but no gold classes.
    pub fn is_blind(&self) -> bool {
        self.classes.len() != self.ids.len()
    }

    /// The gold class of each gap. A blind file, or one without gaps, is an error.
    pub fn gold(&self) -> Result<&[Class]> {
        match self.ids.first() {
            None => Err(Problem::new(
                "the file has no gaps",
                "give a task file with REPLACE tokens in column 4",
            )
            .in_file(&self.path)),
            Some(first) if self.is_blind() => Err(Problem::new(
                "gaps without gold classes, as in a blind test file",
                "training, tuning and scoring need the classes in column 1",
            )
            .at_line(&self.path, first.line + self.above)),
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
