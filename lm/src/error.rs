//! Errors that name the input, the cause and the fix.

use std::io;
use std::path::PathBuf;

/// The result of building, reading or writing a model.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a model could not be built, read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input could not be read.
    #[error("cannot read {name}")]
    Read {
        /// The input's name.
        name: String,
        /// The system's error.
        source: io::Error,
    },
    /// The output could not be written. The caller knows its name.
    #[error(transparent)]
    Write(io::Error),
    /// An input is malformed.
    #[error("{name}{}: {cause}; {fix}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    Format {
        /// The input's name.
        name: String,
        /// The line, counted from 1, if the error is in one.
        line: Option<usize>,
        /// What was found.
        cause: String,
        /// What to change.
        fix: String,
    },
    /// The settings are impossible, alone or for this corpus.
    #[error("{0}")]
    Settings(String),
    /// The memory bound is below what cannot be spilled.
    #[error(
        "the vocabulary and the contexts of the most frequent word must fit in memory; \
         raise --memory to at least {}M", needed.div_ceil(1 << 20)
    )]
    Memory {
        /// A bound that is enough for the text read so far, in bytes.
        needed: usize,
    },
    /// A temporary file failed, usually on a full disk.
    #[error(
        "cannot spill to {}; free some space there, name another folder with -T, or raise --memory",
        folder.display()
    )]
    Spill {
        /// Where the temporary files go.
        folder: PathBuf,
        /// The system's error.
        source: io::Error,
    },
}

impl Error {
    pub(crate) fn reading(name: &str) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Read { name: name.to_owned(), source }
    }

    pub(crate) fn format(
        name: &str,
        line: impl Into<Option<usize>>,
        cause: impl Into<String>,
        fix: &str,
    ) -> Self {
        Self::Format {
            name: name.to_owned(),
            line: line.into(),
            cause: cause.into(),
            fix: fix.to_owned(),
        }
    }
}
