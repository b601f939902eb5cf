//! Listing a model that can only be queried, such as KenLM's tables of hashes.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{LanguageModel, LogProbs, Ngrams, Result, State, Trie, Vocabulary, WordId};

impl Trie {
    /// Recovers a model's n-grams by asking for each one whose context and suffix it has. That
    /// means every pair of words, so the time grows with the square of the vocabulary.
    pub fn from_queries(
        model: &dyn LanguageModel,
        vocabulary: Vocabulary,
        name: &str,
    ) -> Result<Self> {
        let own_ids: Vec<_> =
            vocabulary.ids().map(|word| model.word(vocabulary.spelling(word))).collect();
        let extend = |context: &[WordId], words: &[WordId]| {
            let state = context
                .iter()
                .fold(State::default(), |state, word| model.score(&state, own_ids[word.index()]).1);
            let mut found = Ngrams::default();
            for &word in words {
                let (score, next) = model.score(&state, own_ids[word.index()]);
                if score.order as usize > context.len() {
                    let backoff =
                        next.backoffs[..next.length].get(context.len()).copied().unwrap_or(0.0);
                    found.words.extend(context.iter().chain([&word]));
                    found.weights.push(LogProbs { probability: score.log10, backoff });
                }
            }
            found
        };

        let mut orders = vec![extend(&[], &vocabulary.ids().collect::<Vec<_>>())];
        for length in 1..model.order() {
            let shorter = &orders[length - 1].words;
            let mut followers: FxHashMap<&[WordId], Vec<WordId>> = FxHashMap::default();
            for ngram in shorter.chunks_exact(length) {
                followers.entry(&ngram[..length - 1]).or_default().push(ngram[length - 1]);
            }
            let parts = shorter
                .par_chunks_exact(length)
                .filter_map(|context| Some(extend(context, followers.get(&context[1..])?)));
            let longer = parts.reduce(Ngrams::default, |mut all, part| {
                all.words.extend(part.words);
                all.weights.extend(part.weights);
                all
            });
            orders.push(longer);
        }
        Self::from_ngrams(vocabulary, orders, name)
    }
}
