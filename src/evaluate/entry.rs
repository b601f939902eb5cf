//! A system's answers for one file.

use std::path::Path;

use pronomix_models::curve::Check;
use pronomix_task::Posteriors;

use crate::systems::{self, Focus, Prediction};

/// What the name of a mix ends in on the file that it was tuned on, if it has no held-out table.
pub(crate) const TUNED_HERE: &str = " (tuned on this file)";

/// What a system was tuned on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TunedOn {
    /// Not the file that it is scored on.
    OtherText,
    /// That very file, so no test of it would hold.
    ThisFile,
    /// For each document, the file's other folds.
    OtherFolds,
}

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
    /// Whether it has seen the gold classes.
    pub tuned_on: TunedOn,
}

impl Entry {
    /// A system of which only the table is known.
    pub fn new(name: impl Into<String>, table: Posteriors) -> Self {
        Self {
            name: name.into(),
            table,
            focus: Vec::new(),
            curve: Vec::new(),
            tuned_on: TunedOn::OtherText,
        }
    }

    /// What the trained system in `folder` predicted.
    pub(crate) fn trained(name: impl Into<String>, folder: &Path, prediction: Prediction) -> Self {
        Self {
            focus: prediction.focus,
            curve: systems::learning_curve(folder),
            ..Self::new(name, prediction.posteriors)
        }
    }

    /// What stands for a mix on the file `set` that it was tuned on: itself, and then its held-out
    /// table if there is one. As a test score, only the held-out one is given.
    pub(crate) fn tuned_here(mut self, set: &str, held_out: Option<Posteriors>) -> Vec<Self> {
        self.tuned_on = TunedOn::ThisFile;
        let Some(table) = held_out else {
            return vec![Self { name: self.name + TUNED_HERE, ..self }];
        };
        let held_out = Self {
            tuned_on: TunedOn::OtherFolds,
            ..Self::new(format!("{} (held out)", self.name), table)
        };
        if set == "test" { vec![held_out] } else { vec![self, held_out] }
    }
}
