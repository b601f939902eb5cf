//! Errors that name the file, the line, the cause and the fix.

use std::io;
use std::path::{Path, PathBuf};

/// The result of reading or writing a file.
pub type Result<T> = std::result::Result<T, Error>;

/// What is wrong with some input, and what its owner can do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}; {fix}")]
pub struct Problem {
    /// What was found.
    pub cause: String,
    /// What to change.
    pub fix: String,
}

impl Problem {
    /// Pairs a cause with its fix.
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: fix.into() }
    }

    /// An error in a whole file.
    pub fn in_file(self, path: &Path) -> Error {
        Error::File { path: path.to_owned(), problem: self }
    }

    /// An error in one line, counted from 1.
    pub fn at_line(self, path: &Path, line: usize) -> Error {
        Error::Line { path: path.to_owned(), line, problem: self }
    }
}

/// A file that cannot be read, written or understood.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused.
    #[error("cannot {action} {}", path.display())]
    Io {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's error.
        source: io::Error,
    },
    /// A file is wrong as a whole.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The cause and the fix.
        problem: Problem,
    },
    /// One line is wrong.
    #[error("{}:{line}: {problem}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// The cause and the fix.
        problem: Problem,
    },
}

impl Error {
    /// Wraps a failure to read `path`; made for `map_err`.
    pub fn reading(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Io { action: "read", path: path.to_owned(), source }
    }

    /// Wraps a failure to write `path`; made for `map_err`.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Io { action: "write", path: path.to_owned(), source }
    }
}
