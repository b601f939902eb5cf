//! Reading the lines of a text, and its documents.

use std::path::{Path, PathBuf};

use pronomix_task::input::{Lines, unpacked_name};
use pronomix_task::{Problem, extract, limits};

use super::layout::matching;
use super::words::{Word, split};
use crate::translations::in_memory::InMemory;
use crate::translations::language::Language;
use crate::{Error, Result};

/// Tells CoNLL-U from plain text by the name, or by the first line that is no comment.
pub(crate) fn is_conllu(lines: &mut Lines) -> bool {
    let is_named = unpacked_name(&lines.path().to_string_lossy()).ends_with(".conllu");
    let mut ahead = 0;
    while let Some(line) = lines.peek(ahead).filter(|_| !is_named) {
        if !line.trim().is_empty() && !line.starts_with('#') {
            return line.starts_with(|c: char| c.is_ascii_digit()) && line.split('\t').count() > 3;
        }
        ahead += 1;
    }
    is_named
}

/// A sentence or a paragraph.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// In its file, counted from 1. In CoNLL-U, the number of the sentence.
    pub number: usize,
    /// In CoNLL-U, the words with spaces between them.
    pub written: String,
    pub words: Vec<Word>,
    /// The name of the document that starts here, which may be empty.
    pub new_document: Option<String>,
}

/// A source without the empty lines between its documents, or a line for each of a source's.
#[derive(Clone)]
pub(crate) struct Text {
    pub path: PathBuf,
    pub lines: Vec<Line>,
    /// The file, if it is CoNLL-U.
    pub conllu: Option<InMemory>,
}

impl Text {
    /// Reads a source, or a translation that must fit its `source`.
    pub fn read(file: Lines, language: &Language, source: Option<&Self>) -> Result<Self> {
        // Offsets count the characters of the file, so only words are composed.
        let (mut file, mut lines, mut conllu) = (file.composing(false), Vec::new(), None);
        let path = file.path().to_owned();
        let line = |at: usize, written: String, starts: bool| {
            let (words, new_document) = (split(&written, language), starts.then(String::new));
            if words.len() > limits::TOKENS {
                let cause =
                    format!("the line has over {} words, which is the limit", limits::TOKENS);
                return Err(Problem::new(cause, "give a sentence or a paragraph on each line")
                    .at_line(&path, at + 1));
            }
            Ok(Line { number: at + 1, written, words, new_document })
        };
        if is_conllu(&mut file) {
            let parsed = conllu.insert(InMemory::read(file)?);
            for (at, (forms, new_document)) in
                extract::forms(parsed.lines())?.into_iter().enumerate()
            {
                lines.push(Line { new_document, ..line(at, forms.join(" "), false)? });
            }
        } else {
            let text = file.rest(usize::MAX)?;
            let all: Vec<_> = text.lines().collect();
            let places = match source {
                Some(source) => matching((&path, &all), (&source.path, &source.places()))?,
                None => (0..all.len()).filter(|&at| !all[at].trim().is_empty()).collect(),
            };
            for (index, &at) in places.iter().enumerate() {
                lines.push(line(at, all[at].to_owned(), index == 0 || places[index - 1] + 1 < at)?);
            }
        }
        match source {
            _ if lines.is_empty() => {
                Err(Error::in_file(&path, "there is no sentence", "check the file"))
            }
            Some(other) if other.lines.len() != lines.len() => Err(Error::in_file(
                &path,
                format!(
                    "{} sentences, but {} has {}",
                    lines.len(),
                    other.path.display(),
                    other.lines.len()
                ),
                "give files with the same sentences, and keep the parser from splitting or joining them",
            )),
            _ => Ok(Self { path, lines, conllu }),
        }
    }

    /// The place of each line in the file, or for CoNLL-U in the plain text that it was made of.
    pub fn places(&self) -> Vec<usize> {
        let mut breaks = 0;
        let place = |line: &Line| {
            breaks += usize::from(
                self.conllu.is_some() && line.new_document.is_some() && line.number > 1,
            );
            line.number - 1 + breaks
        };
        self.lines.iter().map(place).collect()
    }

    /// Starts a document wherever the id changes. WMT's `.docs` files have the domain before it.
    pub fn divide(&mut self, mut ids: Lines) -> Result<()> {
        let text = ids.rest(usize::MAX)?;
        let ids_path: &Path = ids.path();
        let all: Vec<_> = text.lines().collect();
        let named = all.iter().filter(|id| !id.trim().is_empty());
        let places = self.places();
        let all = if named.clone().count() == places.len() {
            named.copied().collect()
        } else if all.len() == places[places.len() - 1] + 1 {
            places.iter().map(|&at| all[at]).collect::<Vec<_>>()
        } else {
            let cause = format!(
                "{} ids, but {} has {} sentences",
                named.count(),
                self.path.display(),
                places.len()
            );
            return Err(Error::in_file(ids_path, cause, "give the document's id for each line"));
        };
        for (at, line) in self.lines.iter_mut().enumerate() {
            let name = all[at].trim().rsplit('\t').next().unwrap_or_default();
            line.new_document =
                (at == 0 || all[at].trim() != all[at - 1].trim()).then(|| name.to_owned());
        }
        Ok(())
    }

    /// The number of each line's document, counted from 0.
    pub fn documents(&self) -> Vec<usize> {
        let number = |count: &mut usize, line: &Line| {
            *count += usize::from(line.new_document.is_some());
            Some(*count - 1)
        };
        self.lines.iter().scan(0, number).collect()
    }
}
