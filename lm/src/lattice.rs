//! Decoding a sequence of positions that each offer a choice of words.
//!
//! Paths that reach the same choice with the same [`crate::State`] are merged, so time and memory
//! grow linearly with the number of positions, however many of them are ambiguous.

mod paths;
mod posteriors;
mod trellis;

pub use paths::Path;
pub use posteriors::Posterior;
pub use trellis::Trellis;

use crate::limits::TRANSITIONS;
use crate::{LanguageModel, MAX_ORDER, WordId};

/// What a choice puts into the sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    /// A word that the model scores.
    Word(WordId),
    /// A word that costs nothing but is history for the next ones, as `<s>` is.
    Given(WordId),
    /// A word outside the model, with its own log10 probability. No history reaches past it.
    Foreign(f32),
    /// No word: its neighbours meet.
    Empty,
}

/// One alternative at one position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// What it puts into the sentence.
    pub token: Token,
    /// A finite log10 weight, added to every path through it.
    pub weight: f64,
}

impl From<Token> for Choice {
    fn from(token: Token) -> Self {
        Self { token, weight: 0.0 }
    }
}

/// How the model scores a path.
#[derive(Clone, Copy, Debug)]
pub struct Scoring {
    /// No longer n-grams are used, whatever the model holds.
    pub order: usize,
    /// The factor of the model's log probabilities.
    pub lm_weight: f64,
}

impl Default for Scoring {
    /// The whole model, at weight 1.
    fn default() -> Self {
        Self { order: MAX_ORDER, lm_weight: 1.0 }
    }
}

/// A lattice has more than [`TRANSITIONS`] transitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the sentence's lattice has over {TRANSITIONS} transitions, which is the limit")]
pub struct TooLarge;

impl TooLarge {
    /// What the owner of the sentence can do.
    pub const MEND: &str = "split the sentence, or use a lower order or fewer alternatives";
}

/// A sequence of positions, each with one or more choices.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    positions: Vec<Vec<Choice>>,
}

impl Lattice {
    /// A lattice whose position 0 is `<s>`.
    pub fn sentence(model: &dyn LanguageModel) -> Self {
        Self { positions: vec![vec![Token::Given(model.begin()).into()]] }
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
        Trellis::new(self, model, scoring)
    }
}
