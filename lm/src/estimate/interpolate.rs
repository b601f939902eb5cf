//! Probabilities and back-off weights.
//!
//! With adjusted counts `a` and discounts `D`, a word `w` after a context `c` gets
//! `p(w | c) = (a(cw) − D(a(cw))) / Σ a(c·) + γ(c) · p(w | c less its first word)`,
//! where `γ(c)` is the probability mass that discounting and pruning took from `c`.

use std::mem;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::buckets::ShardedBatch;
use super::contexts::{Context, Follower, Visitor, Walker};
use super::settings::Unigrams;
use super::workers::map_with_state;
use super::{Discounts, Job};
use crate::key::Key;
use crate::store::{Chunk, Store};
use crate::{Result, WordId};

/// An n-gram on its way to the shard of its last word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ngram {
    /// The rank of the last word.
    pub last: u32,
    pub first: WordId,
    pub probability: f32,
    pub children: u32,
}

/// What the contexts of one length give.
#[derive(Default)]
pub(super) struct Level {
    /// The n-grams after those contexts.
    pub ngrams: Vec<ShardedBatch<Ngram>>,
    /// For each shard, γ of its contexts, in the order that they have in the trie.
    pub backoffs: Vec<Vec<Chunk<f32>>>,
}

/// One context's normaliser and γ, from each follower's adjusted count and whether it is kept.
#[inline]
fn normalise(followers: impl Iterator<Item = (u64, bool)>, discounts: &Discounts) -> (f64, f64) {
    let (mut total, mut taken) = (0, 0.0);
    for (count, kept) in followers {
        total += count;
        taken += if kept { discounts.of(count) } else { count as f64 };
    }
    let scale = 1.0 / total as f64;
    (scale, taken * scale)
}

/// The probability of the word at each rank.
pub(super) fn unigrams(job: &Job, adjusted: &[u64], discounts: Discounts) -> Vec<f32> {
    let seen = adjusted.iter().enumerate().filter(|(_, count)| **count > 0);
    let (scale, gamma) =
        normalise(seen.map(|(rank, &count)| (count, job.words.is_kept(rank))), &discounts);
    // `<s>` is never predicted. Like KenLM, give it the probability 1.
    let predicted = job.words.vocabulary.size() as u64 - 1;
    let (uniform, unknown) = match job.settings.unigrams {
        Unigrams::Interpolated(least) => (gamma / predicted.max(least) as f64, 0.0),
        Unigrams::ToUnknown => (0.0, gamma),
    };
    let own =
        |count: u64| if count == 0 { 0.0 } else { (count as f64 - discounts.of(count)) * scale };
    let mut probabilities: Vec<_> =
        adjusted.iter().map(|&count| (own(count) + uniform) as f32).collect();
    probabilities[job.words.rank(WordId::BEGIN) as usize] = 1.0;
    probabilities[job.words.rank(WordId::UNKNOWN) as usize] += unknown as f32;
    probabilities
}

/// A [`Level`] for each length of context, from 1.
pub(super) fn longer<const W: usize>(
    job: &Job,
    shards: Vec<Chunk<Key<W>>>,
    unigrams: &[f32],
    discounts: &[Discounts],
) -> Result<Vec<Level>> {
    let stores: Vec<_> = (1..job.settings.order).map(|_| Store::new(&job.budget)).collect();
    let worker = || {
        let outboxes = stores.iter().map(|store| Outbox::new(job, store)).collect();
        (Walker::new(job), Interpolator { job, discounts, lower: unigrams.to_vec(), outboxes })
    };
    let results = map_with_state(shards, worker, |(walker, interpolator), shard| {
        walker.walk(&shard.read_all()?, interpolator)?;
        drop(shard);
        interpolator.outboxes.iter_mut().map(Outbox::finish_shard).collect::<Result<Vec<_>>>()
    })?;
    let mut levels: Vec<_> = stores.iter().map(|_| Level::default()).collect();
    for shard in results {
        for (level, (ngrams, backoffs)) in levels.iter_mut().zip(shard) {
            level.ngrams.extend(ngrams);
            level.backoffs.push(backoffs);
        }
    }
    Ok(levels)
}

struct Interpolator<'a> {
    job: &'a Job,
    discounts: &'a [Discounts],
    /// For each rank, its probability after the longest context entered that it follows.
    lower: Vec<f32>,
    outboxes: Vec<Outbox<'a>>,
}

impl Visitor for Interpolator<'_> {
    #[inline(always)]
    fn enter(&mut self, context: Context<'_>) -> Result<bool> {
        let Job { settings, words, .. } = self.job;
        let first = words.word_at[context.first as usize];
        let is_begin = context.length == 1 && first == WordId::BEGIN;
        let is_rare = context.raw <= settings.threshold(context.length) as usize && !is_begin;
        if is_rare || !words.allows(context.first) {
            return Ok(false);
        }
        let threshold = settings.threshold(context.length + 1);
        let discounts = &self.discounts[context.length];
        let is_kept = |follower: &Follower| follower.raw > threshold && words.allows(follower.rank);
        let counts =
            context.followers.iter().map(|follower| (follower.adjusted.into(), is_kept(follower)));
        let (scale, gamma) = normalise(counts, discounts);
        let outbox = &mut self.outboxes[context.length - 1];
        outbox.push_backoff(gamma as f32)?;
        for follower in context.followers {
            let lower = &mut self.lower[follower.rank as usize];
            follower.saved = *lower;
            if is_kept(follower) {
                let own = f64::from(follower.adjusted) - discounts.of(follower.adjusted.into());
                *lower = (own * scale + gamma * f64::from(*lower)) as f32;
                outbox.push_ngram(Ngram {
                    last: follower.rank,
                    first,
                    probability: *lower,
                    children: follower.children,
                })?;
            }
        }
        Ok(true)
    }

    #[inline]
    fn leave(&mut self, followers: &[Follower]) {
        for follower in followers {
            self.lower[follower.rank as usize] = follower.saved;
        }
    }
}

/// Buffers what the contexts of one length give, and stores it a batch at a time.
struct Outbox<'a> {
    job: &'a Job,
    store: &'a Arc<Store>,
    ngrams: Vec<Ngram>,
    backoffs: Vec<f32>,
    stored: Stored,
}

type Stored = (Vec<ShardedBatch<Ngram>>, Vec<Chunk<f32>>);

impl<'a> Outbox<'a> {
    fn new(job: &'a Job, store: &'a Arc<Store>) -> Self {
        let batch = job.plan.batch;
        Self {
            job,
            store,
            ngrams: Vec::with_capacity(batch),
            backoffs: Vec::with_capacity(batch),
            stored: Stored::default(),
        }
    }

    #[inline]
    fn push_ngram(&mut self, ngram: Ngram) -> Result<()> {
        self.ngrams.push(ngram);
        if self.ngrams.len() == self.job.plan.batch { self.flush() } else { Ok(()) }
    }

    #[inline]
    fn push_backoff(&mut self, backoff: f32) -> Result<()> {
        self.backoffs.push(backoff);
        if self.backoffs.len() == self.job.plan.batch { self.flush() } else { Ok(()) }
    }

    #[cold]
    fn flush(&mut self) -> Result<()> {
        let plan = &self.job.plan;
        let shard_of = |ngram: &Ngram| plan.shard_of[ngram.last as usize];
        self.stored.0.push(ShardedBatch::new(
            self.store,
            &self.ngrams,
            plan.shards.len(),
            shard_of,
        )?);
        self.stored.1.push(self.store.put(self.backoffs.clone())?);
        self.ngrams.clear();
        self.backoffs.clear();
        Ok(())
    }

    fn finish_shard(&mut self) -> Result<Stored> {
        self.flush()?;
        Ok(mem::take(&mut self.stored))
    }
}
