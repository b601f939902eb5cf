//! The score by which a task ranks its systems.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A pair's official score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// The mean of the classes' recall, as in 2016 and 2017.
    #[default]
    MacroRecall,
    /// The mean of the classes' F-scores, as in 2015.
    MacroF,
    /// The fraction of gaps that are right.
    Accuracy,
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::MacroRecall => "macro-R",
            Self::MacroF => "macro-F",
            Self::Accuracy => "accuracy",
        })
    }
}
