//! A task file together with its document ids.

mod parser;
mod rereadable;
pub(crate) mod saved;
mod sentences;

use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::{Pair, Result, documents};
use parser::Parser;
use rereadable::Rereadable;
pub use sentences::Sentences;
use sentences::{Parsed, Source};

/// A task file and, if it has one, its file of document ids.
#[derive(Clone, Debug)]
pub struct TaskFile {
    data: Rereadable,
    ids: Option<Rereadable>,
    dialect: OnceLock<saved::Dialect>,
    skips_bad_lines: bool,
    parsed: Option<Arc<Parsed>>,
}

impl TaskFile {
    /// Opens a file or `-`, and looks for its document ids beside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::with_ids(path, documents::find_ids(path).as_deref())
    }

    /// Opens a file or `-` with the given document ids, or with no id file.
    pub fn with_ids(path: &Path, ids: Option<&Path>) -> Result<Self> {
        let (data, ids) = (Rereadable::new(path)?, ids.map(Rereadable::new).transpose()?);
        Ok(Self { dialect: OnceLock::new(), data, ids, skips_bad_lines: false, parsed: None })
    }

    /// Passes over lines that are malformed or lack their gold classes, as training may.
    pub fn skipping_bad_lines(self) -> Self {
        Self { skips_bad_lines: true, parsed: None, ..self }
    }

    /// The same file, read and parsed once and kept in memory. Its size is taken from `bytes`.
    /// A file that needs more, or that has an error to report, goes on being read from the disk.
    #[doc(hidden)]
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
    #[doc(hidden)]
    pub fn skips_bad_lines(&self) -> bool {
        self.skips_bad_lines
    }

    /// The file's name.
    pub fn path(&self) -> &Path {
        &self.data.path
    }

    /// The name of the id file in use.
    #[doc(hidden)]
    pub fn ids_path(&self) -> Option<&Path> {
        self.ids.as_ref().map(|ids| ids.path.as_path())
    }

    /// The undecoded bytes of the file and of its id file, each with its name, for checksums.
    #[doc(hidden)]
    pub fn raw_parts(&self) -> impl Iterator<Item = (&Path, Result<impl Read>)> {
        std::iter::once(&self.data).chain(&self.ids).map(|part| (part.path.as_path(), part.raw()))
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
