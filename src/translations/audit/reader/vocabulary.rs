//! The probabilities of a language's pronouns at a mask.

use std::collections::BTreeMap;

use pronomix_models::pretrained::{MaskedLm, Pretrained};

use crate::translations::language::Language;
use crate::{Error, Result};

pub(super) struct Vocabulary<'a> {
    head: MaskedLm,
    /// The word of each of the head's tokens.
    words: Vec<&'a str>,
}

/// The tokens that a word starts with: after a space, with a capital, and after a hyphen.
fn spellings(encoder: &Pretrained, word: &str) -> Vec<u32> {
    let mut letters = word.chars();
    let capitalised: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let first = |text: String| {
        encoder.tokenise_with_spans(&text).into_iter().find(|(_, span)| span.end > 2)
    };
    let starts = [format!("a {word}"), format!("a {capitalised}"), format!("a-{word}")]
        .into_iter()
        .filter_map(first);
    // A piece of the word could start many others, so it counts only if nothing better does.
    let (whole, pieces): (Vec<_>, Vec<_>) =
        starts.partition(|(_, span)| span.end >= 2 + word.trim_end_matches('\'').len());
    let mut ids: Vec<_> = if whole.is_empty() { &pieces[..pieces.len().min(1)] } else { &whole }
        .iter()
        .map(|token| token.0)
        .collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

impl<'a> Vocabulary<'a> {
    pub fn new(encoder: &Pretrained, name: &str, language: &'a Language) -> Result<Self> {
        let forms = language
            .paradigms
            .iter()
            .map(|paradigm| &paradigm.forms)
            .chain(&language.agreeing)
            .flatten();
        let by_word: BTreeMap<_, _> =
            forms.map(|word| (word.as_str(), spellings(encoder, word))).collect();
        let tokens = by_word.iter().flat_map(|(word, ids)| ids.iter().map(move |id| (*word, *id)));
        let (words, ids): (Vec<_>, Vec<_>) = tokens.unzip();
        let head = MaskedLm::for_tokens(encoder, &ids).ok_or_else(|| {
            Error::Request(format!(
                "the encoder {name} has no masked-word head; choose one that was saved with it"
            ))
        })?;
        Ok(Self { head, words })
    }

    /// By word, given the mask's last state.
    pub fn probabilities(&self, state: &[f32]) -> BTreeMap<&'a str, f64> {
        let mut all = BTreeMap::new();
        for (word, probability) in self.words.iter().zip(self.head.of_tokens(state)) {
            *all.entry(*word).or_default() += f64::from(probability);
        }
        all
    }
}
