//! A lattice's n-grams as one batch, whose cache misses overlap where the trellis's cannot.

use super::{Choice, Token};
use crate::{Batch, WordId};

fn word(choice: &Choice) -> Option<WordId> {
    match choice.token {
        Token::Word(word) | Token::Given(word) => Some(word),
        Token::Foreign(_) | Token::Empty => None,
    }
}

/// The path of first choices, and each other choice between its neighbours on that path.
pub(super) fn batch(positions: &[Vec<Choice>], order: usize) -> Batch {
    fn path(part: &[Vec<Choice>]) -> impl Iterator<Item = WordId> {
        part.iter().filter_map(|choices| word(&choices[0]))
    }
    // Few longer n-grams have a rare alternative in them.
    let (mut batch, reach) = (Batch::default(), order.saturating_sub(1).min(2));
    batch.push(path(positions));
    for (at, choices) in positions.iter().enumerate() {
        let before = &positions[at.saturating_sub(reach)..at];
        let after = &positions[at + 1..positions.len().min(at + 1 + reach)];
        for choice in &choices[1..] {
            batch.push(path(before).chain(word(choice)).chain(path(after)));
        }
    }
    batch
}
