//! Streaming a task file together with its document ids.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, mem};

use tempfile::TempPath;

use crate::input::{self, Lines};
use crate::{Error, Fault, Pair, Result, Sentence, documents};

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
}

impl TaskFile {
    /// Opens a file or `-`, and looks for its document ids beside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::with_ids(path, documents::find_ids(path).as_deref())
    }

    /// Opens a file or `-` with the given document ids, or with no id file.
    pub fn with_ids(path: &Path, ids: Option<&Path>) -> Result<Self> {
        Ok(Self { data: Rereadable::new(path)?, ids: ids.map(Rereadable::new).transpose()? })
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
        Ok(Sentences {
            pair: pair.into(),
            lines: self.data.lines()?,
            ids: self.ids.as_ref().map(Rereadable::lines).transpose()?,
            document: None,
            finished: false,
        })
    }
}

/// The sentences of a task file, in order. The first error ends them.
pub struct Sentences<'a> {
    pair: Option<&'a Pair>,
    lines: Lines,
    ids: Option<Lines>,
    document: Option<String>,
    finished: bool,
}

impl Sentences<'_> {
    /// Whether the sentences read so far came with document ids.
    pub fn has_document_ids(&self) -> bool {
        self.document.is_some()
    }

    fn read(&mut self) -> Result<Option<Sentence>> {
        let number = self.lines.number() + 1;
        let parsed = match self.lines.next_line()? {
            Some(line) if !is_blank(line) => Sentence::parse(line, self.pair),
            _ => return self.check_end(number).map(|()| None),
        };
        let mut sentence = parsed.map_err(|fault| self.lines.blame(fault))?;
        let id = match &mut self.ids {
            None => sentence.document_id(),
            Some(ids) => {
                let path = ids.path().to_owned();
                let id = ids.next_line()?.and_then(|line| line.split_ascii_whitespace().next());
                let cause =
                    || format!("no id for line {number} of {}", self.lines.path().display());
                Some(id.ok_or_else(|| Fault::new(cause(), ONE_ID_A_LINE).at_line(&path, number))?)
            }
        };
        let changed = id.is_some() && id != self.document.as_deref();
        if changed {
            self.document = id.map(str::to_owned);
        }
        sentence.line = number;
        sentence.starts_document = changed || number == 1;
        Ok(Some(sentence))
    }

    /// Only blank lines may follow the last sentence, in either file.
    fn check_end(&mut self, number: usize) -> Result<()> {
        if has_more_text(&mut self.lines)? {
            let fault =
                Fault::new("a blank line between sentences", "remove it, and its document id");
            return Err(fault.at_line(self.lines.path(), number));
        }
        if let Some(ids) = &mut self.ids
            && has_more_text(ids)?
        {
            let cause = format!(
                "more ids than the {} lines of {}",
                number - 1,
                self.lines.path().display()
            );
            return Err(ids.blame(Fault::new(cause, ONE_ID_A_LINE)));
        }
        Ok(())
    }
}

const ONE_ID_A_LINE: &str = "give one document id for each line of the task file";

/// A line of tabs is not blank: it is an empty sentence pair.
fn is_blank(line: &str) -> bool {
    line.bytes().all(|byte| byte == b' ')
}

fn has_more_text(lines: &mut Lines) -> Result<bool> {
    while let Some(line) = lines.next_line()? {
        if !line.trim().is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Iterator for Sentences<'_> {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        if mem::replace(&mut self.finished, true) {
            return None;
        }
        let next = self.read().transpose();
        self.finished = !matches!(next, Some(Ok(_)));
        next
    }
}
