//! The alternatives at a position.

use crate::WordId;

/// What a choice puts into the sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    /// A word that the model scores.
    Word(WordId),
    /// A word that costs nothing but is history for the next ones, as `<s>` is.
    Context(WordId),
    /// A word outside the model, with its own log10 probability. No history reaches past it.
    OutOfVocabulary(f32),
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
