//! A system's answers for one file.

use std::path::Path;

use pronomix_models::curve::Check;
use pronomix_task::Posteriors;

use crate::systems::{self, Focus, Prediction};

/// One system in a comparison.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What to call it.
    pub name: String,
    /// Its probabilities.
    pub table: Posteriors,
    /// For each gap its antecedent or attention weights; may be empty.
    pub focus: Vec<Vec<Focus>>,
    /// Its learning curve; may be empty.
    pub curve: Vec<Check>,
}

impl Entry {
    /// A system of which only the table is known.
    pub fn new(name: impl Into<String>, table: Posteriors) -> Self {
        Self { name: name.into(), table, focus: Vec::new(), curve: Vec::new() }
    }

    /// What the trained system in `folder` predicted.
    pub(crate) fn trained(name: impl Into<String>, folder: &Path, prediction: Prediction) -> Self {
        Self {
            focus: prediction.focus,
            curve: systems::learning_curve(folder),
            ..Self::new(name, prediction.posteriors)
        }
    }
}
