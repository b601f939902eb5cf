//! One side of a parallel text, as CoNLL-U in memory.

use std::path::Path;

use pronomix_task::extract;

use super::in_memory::InMemory;
use super::text::{Line, Text, join};
use super::{Parser, Request};
use crate::{Error, Progress, Result};

pub(crate) struct Parsed {
    pub conllu: InMemory,
    /// By sentence.
    pub words: Vec<Vec<String>>,
}

/// The CoNLL-U of a sentence, given the lines of its words.
pub(super) fn sentence(line: &Line, words: &str) -> String {
    let document = line.new_document.as_ref().map_or(String::new(), |name| match &name[..] {
        "" => "# newdoc\n".to_owned(),
        name => format!("# newdoc id = {name}\n"),
    });
    format!("{document}# sent_id = {}\n{words}\n", line.number)
}

impl Parsed {
    pub fn from_conllu(conllu: InMemory) -> Result<Self> {
        let words = extract::forms(conllu.lines())?.into_iter().map(|(forms, _)| forms).collect();
        Ok(Self { conllu, words })
    }

    /// The parser gets the text without entities and unusual apostrophes, unless it is tokenised.
    pub(super) fn from_plain(
        plain: &Text,
        parser: &dyn Parser,
        request: Request<'_>,
        progress: &Progress,
    ) -> Result<Self> {
        let prepare = |line: &Line| match request.is_tokenised {
            true => line.written.trim().replace('\t', " "),
            false => join(&line.words).0,
        };
        let prepared: Vec<_> = plain.lines.iter().map(prepare).collect();
        let sentences: Vec<_> = prepared.iter().filter(|line| !line.is_empty()).cloned().collect();
        let spinner = progress.spinner(&format!("parsing {}", plain.path.display()));
        let parses = parser.parse(Request { sentences: &sentences, ..request });
        drop(spinner);
        let blame = |cause| Error::Request(format!("{}: {cause}", plain.path.display()));
        let (mut parses, mut conllu) = (parses.map_err(blame)?.into_iter(), String::new());
        for (line, text) in plain.lines.iter().zip(&prepared) {
            let words = if text.is_empty() { None } else { parses.next() };
            conllu += &sentence(line, &words.unwrap_or_default());
        }
        let name = format!("the parse of {}", plain.path.display());
        let mut parsed = Self::from_conllu(InMemory::new(Path::new(&name), conllu))?;
        parsed.conllu.path.clone_from(&plain.path);
        Ok(parsed)
    }
}
