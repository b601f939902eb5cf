//! Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), within a memory bound.
//!
//! The text is sorted once, by each token's context read backwards (Pibiri and Venturini 2019).
//! In that order, everything that the n-grams after one word need lies side by side, whatever
//! their length. So words are divided into shards, and each stage works on one shard at a time:
//!
//! 1. `corpus` numbers the words.
//! 2. `plan` cuts the vocabulary into shards that fit the memory.
//! 3. `sort` sorts the tokens of each shard by context.
//! 4. `count` tallies adjusted counts, from which `discounts` follow.
//! 5. `interpolate` computes probabilities and back-off weights.
//! 6. `transpose` regroups the n-grams by their last word, which is the order of a [`Trie`].
//!
//! The model depends neither on the memory bound nor on the number of threads.

mod buckets;
mod contexts;
mod corpus;
mod count;
mod discounts;
mod interpolate;
mod job;
mod plan;
mod settings;
mod sort;
mod transpose;
mod words;
mod workers;

pub use corpus::Corpus;
pub use discounts::Discounts;
pub use settings::{Settings, Unigrams};

use crate::key::Layout;
use crate::{Error, Result, Trie};
use job::Job;
use plan::Plan;
use words::Words;

/// A model, and what its user should know of how it was made.
pub struct Estimate {
    /// The model.
    pub trie: Trie,
    /// The discounts of each order, from 1.
    pub discounts: Vec<Discounts>,
    /// Such as why an order took the fallback discounts.
    pub warnings: Vec<String>,
    /// The bytes that went to temporary files.
    pub spilled_bytes: u64,
}

impl Corpus {
    /// Estimates the model on the threads of the current rayon pool.
    pub fn estimate(mut self) -> Result<Estimate> {
        self.close()?;
        let Self {
            settings, budget, vocabulary, frequencies, chunks: tokens, store, allowed, ..
        } = self;
        let words = Words::new(vocabulary, &frequencies, settings.threshold(1), allowed);
        drop((frequencies, store));
        let layout = Layout::new(words.frequencies.len(), settings.order);
        let plan = Plan::new(&settings, &words, layout.width * size_of::<u64>())?;
        budget.set_limit(plan.store_bytes);
        // A tight bound may not hold a shard for each thread.
        let smaller_pool = (plan.workers < rayon::current_num_threads())
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(plan.workers).build())
            .transpose()
            .map_err(|error| Error::Settings(format!("cannot start threads: {error}")))?;
        let job = Job { settings, budget, words, layout, plan };
        let run = || if layout.width == 2 { job.run::<2>(tokens) } else { job.run::<5>(tokens) };
        match smaller_pool {
            Some(pool) => pool.install(run),
            None => run(),
        }
    }
}

impl Job {
    fn run<const W: usize>(self, tokens: corpus::Tokens) -> Result<Estimate> {
        let shards = sort::by_context::<W>(&self, tokens)?;
        let counts = count::adjusted(&self, &shards)?;
        let mut warnings = Vec::new();
        let discounts: Vec<_> = (counts.of_counts.iter().zip(1..))
            .map(|(of_counts, order)| {
                Discounts::estimate(of_counts).unwrap_or_else(|why| {
                    let fallback = self.settings.fallback;
                    warnings.push(format!(
                        "cannot estimate discounts for {order}-grams ({why}), as happens with tiny, \
                         repeated or tag-only text; using the fallback {fallback}"
                    ));
                    fallback
                })
            })
            .collect();
        if self.words.vocabulary.get(b"<UNK>").is_some() {
            warnings.push(
                "the text has `<UNK>`, as which every unknown word will be scored, as in KenLM"
                    .into(),
            );
        }
        let unigrams = interpolate::unigrams(&self, &counts.adjusted, discounts[0]);
        let interpolated = interpolate::longer(&self, shards, &unigrams, &discounts)?;
        let levels = transpose::levels(&self, &unigrams, &counts.children, interpolated)?;
        let counts =
            levels.iter().map(|level| level.iter().map(|chunk| chunk.len()).sum()).collect();
        let trie = Trie { vocabulary: self.words.vocabulary, levels, counts };
        Ok(Estimate { trie, discounts, warnings, spilled_bytes: self.budget.spilled() })
    }
}
