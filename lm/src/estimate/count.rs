//! The counts that must be known before any probability: those of counts, and those of unigrams.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Job;
use super::contexts::{Context, Visitor, Walker};
use super::discounts::CountsOfCounts;
use super::words::Words;
use super::workers::map_with_state;
use crate::key::Key;
use crate::store::Chunk;
use crate::{Result, WordId};

pub(super) struct Counts {
    /// For each order, from 1.
    pub of_counts: Vec<CountsOfCounts>,
    /// The adjusted count of the word at each rank.
    pub adjusted: Vec<u64>,
    /// How many bigrams that survive pruning end in the word at each rank.
    pub children: Vec<u32>,
}

pub(super) fn adjusted<const W: usize>(job: &Job, shards: &[Chunk<Key<W>>]) -> Result<Counts> {
    let order = job.settings.order;
    let bigrams: Vec<Bigrams> = job.words.frequencies.iter().map(|_| Bigrams::default()).collect();
    let tally_shard = |walker: &mut Walker<'_>, shard: &Chunk<Key<W>>| {
        let mut tally = Counter {
            of_counts: vec![[0; 4]; order],
            bigrams: &bigrams,
            words: &job.words,
            threshold: job.settings.threshold(2),
        };
        walker.walk(&shard.read_all()?, &mut tally)?;
        Ok(tally.of_counts)
    };
    let mut of_counts = vec![[0; 4]; order];
    for shard in map_with_state(shards.iter().collect(), || Walker::new(job), tally_shard)? {
        for (sum, count) in of_counts.as_flattened_mut().iter_mut().zip(shard.as_flattened()) {
            *sum += count;
        }
    }

    let mut adjusted = match order {
        1 => job.words.frequencies.clone(),
        _ => bigrams.iter().map(|bigrams| u64::from(bigrams.all.load(Relaxed))).collect(),
    };
    adjusted[job.words.rank(WordId::BEGIN) as usize] = 0;
    adjusted.iter().for_each(|&count| note(&mut of_counts[0], count));
    let children = bigrams.into_iter().map(|bigrams| bigrams.kept.into_inner()).collect();
    Ok(Counts { of_counts, adjusted, children })
}

/// The different bigrams that end in one word.
#[derive(Default)]
struct Bigrams {
    all: AtomicU32,
    kept: AtomicU32,
}

struct Counter<'a> {
    of_counts: Vec<CountsOfCounts>,
    bigrams: &'a [Bigrams],
    words: &'a Words,
    threshold: u32,
}

impl Visitor for Counter<'_> {
    #[inline(always)]
    fn enter(&mut self, context: Context<'_>) -> Result<bool> {
        for follower in context.followers {
            note(&mut self.of_counts[context.length], follower.adjusted.into());
            if context.length == 1 {
                let bigrams = &self.bigrams[follower.rank as usize];
                bigrams.all.fetch_add(1, Relaxed);
                let is_kept = follower.raw > self.threshold && self.words.allows(context.first);
                bigrams.kept.fetch_add(u32::from(is_kept), Relaxed);
            }
        }
        Ok(true)
    }
}

#[inline]
fn note(of_counts: &mut CountsOfCounts, count: u64) {
    of_counts[count.wrapping_sub(1) as usize % 4] += u64::from((1..=4).contains(&count));
}
