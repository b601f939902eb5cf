//! Target tokens as symbols.

use pronomix_task::{Pair, Token};

/// Stands for the words beyond a sentence's ends. The space keeps it apart from real words.
pub(crate) const NO_WORD: &str = "no word";
/// Stands for another gap, whose class must stay hidden.
const OTHER_GAP: &str = "a gap";

/// A target token's lemma and tag.
pub(crate) fn lemma_and_tag(token: Option<Token<'_>>) -> (&str, &str) {
    match token {
        None => (NO_WORD, NO_WORD),
        Some(Token::Gap(_)) => (OTHER_GAP, OTHER_GAP),
        Some(Token::Word { lemma, tag }) => (lemma, tag),
    }
}

/// The same, but that in an inflected target a word's last two letters stand in for its tag.
pub(crate) fn word_and_tag<'a>(pair: &Pair, token: Option<Token<'a>>) -> (&'a str, &'a str) {
    match token {
        Some(Token::Word { lemma: word, .. }) if pair.inflection().is_some() => {
            (word, endings(word, 2).last().unwrap_or(word))
        }
        _ => lemma_and_tag(token),
    }
}

/// The last letter of a word, its last two, and so on up to `longest`. They hint at the gender
/// of nouns that training has not seen.
pub(crate) fn endings(word: &str, longest: usize) -> impl Iterator<Item = &str> {
    word.char_indices().rev().take(longest).map(|(start, _)| &word[start..])
}
