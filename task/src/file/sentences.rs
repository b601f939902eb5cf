//! The sentences of a task file, from the file or from memory.

use std::sync::Arc;

use super::parser::Parser;
use crate::{Error, Pair, Result, Sentence};

/// A whole file that was parsed without an error.
#[derive(Debug)]
pub(super) struct Parsed {
    pub pair: Pair,
    sentences: Vec<Sentence>,
    has_document_ids: bool,
    skipped: Option<(Error, usize)>,
}

impl Parsed {
    /// Takes the sentences' size from `bytes`. `None` if they need more, or if there is an error.
    pub fn new(pair: &Pair, mut parser: Parser<'_>, bytes: &mut usize) -> Option<Self> {
        let mut sentences = Vec::new();
        for sentence in &mut parser {
            let (sentence, size) = sentence.ok()?.compacted();
            *bytes = bytes.checked_sub(size)?;
            sentences.push(sentence);
        }
        let has_document_ids = parser.has_document_ids();
        let skipped = parser.into_skipped();
        Some(Self { pair: pair.clone(), sentences, has_document_ids, skipped })
    }
}

pub(super) enum Source<'a> {
    File(Box<Parser<'a>>),
    /// With the index of the next sentence.
    Memory(Arc<Parsed>, usize),
}

/// The sentences of a task file, in order. They go on after a bad line, which is an
/// [`Error::Line`] of the task file. Any other error ends them.
pub struct Sentences<'a>(pub(super) Source<'a>);

impl Sentences<'_> {
    /// Whether the sentences came with document ids. Ask once they are read.
    pub fn has_document_ids(&self) -> bool {
        match &self.0 {
            Source::File(parser) => parser.has_document_ids(),
            Source::Memory(parsed, _) => parsed.has_document_ids,
        }
    }

    /// The first bad line that was passed over, and how many were.
    pub fn skipped(&self) -> Option<(&Error, usize)> {
        match &self.0 {
            Source::File(parser) => parser.skipped(),
            Source::Memory(parsed, _) => parsed.skipped.as_ref().map(|(first, all)| (first, *all)),
        }
    }
}

impl Iterator for Sentences<'_> {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.0 {
            Source::File(parser) => parser.next(),
            Source::Memory(parsed, next) => {
                parsed.sentences.get(*next).inspect(|_| *next += 1).cloned().map(Ok)
            }
        }
    }
}
