//! Making a [`Trie`] of n-grams that another structure has listed.

use super::builder::TrieBuilder;
use crate::{Error, LogProbs, MAX_ORDER, Ngrams, Result, Trie, Vocabulary, WordId};

impl Trie {
    /// Builds a trie from the n-grams of each order in turn. A word without a unigram gets that of
    /// `<unk>`, as which KenLM scores it. `name` is what errors call the model.
    pub fn from_ngrams(
        vocabulary: Vocabulary,
        mut orders: Vec<Ngrams>,
        name: &str,
    ) -> Result<Self> {
        let damaged =
            || Error::format(name, None, "the model is damaged", "copy or build it again");
        for (ngrams, order) in orders.iter_mut().zip(1..) {
            for LogProbs { probability, backoff } in &mut ngrams.weights {
                // KenLM has two zeros, and keeps log10 of zero as it is.
                for value in [probability, backoff] {
                    *value =
                        if *value == f32::NEG_INFINITY { LogProbs::LOG_ZERO } else { *value + 0.0 };
                    value.is_finite().then_some(()).ok_or_else(damaged)?;
                }
            }
            if order > MAX_ORDER
                || ngrams.words.len() != order * ngrams.weights.len()
                || ngrams.words.iter().any(|word| word.index() >= vocabulary.size())
            {
                return Err(damaged());
            }
        }
        let unigrams = orders.first_mut().ok_or_else(damaged)?;
        let unknown = unigrams.iter().find(|(word, _)| word[0] == WordId::UNKNOWN);
        let unknown = unknown.ok_or_else(damaged)?.1;
        // The builder keeps the first of two equal n-grams.
        unigrams.words.extend(vocabulary.ids());
        unigrams.weights.resize(unigrams.words.len(), unknown);

        let mut builder = TrieBuilder::new(vocabulary.size(), orders.len());
        for (ngrams, order) in orders.into_iter().zip(1..) {
            builder.add(order, &[ngrams]);
        }
        Ok(builder.finish(vocabulary)?.0)
    }
}
