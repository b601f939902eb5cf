//! The layout of a model's file.
//!
//! A header, the spellings, one array of slots for each order, a footer and an XXH3 checksum of
//! all that. Sections start on cache lines. Unigrams lie in the order of their ids. In higher
//! orders, the children of one node lie in one block, sorted by scrambled word and padded with
//! fillers so that each lies close to where its key alone would put it. A look-up therefore costs
//! about one cache miss for each order, as in a hash table, yet keys are exact and the model can
//! be written in one pass and listed again.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::{LogProbs, MAX_ORDER};

#[cfg(target_endian = "big")]
compile_error!("the mapped model format is little-endian");

pub(super) const MAGIC: [u8; 16] = *b"pronomix n-gram\n";
pub(super) const VERSION: u32 = 1;
pub(super) const ALIGNMENT: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub magic: [u8; 16],
    pub version: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Footer {
    pub order: u64,
    /// The bytes of the spellings, each of which ends in a line feed.
    pub spelling_bytes: u64,
    pub slots: [u64; MAX_ORDER],
    pub counts: [u64; MAX_ORDER],
}

impl Footer {
    /// Where the spellings and the levels lie, if they end by `limit`.
    pub fn sections(&self, limit: usize) -> Option<(Range<usize>, Vec<Range<usize>>)> {
        let order =
            usize::try_from(self.order).ok().filter(|order| (1..=MAX_ORDER).contains(order))?;
        let mut end = size_of::<Header>();
        let mut section = |items: u64, size: usize| {
            let start = end.next_multiple_of(ALIGNMENT);
            end = usize::try_from(items)
                .ok()?
                .checked_mul(size)?
                .checked_add(start)
                .filter(|&end| end <= limit)?;
            Some(start..end)
        };
        let spellings = section(self.spelling_bytes, 1)?;
        let slot_size = |level: usize| match level {
            0 => size_of::<Unigram>(),
            _ if level + 1 < order => size_of::<Branch>(),
            _ => size_of::<Leaf>(),
        };
        let levels = (0..order)
            .map(|level| section(self.slots[level], slot_size(level)))
            .collect::<Option<_>>()?;
        Some((spellings, levels))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Unigram {
    pub weights: LogProbs,
    pub start: u32,
    pub end: u32,
}

impl Unigram {
    #[inline]
    pub fn children(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An n-gram above the first order, or a filler.
pub(super) trait Slot: Pod {
    fn new(key: u32, weights: LogProbs, start: u32) -> Self;
    fn key(&self) -> u32;
    fn weights(&self) -> LogProbs;
    /// The block, in the next level, of the slot at `at`.
    fn children(level: &[Self], at: usize) -> Range<usize>;

    /// Scrambled words are odd.
    fn is_filler(&self) -> bool {
        self.key().is_multiple_of(2)
    }
}

/// A slot below the highest order. Its children end where the next slot's start, and so each
/// level ends in a filler.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Branch {
    key: u32,
    start: u32,
    weights: LogProbs,
}

impl Slot for Branch {
    fn new(key: u32, weights: LogProbs, start: u32) -> Self {
        Self { key, start, weights }
    }

    fn key(&self) -> u32 {
        self.key
    }

    fn weights(&self) -> LogProbs {
        self.weights
    }

    #[inline]
    fn children(level: &[Self], at: usize) -> Range<usize> {
        level[at].start as usize..level.get(at + 1).map_or(0, |next| next.start as usize)
    }
}

/// A slot of the highest order.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Leaf {
    key: u32,
    probability: f32,
}

impl Slot for Leaf {
    fn new(key: u32, weights: LogProbs, _: u32) -> Self {
        Self { key, probability: weights.probability }
    }

    fn key(&self) -> u32 {
        self.key
    }

    fn weights(&self) -> LogProbs {
        LogProbs { probability: self.probability, backoff: 0.0 }
    }

    fn children(_: &[Self], _: usize) -> Range<usize> {
        0..0
    }
}

/// The slots of a block for a number of n-grams. A few are scanned faster than they are spread.
#[inline]
pub(super) fn block_size(children: u32) -> usize {
    let children = children as usize;
    if children <= 4 { children } else { children + children / 2 }
}

/// Where a key would lie in a block if it had the block to itself.
#[inline]
pub(super) fn ideal_place(key: u32, block_size: usize) -> usize {
    ((u64::from(key) * block_size as u64) >> 32) as usize
}

/// The slot that holds `key` within a block of `level`.
#[inline]
pub(super) fn find<T: Slot>(level: &[T], block: Range<usize>, key: u32) -> Option<usize> {
    let start = block.start;
    let slots = level.get(block)?;
    let mut at = ideal_place(key, slots.len());
    while slots.get(at)?.key() < key {
        at += 1;
    }
    while slots[at].key() > key {
        at = at.checked_sub(1)?;
    }
    (slots[at].key() == key).then_some(start + at)
}
