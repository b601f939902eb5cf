//! What a system makes of a file.

use pronomix_task::Posteriors;

/// A source word in a task file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The line, counted from 1.
    pub line: usize,
    /// The position among the source words, counted from 0.
    pub word: usize,
}

/// The weight that a network gave one source word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    /// The word: an antecedent candidate's head, or any word under attention.
    pub place: Place,
    /// From 0 to 1.
    pub weight: f32,
}

/// What a system makes of a file.
pub struct Prediction {
    /// The class probabilities of each gap.
    pub posteriors: Posteriors,
    /// For each gap, its antecedent or attention weights; empty if the system has neither.
    pub focus: Vec<Vec<Focus>>,
}

impl From<Posteriors> for Prediction {
    fn from(posteriors: Posteriors) -> Self {
        Self { focus: vec![Vec::new(); posteriors.ids().len()], posteriors }
    }
}
