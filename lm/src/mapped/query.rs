//! Scoring words with a mapped model, singly or in batches.

use std::ops::Range;

use super::MappedModel;
use super::format::{self, Branch, Leaf, Slot, Unigram};
use crate::key::scramble;
use crate::{Batch, LanguageModel, LogProbs, Score, State, WordId};

/// How many look-ups ahead a batch asks for memory.
const PREFETCH_DISTANCE: usize = 24;

impl MappedModel {
    /// The unigram of a word, and the id to look it up by, which differs if it is unknown.
    #[inline]
    fn unigram(&self, word: WordId) -> (WordId, &Unigram) {
        let unigrams = self.level::<Unigram>(1);
        let word = if (1..unigrams.len()).contains(&word.index()) { word } else { self.unknown };
        (word, &unigrams[word.index()])
    }

    #[inline]
    fn child<T: Slot>(
        &self,
        order: usize,
        block: Range<usize>,
        word: WordId,
    ) -> Option<(LogProbs, Range<usize>)> {
        let (level, key) = (self.level::<T>(order), scramble(word));
        prefetch_slot(level, &block, key);
        format::find(level, block, key).map(|at| (level[at].weights(), T::children(level, at)))
    }
}

impl LanguageModel for MappedModel {
    fn order(&self) -> usize {
        self.levels.len()
    }

    #[inline]
    fn word(&self, spelling: &[u8]) -> WordId {
        self.vocabulary
            .get(spelling)
            .filter(|&word| word != self.unknown)
            .unwrap_or(WordId::UNKNOWN)
    }

    #[inline]
    fn score(&self, state: &State, word: WordId) -> (Score, State) {
        let (word, unigram) = self.unigram(word);
        let longest_history = self.order() - 1;
        let history = state.length.min(longest_history);
        let mut score = Score { log10: unigram.weights.probability, order: 1 };
        let mut next = state.followed_by(word);
        next.backoffs[0] = unigram.weights.backoff;
        next.length = longest_history.min(1);
        let mut block = unigram.children();
        for (&before, order) in state.words[..history].iter().zip(2..) {
            let found = match order <= longest_history {
                true => self.child::<Branch>(order, block, before),
                false => self.child::<Leaf>(order, block, before),
            };
            let Some((weights, children)) = found else { break };
            if !weights.is_blank() {
                score = Score { log10: weights.probability, order: order as u32 };
            }
            if order <= longest_history {
                next.backoffs[order - 1] = weights.backoff;
                next.length = order;
            }
            block = children;
        }
        for backoff in &state.backoffs[score.order as usize - 1..history] {
            score.log10 += backoff;
        }
        (score, next)
    }

    fn prefetch(&self, batch: &dyn Fn() -> Batch) {
        std::hint::black_box(self.score_batch(&batch()));
    }

    /// Extends all the words by one order at a time, so that their cache misses overlap.
    fn score_batch(&self, batch: &Batch) -> Vec<Score> {
        let mut pass = Pass {
            words: Vec::with_capacity(batch.words().len()),
            continues: batch.continues(),
            scores: Vec::with_capacity(batch.words().len()),
            matches: Vec::with_capacity(batch.words().len()),
        };
        for (position, &word) in batch.words().iter().enumerate() {
            let (word, unigram) = self.unigram(word);
            pass.words.push(word);
            pass.scores.push(Score { log10: unigram.weights.probability, order: 1 });
            pass.matches.push(Match::new(position, unigram.weights, unigram.children()));
        }
        for order in 2..=self.order() {
            pass.keep_extensible();
            match order < self.order() {
                true => pass.extend::<Branch>(self.level(order), order),
                false => pass.extend::<Leaf>(self.level(order), order),
            }
        }
        pass.scores
    }
}

/// An n-gram of the current order that ends at some position of the batch.
#[derive(Clone, Copy)]
struct Match {
    position: usize,
    backoff: f32,
    start: u32,
    end: u32,
}

impl Match {
    #[inline]
    fn new(position: usize, weights: LogProbs, children: Range<usize>) -> Self {
        Self {
            position,
            backoff: weights.backoff,
            start: children.start as u32,
            end: children.end as u32,
        }
    }

    #[inline]
    fn block(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

struct Pass<'a> {
    words: Vec<WordId>,
    continues: &'a [bool],
    scores: Vec<Score>,
    matches: Vec<Match>,
}

impl Pass<'_> {
    /// Charges each match's back-off weight to the next word, where a longer match will overwrite
    /// it. Keeps the matches that can grow: those whose context matched as well.
    fn keep_extensible(&mut self) {
        let (mut kept, mut after_context) = (0, usize::MAX);
        for index in 0..self.matches.len() {
            let current = self.matches[index];
            self.matches[kept] = current;
            kept +=
                usize::from((current.position == after_context) & (current.start < current.end));
            after_context = usize::MAX;
            if self.continues.get(current.position + 1) == Some(&true) {
                after_context = current.position + 1;
                self.scores[after_context].log10 += current.backoff;
            }
        }
        self.matches.truncate(kept);
    }

    fn extend<T: Slot>(&mut self, level: &[T], order: usize) {
        let key = |found: &Match| scramble(self.words[found.position + 1 - order]);
        let mut kept = 0;
        let fetch = |found: &Match| prefetch_slot(level, &found.block(), key(found));
        self.matches.iter().take(PREFETCH_DISTANCE).for_each(fetch);
        for index in 0..self.matches.len() {
            self.matches.get(index + PREFETCH_DISTANCE).into_iter().for_each(fetch);
            let current = self.matches[index];
            let Some(at) = format::find(level, current.block(), key(&current)) else { continue };
            let weights = level[at].weights();
            if !weights.is_blank() {
                self.scores[current.position] =
                    Score { log10: weights.probability, order: order as u32 };
            }
            self.matches[kept] = Match::new(current.position, weights, T::children(level, at));
            kept += 1;
        }
        self.matches.truncate(kept);
    }
}

/// Asks for the memory round the place of a key, as its slot may be a neighbour in another line.
#[inline]
fn prefetch_slot<T>(level: &[T], block: &Range<usize>, key: u32) {
    let place = level.as_ptr().wrapping_add(block.start + format::ideal_place(key, block.len()));
    prefetch(place.wrapping_sub(1));
    prefetch(place.wrapping_add(3));
}

#[inline]
#[allow(unsafe_code)]
fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
