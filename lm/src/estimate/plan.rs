//! Dividing the memory bound, and cutting the vocabulary into shards that fit it.
//!
//! A quarter of the bound is left to the allocator, to stacks and to file buffers. From the rest
//! come the tables with an entry for each word, and each worker's shard. What remains holds the
//! stages' results, which spill once it is full.

use std::ops::Range;

use super::{Settings, Words};
use crate::{Error, Result, Vocabulary};

/// Shards of this many tokens are sorted within the processor's cache.
const CACHED_TOKENS: usize = 1 << 17;
/// Larger texts get larger shards, since each shard sends a piece to every other.
const PREFERRED_SHARDS: usize = 256;
/// Frequencies, ranks, shards, counts, probabilities and unigram nodes.
const TABLE_BYTES_PER_WORD: usize = 64;
/// A worker's own tables and lists of followers.
const WORKER_BYTES_PER_WORD: usize = 40;
/// An n-gram on its way, with its back-off weight.
const NGRAM_BYTES: usize = 20;

/// The part of the bound that may hold the numbered text.
pub(super) fn text_bytes(memory: usize) -> usize {
    memory / 8
}

/// The tokens in one chunk of numbered text.
pub(super) fn chunk_tokens(memory: usize) -> usize {
    (memory / 1024).clamp(256, 2 * CACHED_TOKENS)
}

/// Stops reading when the vocabulary, which doubles as it grows, could break the bound.
pub(super) fn check_vocabulary(memory: usize, vocabulary: &Vocabulary) -> Result<()> {
    let needed = 3 * vocabulary.heap_bytes();
    if needed > memory { Err(Error::Memory { needed: 4 * needed }) } else { Ok(()) }
}

pub(super) struct Plan {
    /// The ranks of each shard. A word is never split, so a frequent one overfills its shard.
    pub shards: Vec<Range<usize>>,
    /// The shard of each rank.
    pub shard_of: Vec<u32>,
    /// The tokens in a shard, and the items in any buffer.
    pub batch: usize,
    pub workers: usize,
    pub store_bytes: usize,
}

impl Plan {
    pub fn new(settings: &Settings, words: &Words, key_bytes: usize) -> Result<Self> {
        let tokens = words.frequencies.iter().sum::<u64>() as usize;
        let most_frequent = words.frequencies.iter().max().map_or(0, |&count| count as usize);
        if most_frequent > u32::MAX as usize {
            return Err(Error::Settings(
                "a word occurs over 4 billion times; use less text".into(),
            ));
        }
        let needs = MemoryNeeds {
            tokens,
            order: settings.order,
            key_bytes,
            tables: words.vocabulary.heap_bytes() + words.frequencies.len() * TABLE_BYTES_PER_WORD,
            per_worker: most_frequent * (key_bytes + NGRAM_BYTES)
                + words.frequencies.len() * WORKER_BYTES_PER_WORD,
        };
        let fit = |workers| needs.fit(settings.memory, workers).map(|fit| (workers, fit));
        let Some((workers, (batch, store_bytes))) =
            (1..=rayon::current_num_threads()).rev().find_map(fit)
        else {
            let mut needed = settings.memory.max(3 * words.vocabulary.heap_bytes());
            while needs.fit(needed, 1).is_none() {
                needed += needed / 16 + 1;
            }
            return Err(Error::Memory { needed });
        };

        let (mut shards, mut shard_of) = (Vec::new(), Vec::with_capacity(words.frequencies.len()));
        let (mut start, mut filled) = (0, 0);
        for (rank, &frequency) in words.frequencies.iter().enumerate() {
            if filled > 0 && filled + frequency as usize > batch {
                shards.push(start..rank);
                (start, filled) = (rank, 0);
            }
            filled += frequency as usize;
            shard_of.push(shards.len() as u32);
        }
        shards.push(start..words.frequencies.len());
        Ok(Self { shards, shard_of, batch, workers, store_bytes })
    }
}

/// What a corpus needs in memory, in bytes.
struct MemoryNeeds {
    tokens: usize,
    order: usize,
    key_bytes: usize,
    tables: usize,
    per_worker: usize,
}

impl MemoryNeeds {
    /// The batch size and the bytes left for results, if that number of workers fit in `memory`.
    fn fit(&self, memory: usize, workers: usize) -> Option<(usize, usize)> {
        let per_token = 2 * self.key_bytes + NGRAM_BYTES * (self.order + 1);
        let ideal = CACHED_TOKENS.max(self.tokens / PREFERRED_SHARDS);
        let batch = ideal.min(memory / 5 / workers / per_token).max(1);
        // Every batch of every stage has a table of where each shard's piece starts.
        let shards = 2 * self.tokens / batch + 1;
        let batches = shards * self.order + self.tokens / chunk_tokens(memory);
        let tables =
            self.tables.saturating_add(batches.saturating_mul(shards * size_of::<u32>() + 128));
        let busy = workers
            * (self.per_worker
                + batch * per_token
                + chunk_tokens(memory) * (2 * self.key_bytes + 4));
        let left = (memory - memory / 4).checked_sub(tables)?.checked_sub(busy)?;
        (left >= text_bytes(memory).min(self.tokens * size_of::<u32>())).then_some((batch, left))
    }
}
