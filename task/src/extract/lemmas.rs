//! Refusing a target that was not lemmatised. Its verbs and adjectives agree with the removed
//! pronouns, and so give the answers away.

use std::collections::HashSet;

use crate::conllu::Word;
use crate::{Pair, Problem};

/// Among this many different words, a lemmatiser changes some.
const ENOUGH_WORDS: usize = 50;

/// Counts of the lemmas in some sentences.
#[derive(Default)]
pub(super) struct LemmaCounts {
    words: usize,
    with_lemma: usize,
    /// The words whose lemma differs from their form by more than its case.
    changed: usize,
    /// Up to [`ENOUGH_WORDS`] forms. Those of scripts without case do not count, as Chinese and
    /// Thai have no inflection.
    different: HashSet<String>,
}

impl LemmaCounts {
    pub fn add(&mut self, words: &[Word]) {
        // Some tools give punctuation and numbers a lemma, and nothing else.
        for word in words.iter().filter(|word| word.form.contains(char::is_alphabetic)) {
            self.words += 1;
            self.with_lemma += usize::from(word.has_lemma);
            self.changed += usize::from(
                word.lemma != word.form && word.lemma.to_lowercase() != word.form.to_lowercase(),
            );
            if self.different.len() < ENOUGH_WORDS && word.form.chars().all(char::is_lowercase) {
                self.different.insert(word.form.clone());
            }
        }
    }

    pub fn check(&self, pair: &Pair) -> Result<(), Problem> {
        let found = if self.words > 0 && self.with_lemma == 0 {
            "the target has no lemmas"
        } else if self.different.len() == ENOUGH_WORDS && 100 * self.changed < self.words {
            "the target's lemmas only repeat its forms"
        } else {
            return Ok(());
        };
        Err(Problem::new(
            format!("{found}, and its inflections would give away the answers of {}", pair.name()),
            "fill column 3 of the CoNLL-U with a lemmatiser, or use a pair whose target stays inflected, such as en-fr-2015",
        ))
    }
}
