//! A task file together with its document ids.

pub(crate) mod saved;
mod sentences;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempPath;

use crate::input::{self, Lines};
use crate::{Error, Pair, Result, documents};
pub use sentences::Sentences;

/// A file that can be read many times. Standard input and pipes are copied to disk first.
#[derive(Clone, Debug)]
struct Rereadable {
    path: PathBuf,
    copy: Option<Arc<TempPath>>,
}

impl Rereadable {
    fn new(path: &Path) -> Result<Self> {
        let copy = || -> io::Result<_> {
            if !input::is_standard_stream(path) && fs::metadata(path)?.is_file() {
                return Ok(None);
            }
            let mut copy = tempfile::NamedTempFile::new()?;
            io::copy(&mut input::open_raw(path)?, &mut copy)?;
            Ok(Some(Arc::new(copy.into_temp_path())))
        };
        Ok(Self { path: path.to_owned(), copy: copy().map_err(Error::reading(path))? })
    }

    fn raw(&self) -> Result<fs::File> {
        let path: &Path = self.copy.as_deref().map_or(&self.path, |copy| copy);
        fs::File::open(path).map_err(Error::reading(&self.path))
    }

    fn lines(&self) -> Result<Lines> {
        let reader = input::decode(self.raw()?).map_err(Error::reading(&self.path))?;
        Ok(Lines::new(&self.path, reader))
    }
}

/// A task file and, if it has one, its file of document ids.
#[derive(Clone, Debug)]
pub struct TaskFile {
    data: Rereadable,
    ids: Option<Rereadable>,
    habits: saved::Habits,
    skips_bad_lines: bool,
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
        Ok(Self { habits: saved::Habits::survey(data.lines()?), data, ids, skips_bad_lines: false })
    }

    /// Passes over lines that are malformed or lack their gold classes, as training may.
    pub fn skipping_bad_lines(self) -> Self {
        Self { skips_bad_lines: true, ..self }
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

    /// The undecoded bytes of the file and of its id file, each with its name, for checksums.
    pub fn raw_parts(&self) -> impl Iterator<Item = (&Path, Result<impl Read>)> {
        std::iter::once(&self.data).chain(&self.ids).map(|part| (part.path.as_path(), part.raw()))
    }

    /// Streams the sentences. With a pair, their labels are resolved to its classes.
    pub fn sentences<'a>(&self, pair: impl Into<Option<&'a Pair>>) -> Result<Sentences<'a>> {
        let ids = self.ids.as_ref().map(Rereadable::lines).transpose()?;
        let lines = self.data.lines()?.composing(self.habits.is_decomposed);
        Sentences::new(pair.into(), lines, ids, self.habits.is_quoted, self.skips_bad_lines)
    }
}
