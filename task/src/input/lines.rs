//! Numbered lines of composed Unicode text.

use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use super::{Reader, encoding};
use crate::limits::LINE_BYTES;
use crate::{Error, Problem, Result};

/// Reads text line by line. A line that cannot be decoded is an [`Error::Line`], after which
/// reading can go on; any other error is final.
pub struct Lines {
    path: PathBuf,
    reader: Reader,
    bytes: Vec<u8>,
    /// The lines that [`Lines::peek`] has read.
    ahead: VecDeque<Result<Option<String>>>,
    current: String,
    number: usize,
    composes: bool,
}

impl Lines {
    /// Opens a file or `-`.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(path, super::open(path)?))
    }

    /// Reads from `reader`, and calls it `path` in errors.
    pub fn new(path: &Path, reader: Reader) -> Self {
        let (bytes, ahead, current) = Default::default();
        Self { path: path.to_owned(), reader, bytes, ahead, current, number: 0, composes: true }
    }

    /// Whether decomposed accents are composed, as by default they are.
    pub fn composing(self, composes: bool) -> Self {
        Self { composes, ..self }
    }

    fn read(&mut self) -> Result<Option<String>> {
        let number = self.number + self.ahead.len() + 1;
        self.bytes.clear();
        let read =
            self.reader.by_ref().take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.bytes);
        if read.map_err(Error::reading(&self.path))? == 0 {
            return Ok(None);
        }
        if self.bytes.len() > LINE_BYTES {
            let cause = format!("line {number} is longer than the limit of {LINE_BYTES} bytes");
            return Err(
                Problem::new(cause, "give text whose lines end in LF or CRLF").in_file(&self.path)
            );
        }
        if number == 1
            && !self.bytes.ends_with(b"\n")
            && self.bytes.trim_ascii_end().contains(&b'\r')
        {
            return Err(Problem::new("its lines end in a bare CR", "save it with LF or CRLF")
                .in_file(&self.path));
        }
        let line =
            encoding::decode(&self.bytes).map_err(|problem| problem.at_line(&self.path, number))?;
        // Files that were joined with `cat` have their byte-order marks in the middle.
        let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']);
        Ok(Some(if self.composes { encoding::compose(line).into_owned() } else { line.to_owned() }))
    }

    /// The next line without its LF or CRLF.
    pub fn next_line(&mut self) -> Result<Option<&str>> {
        let line = self.ahead.pop_front().unwrap_or_else(|| self.read()).transpose();
        let Some(line) = line else { return Ok(None) };
        self.number += 1;
        self.current = line?;
        Ok(Some(&self.current))
    }

    /// The line after the next `skipped` ones; `None` at the end, and if it cannot be read.
    pub fn peek(&mut self, skipped: usize) -> Option<&str> {
        while self.ahead.len() <= skipped {
            let line = self.read();
            self.ahead.push_back(line);
        }
        self.ahead[skipped].as_ref().ok()?.as_deref()
    }

    /// All the lines that are left, with LF line ends, if they fit in `most_bytes`.
    pub fn rest(&mut self, most_bytes: usize) -> Result<String> {
        let mut text = String::new();
        while let Some(line) = self.next_line()? {
            text.extend([line, "\n"]);
            if text.len() > most_bytes {
                let cause = format!("the file is larger than the limit of {most_bytes} bytes");
                return Err(
                    Problem::new(cause, "check that it is the right one").in_file(&self.path)
                );
            }
        }
        Ok(text)
    }

    /// Reads on to the next line that is not blank.
    pub(crate) fn next_text(&mut self) -> Result<Option<&str>> {
        while let Some(line) = self.next_line()? {
            if !line.trim().is_empty() {
                return Ok(Some(&self.current));
            }
        }
        Ok(None)
    }

    /// The number of the line last read, counted from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The name used in errors.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// An error in the line last read.
    pub fn error(&self, problem: Problem) -> Error {
        problem.at_line(&self.path, self.number)
    }
}
