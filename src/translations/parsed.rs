//! One side of a parallel text, as CoNLL-U in memory.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pronomix_task::extract;
use pronomix_task::input::Lines;

use super::plain::Plain;
use super::{Parser, Request};
use crate::{Error, Progress, Result};

/// A file's text, under the name that errors give it.
#[derive(Clone)]
pub(crate) struct InMemory {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
}

impl InMemory {
    pub fn new(path: &Path, text: String) -> Self {
        Self { path: path.to_owned(), bytes: text.into_bytes().into() }
    }

    pub fn read(mut lines: Lines) -> Result<Self> {
        let text = lines.rest(usize::MAX)?;
        Ok(Self::new(lines.path(), text))
    }

    pub fn lines(&self) -> Lines {
        Lines::new(&self.path, Box::new(Cursor::new(self.bytes.clone())))
    }
}

pub(crate) struct Parsed {
    pub conllu: InMemory,
    /// By sentence.
    pub words: Vec<Vec<String>>,
    /// Each sentence's place among the lines of its plain text, or else among the sentences.
    pub places: Vec<usize>,
}

impl Parsed {
    pub fn from_conllu(conllu: InMemory) -> Result<Self> {
        let words = extract::forms(conllu.lines())?;
        Ok(Self { places: (0..words.len()).collect(), conllu, words })
    }

    /// Parses the lines at some `places`. Where they skip a line, a document starts.
    pub(super) fn from_plain(
        plain: &Plain,
        places: Vec<usize>,
        parser: &dyn Parser,
        request: Request<'_>,
        progress: &Progress,
    ) -> Result<Self> {
        let lines = places.iter().map(|&at| &plain.lines[at]);
        let sentences: Vec<_> = lines.filter(|line| !line.is_empty()).cloned().collect();
        let spinner = progress.spinner(&format!("parsing {}", plain.path.display()));
        let parses = parser.parse(Request { sentences: &sentences, ..request });
        drop(spinner);
        let blame = |cause| Error::Request(format!("{}: {cause}", plain.path.display()));
        let (mut parses, mut conllu) = (parses.map_err(blame)?.into_iter(), String::new());
        for (index, &at) in places.iter().enumerate() {
            if index == 0 || places[index - 1] + 1 < at {
                conllu += "# newdoc\n";
            }
            let words = if plain.lines[at].is_empty() { None } else { parses.next() };
            conllu += &format!("# sent_id = {}\n{}\n", at + 1, words.unwrap_or_default());
        }
        let name = format!("the parse of {}", plain.path.display());
        let mut parsed = Self::from_conllu(InMemory::new(Path::new(&name), conllu))?;
        (parsed.places, parsed.conllu.path) = (places, plain.path.clone());
        Ok(parsed)
    }
}
