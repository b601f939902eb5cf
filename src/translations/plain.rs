//! Plain text: a sentence on each line, and an empty line between documents.

use std::path::PathBuf;

use pronomix_task::Problem;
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
        let (empty, source) = (self.lines.len() - own.len(), source.display());
        let fix = "give one line for each line of the source, and an empty one between documents";
        match stray {
            None if self.lines.len() == length => Ok(places.to_vec()),
            // Without a stray, or with as many empty lines as the source, it may have lost others.
            Some(_) if self.lines.len() == places.len() && empty < length - places.len() => {
                Ok((0..places.len()).collect())
            }
            _ if own.len() == places.len() && length == places.len() => Ok(own),
            Some(stray) if *stray < length => {
                let cause = format!("this line has text, but that of {source} is empty");
                Err(Problem::new(cause, fix).at_line(&self.path, stray + 1).into())
            }
            _ => {
                let cause =
                    format!("the text ends at line {}, but {source} at {length}", self.lines.len());
                Err(Error::in_file(&self.path, cause, fix))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each character is a line, and a space an empty one.
    fn matching(source: &str, translation: &str) -> Option<Vec<usize>> {
        let plain = |text: &str| Plain {
            path: "text".into(),
            lines: text.chars().map(|line| line.to_string().trim().to_owned()).collect(),
        };
        plain(translation).matching(&plain(source).sentences(), "source".as_ref()).ok()
    }

    #[test]
    fn lines_are_matched_unless_one_may_have_been_lost() {
        assert_eq!(matching("ab cd", "ab cd"), Some(vec![0, 1, 3, 4]));
        assert_eq!(matching("ab cd", "a  cd"), Some(vec![0, 1, 3, 4]));
        assert_eq!(matching("ab cd", "abcd"), Some(vec![0, 1, 2, 3]));
        assert_eq!(matching("abcd", "ab cd"), Some(vec![0, 1, 3, 4]));
        assert_eq!(matching("a b cd", "ab d"), Some(vec![0, 1, 2, 3]));
        assert_eq!(matching("abc d e", "abc d"), None);
        for lost in ["b cd", "a cd", "ab d", "ab c", "abc"] {
            assert_eq!(matching("ab cd", lost), None, "{lost}");
        }
    }
}
