//! Random corpora, and models as plain tables.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::collections::BTreeMap;

use pronomix_lm::estimate::{Corpus, Estimate, Settings};
use pronomix_lm::{LogProbs, Trie};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub type Table = BTreeMap<Vec<String>, LogProbs>;

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Sentences of 0 to 11 words, drawn with a skew from `words` different ones.
pub fn random_text(rng: &mut ChaCha8Rng, sentences: usize, words: usize) -> String {
    let mut text = String::new();
    for _ in 0..sentences {
        for _ in 0..rng.random_range(0..12) {
            text += &format!("w{} ", (words as f64 + 1.0).powf(rng.random::<f64>()) as usize);
        }
        text.push('\n');
    }
    text
}

pub fn try_estimate(text: &str, settings: Settings) -> pronomix_lm::Result<Estimate> {
    let mut corpus = Corpus::new(settings)?;
    corpus.read(text.as_bytes(), "text")?;
    corpus.estimate()
}

pub fn estimate(text: &str, order: usize, prune: &[u32]) -> Estimate {
    try_estimate(text, Settings { order, prune: prune.to_vec(), ..Settings::default() }).unwrap()
}

pub fn table(trie: &Trie) -> Table {
    let spell = |word: &pronomix_lm::WordId| {
        String::from_utf8(trie.vocabulary().spelling(*word).to_vec()).unwrap()
    };
    let mut table = Table::new();
    for batch in (1..=trie.order()).flat_map(|order| trie.ngrams(order, 100)) {
        for (words, weights) in batch.unwrap().iter() {
            table.insert(words.iter().map(spell).collect(), weights);
        }
    }
    table
}

/// log10 of the last word after the others, by the definition of back-off.
pub fn back_off(table: &Table, ngram: &[String]) -> f64 {
    match table.get(ngram) {
        Some(weights) => weights.probability.into(),
        None => {
            let context = table.get(&ngram[..ngram.len() - 1]);
            context.map_or(0.0, |weights| weights.backoff.into()) + back_off(table, &ngram[1..])
        }
    }
}
