//! The settings of the estimator.

use std::path::PathBuf;

use super::Discounts;
use crate::{Error, MAX_ORDER, Result};

/// Where the probability goes that discounting takes from the unigrams.
#[derive(Clone, Copy, Debug)]
pub enum Unigrams {
    /// Evenly to all words, of which at least this many are assumed: `lmplz --vocab_pad`.
    Interpolated(u64),
    /// To `<unk>`, as in SRILM: `lmplz --interpolate_unigrams 0`.
    ToUnknown,
}

/// The settings of the estimator.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The length of the longest n-grams, from 1 to [`MAX_ORDER`].
    pub order: usize,
    /// For each order from 1, n-grams seen this often or less are dropped. The last value holds
    /// for all higher orders, as with `lmplz --prune`.
    pub prune: Vec<u32>,
    /// The discounts of any order for which they cannot be estimated.
    pub fallback: Discounts,
    /// How the unigrams are smoothed.
    pub unigrams: Unigrams,
    /// Whether `<s>`, `</s>` and `<unk>` in the text are skipped rather than refused.
    pub skip_symbols: bool,
    /// The most bytes of memory to use.
    pub memory: usize,
    /// The folder for what does not fit in memory.
    pub spill_folder: PathBuf,
}

impl Default for Settings {
    /// Order 6, no pruning and no memory bound.
    fn default() -> Self {
        Self {
            order: 6,
            prune: Vec::new(),
            fallback: Discounts::FALLBACK,
            unigrams: Unigrams::Interpolated(0),
            skip_symbols: false,
            memory: usize::MAX,
            spill_folder: std::env::temp_dir(),
        }
    }
}

impl Settings {
    /// Refuses settings that no corpus could meet.
    pub fn check(&self) -> Result<()> {
        let Self { order, prune, fallback, .. } = self;
        let message = if !(1..=MAX_ORDER).contains(order) {
            format!("the order is {order}; choose one from 1 to {MAX_ORDER}")
        } else if prune.len() > *order {
            format!(
                "{} pruning thresholds for order {order}; give at most one for each order",
                prune.len()
            )
        } else if !prune.is_sorted() {
            "the pruning thresholds decrease, which would drop parts of n-grams that stay; \
             give them as in --prune 0 0 1"
                .to_owned()
        } else if !fallback.is_valid() {
            format!(
                "the fallback discounts are {fallback}; keep them above 0 and at most 1, 2 and 3"
            )
        } else {
            return Ok(());
        };
        Err(Error::Settings(message))
    }

    /// N-grams of this order stay if they are seen more often than this.
    #[inline]
    pub(super) fn threshold(&self, order: usize) -> u32 {
        self.prune.get(order - 1).or(self.prune.last()).copied().unwrap_or(0)
    }
}
