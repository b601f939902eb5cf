//! Decoding a sequence of positions that each offer a choice of words.
//!
//! Paths that reach the same choice with the same [`crate::State`] are merged, so time and memory
//! grow linearly with the number of positions, however many of them are ambiguous.

mod choice;
mod paths;
mod posteriors;
mod trellis;

pub use choice::{Choice, Token};
pub use paths::Path;
pub use posteriors::Posterior;
pub use trellis::{Scoring, TooLarge, Trellis};

use crate::LanguageModel;

/// A sequence of positions, each with one or more choices.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    positions: Vec<Vec<Choice>>,
}

impl Lattice {
    /// A lattice whose position 0 is `<s>`.
    pub fn sentence(model: &dyn LanguageModel) -> Self {
        Self { positions: vec![vec![Token::Context(model.begin()).into()]] }
    }

    /// Adds a position, and returns its index.
    ///
    /// # Panics
    /// If there is no choice.
    pub fn push(&mut self, choices: impl IntoIterator<Item = Choice>) -> usize {
        let choices: Vec<_> = choices.into_iter().collect();
        assert!(!choices.is_empty(), "a position needs a choice");
        self.positions.push(choices);
        self.positions.len() - 1
    }

    /// The choices at each position.
    pub fn positions(&self) -> &[Vec<Choice>] {
        &self.positions
    }

    /// Scores every transition. Paths and posteriors are then read from the result.
    pub fn expand(&self, model: &dyn LanguageModel, scoring: Scoring) -> Result<Trellis, TooLarge> {
        Trellis::new(&self.positions, model, scoring)
    }
}
