//! A task file together with its document ids and parses.

mod parser;
mod rereadable;
pub(crate) mod saved;
mod sentences;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::parses::Parses;
use crate::{Pair, Result, documents};
use parser::Parser;
pub use rereadable::Rereadable;
pub use sentences::Sentences;
use sentences::{Parsed, Source};

/// A task file and, if it has one, its file of document ids.
#[derive(Clone, Debug)]
pub struct TaskFile {
    data: Rereadable,
    ids: Option<Rereadable>,
    parses: Option<Rereadable>,
    dialect: OnceLock<saved::Dialect>,
    skips_bad_lines: bool,
    parsed: Option<Arc<Parsed>>,
}

impl TaskFile {
    /// Opens a file or `-`, and looks for its document ids and parses beside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::with_ids(path, documents::find_ids(path).as_deref())
    }

    /// Opens a file or `-` with the given document ids and parses, or else with those beside it.
    pub fn with_side_files(path: &Path, ids: Option<&Path>, parses: Option<&Path>) -> Result<Self> {
        let file = if ids.is_some() { Self::with_ids(path, ids) } else { Self::open(path) }?;
        parses.into_iter().try_fold(file, Self::with_parses)
    }

    /// Opens a file or `-` with the given document ids, or with no id file.
    pub fn with_ids(path: &Path, ids: Option<&Path>) -> Result<Self> {
        let (data, ids) = (Rereadable::new(path)?, ids.map(Rereadable::new).transpose()?);
        let parses = documents::find_parses(path).as_deref().map(Rereadable::new).transpose()?;
        Ok(Self::from_parts(data, ids, parses))
    }

    /// A task file with its document ids and parses, any of which may be in memory.
    pub fn from_parts(
        data: Rereadable,
        ids: Option<Rereadable>,
        parses: Option<Rereadable>,
    ) -> Self {
        Self { dialect: OnceLock::new(), data, ids, parses, skips_bad_lines: false, parsed: None }
    }

    /// A task file and its document ids in memory. Errors call both `name`.
    pub fn from_bytes(name: &Path, data: Vec<u8>, ids: Option<Vec<u8>>) -> Self {
        let part = |bytes| Rereadable::from_bytes(name, bytes);
        Self::from_parts(part(data), ids.map(part), None)
    }

    /// The file itself, its document ids and its parses.
    pub fn parts(&self) -> (&Rereadable, Option<&Rereadable>, Option<&Rereadable>) {
        (&self.data, self.ids.as_ref(), self.parses.as_ref())
    }

    /// A copy in memory, which later changes to the files do not reach.
    pub fn loaded(&self) -> Result<Self> {
        let load = |part: &Option<Rereadable>| part.as_ref().map(Rereadable::loaded).transpose();
        let file = Self::from_parts(self.data.loaded()?, load(&self.ids)?, load(&self.parses)?);
        Ok(Self { skips_bad_lines: self.skips_bad_lines, ..file })
    }

    /// Takes the source side's parses from this CoNLL-U file, and not from one beside the task file.
    pub fn with_parses(self, path: &Path) -> Result<Self> {
        Ok(Self { parses: Some(Rereadable::new(path)?), ..self })
    }

    /// The name of the file of parses in use.
    pub fn parses_path(&self) -> Option<&Path> {
        self.parses.as_ref().map(|parses| parses.path.as_path())
    }

    /// Streams the parses, if there are any.
    pub fn parses(&self) -> Result<Option<Parses>> {
        self.parses.as_ref().map(|parses| parses.lines().map(Parses::new)).transpose()
    }

    /// Reads all parses, and fails where one does not fit its sentence.
    pub fn check_parses(&self, pair: Option<&Pair>) -> Result<()> {
        let Some(mut parses) = self.parses()? else { return Ok(()) };
        for sentence in self.sentences(pair)? {
            parses.of(&sentence?)?;
        }
        if self.skips_bad_lines { Ok(()) } else { parses.finish() }
    }

    /// Passes over lines that are malformed or lack their gold classes, as training may.
    pub fn skipping_bad_lines(self) -> Self {
        Self { skips_bad_lines: true, parsed: None, ..self }
    }

    /// The same file, read and parsed once and kept in memory. Its size is taken from `bytes`.
    /// A file that needs more, or that has an error to report, goes on being read from the disk.
    pub fn cached(&self, pair: &Pair, bytes: &mut usize) -> Self {
        let attempt = || {
            let (mut file, mut left) = (self.clone(), *bytes);
            std::iter::once(&mut file.data)
                .chain(&mut file.ids)
                .try_for_each(|part| part.load(&mut left))?;
            file.parsed = Some(Parsed::new(pair, file.parser(Some(pair)).ok()?, &mut left)?.into());
            Some((file, left))
        };
        let file;
        (file, *bytes) = attempt().unwrap_or_else(|| (self.clone(), *bytes));
        file
    }

    /// Whether bad lines are passed over.
    pub fn skips_bad_lines(&self) -> bool {
        self.skips_bad_lines
    }

    /// The file's name.
    pub fn path(&self) -> &Path {
        &self.data.path
    }

    /// The name of the id file in use.
    pub fn ids_path(&self) -> Option<&Path> {
        self.ids.as_ref().map(|ids| ids.path.as_path())
    }

    /// Streams the sentences. With a pair, their labels are resolved to its classes.
    pub fn sentences<'a>(&self, pair: impl Into<Option<&'a Pair>>) -> Result<Sentences<'a>> {
        let pair = pair.into();
        Ok(Sentences(match &self.parsed {
            Some(parsed) if pair == Some(&parsed.pair) => Source::Memory(parsed.clone(), 0),
            _ => Source::File(self.parser(pair)?.into()),
        }))
    }

    fn parser<'a>(&self, pair: Option<&'a Pair>) -> Result<Parser<'a>> {
        let dialect = match self.dialect.get() {
            Some(dialect) => dialect,
            None => self
                .data
                .lines()
                .map(|lines| self.dialect.get_or_init(|| saved::Dialect::survey(lines)))?,
        };
        let ids = self.ids.as_ref().map(Rereadable::lines).transpose()?;
        let lines = self.data.lines()?.composing(dialect.is_decomposed);
        Parser::new(pair, lines, ids, dialect.is_quoted, self.skips_bad_lines)
    }
}
