//! Target tokens as symbols.

use pronomix_task::Token;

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
