//! One error for the whole toolkit.

use std::path::Path;

/// The result of any stage.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a stage failed. Each message names the cause and, where there is one, the fix.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file is wrong.
    #[error(transparent)]
    File(#[from] pronomix_task::Error),
    /// An n-gram model could not be built or read.
    #[error(transparent)]
    Lm(#[from] pronomix_lm::Error),
    /// A network could not be trained, loaded or run.
    #[error(transparent)]
    Network(#[from] pronomix_models::Error),
    /// What was asked for cannot be done.
    #[error("{0}")]
    Request(String),
}

/// Returns an [`Error::Request`] with a formatted message, unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Request(format!($($message)+)));
        }
    }};
}
pub(crate) use ensure;

impl From<pronomix_task::Problem> for Error {
    fn from(problem: pronomix_task::Problem) -> Self {
        Self::Request(problem.to_string())
    }
}

impl Error {
    /// Blames a whole file or folder.
    pub(crate) fn in_file(path: &Path, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        pronomix_task::Problem::new(cause, fix).in_file(path).into()
    }

    /// Refuses a model or a recipe with a network in it.
    #[cfg(not(feature = "networks"))]
    pub(crate) fn without_networks(path: &Path) -> Self {
        let fix =
            "use `lm`, `baseline` or the recipe `ngrams`, or build with the feature `networks`";
        Self::in_file(path, "this needs a network, and this pronomix was built without them", fix)
    }

    /// Names the output in an error of the n-gram engine, which writes to any stream.
    pub(crate) fn writing(path: &Path) -> impl Fn(pronomix_lm::Error) -> Self + '_ {
        move |error| match error {
            pronomix_lm::Error::Write(source) => pronomix_task::Error::writing(path)(source).into(),
            other => other.into(),
        }
    }
}
