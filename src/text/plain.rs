//! Plain text: a sentence on each line, and an empty line between documents.

use std::path::PathBuf;

use pronomix_task::Fault;
use pronomix_task::input::{Lines, unpacked_name};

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

/// The lines of a file, without the empty ones at its end.
pub(super) struct Plain {
    pub path: PathBuf,
    pub lines: Vec<String>,
}

impl Plain {
    pub fn read(mut file: Lines) -> Result<Self> {
        let mut lines = Vec::new();
        while let Some(line) = file.next_line()? {
            lines.push(line.trim().replace('\t', " "));
        }
        lines.truncate(lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1));
        Ok(Self { path: file.path().to_owned(), lines })
    }

    /// The places of the lines that are not empty.
    pub fn sentences(&self) -> Vec<usize> {
        (0..self.lines.len()).filter(|&at| !self.lines[at].is_empty()).collect()
    }

    /// The place of the line that belongs to each of the sentences of `source`, which are at
    /// `places` there. The lines between documents may be left out, and a translation may be empty.
    pub fn matching(&self, places: &[usize], source: &std::path::Path) -> Result<Vec<usize>> {
        let (own, length) = (self.sentences(), places.last().map_or(0, |last| last + 1));
        let stray = own.iter().find(|at| places.binary_search(at).is_err());
        let source = source.display();
        let mend = "give one line for each line of the source, and an empty one between documents";
        match stray {
            None if self.lines.len() == length => Ok(places.to_vec()),
            // Without a stray, its empty lines are the source's, and its last lines are missing.
            Some(_) if self.lines.len() == places.len() => Ok((0..places.len()).collect()),
            _ if own.len() == places.len() && length == places.len() => Ok(own),
            Some(stray) if *stray < length => {
                let cause = format!("this line has text, but that of {source} is empty");
                Err(Fault::new(cause, mend).at_line(&self.path, stray + 1).into())
            }
            _ => {
                let cause =
                    format!("the text ends at line {}, but {source} at {length}", self.lines.len());
                Err(Error::in_file(&self.path, cause, mend))
            }
        }
    }
}
