//! The order in which words are stored, and word sequences packed for sorting in that order.

use bytemuck::{Pod, Zeroable};

use crate::WordId;

/// Half of 2³² divided by the golden ratio, and its inverse modulo 2³².
const SPREAD: u32 = 0x4F1B_BCDD;
const INVERSE_SPREAD: u32 = inverse(SPREAD);

/// Newton's iteration doubles the number of right bits at each step.
const fn inverse(odd: u32) -> u32 {
    let (mut guess, mut step) = (odd, 0);
    while step < 5 {
        guess = guess.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(guess)));
        step += 1;
    }
    guess
}

/// Spreads ids evenly over the odd 32-bit numbers. Words are stored in this order, so that a
/// look-up can tell from the number alone about where in a sorted list a word lies.
#[inline]
pub(crate) fn scramble(word: WordId) -> u32 {
    (word.0 << 1 | 1).wrapping_mul(SPREAD)
}

/// The inverse of [`scramble`].
pub(crate) fn unscramble(key: u32) -> WordId {
    WordId(key.wrapping_mul(INVERSE_SPREAD) >> 1)
}

/// Numbers the words densely in scrambled order.
pub(crate) struct Ranking {
    pub rank_of: Vec<u32>,
    pub word_at: Vec<WordId>,
}

impl Ranking {
    pub fn new(words: usize) -> Self {
        let mut word_at: Vec<_> = (0..words as u32).map(WordId).collect();
        word_at.sort_unstable_by_key(|&word| scramble(word));
        let mut rank_of = vec![0; words];
        for (rank, word) in word_at.iter().enumerate() {
            rank_of[word.index()] = rank as u32;
        }
        Self { rank_of, word_at }
    }
}

/// A sequence of ranks in `W` machine words, which compares as the sequence does.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Key<const W: usize>([u64; W]);

impl<const W: usize> Key<W> {
    #[inline]
    fn top(&self) -> u128 {
        u128::from(self.0[0]) << 64 | u128::from(self.0[1])
    }
}

impl<const W: usize> Ord for Key<W> {
    /// One wide comparison has no branch to mispredict, unlike a comparison of arrays.
    #[inline]
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.top().cmp(&other.top()).then_with(|| self.0[2..].cmp(&other.0[2..]))
    }
}

impl<const W: usize> PartialOrd for Key<W> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// Where each position of a sequence lies in a [`Key`].
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    mask: u64,
    places: [(u8, u8); crate::MAX_ORDER],
    /// The machine words that a key needs: 2, or the 5 that hold any model.
    pub width: usize,
}

impl Layout {
    pub fn new(words: usize, length: usize) -> Self {
        let bits = (usize::BITS - (words - 1).leading_zeros()) as usize;
        let per_limb = 64 / bits;
        let places = std::array::from_fn(|at| {
            ((at / per_limb) as u8, (64 - bits * (at % per_limb + 1)) as u8)
        });
        let width = if length.div_ceil(per_limb) <= 2 { 2 } else { 5 };
        Self { mask: (1 << bits) - 1, places, width }
    }

    #[inline]
    pub fn pack<const W: usize>(&self, ranks: impl Iterator<Item = u32>) -> Key<W> {
        let mut limbs = [0; W];
        for (rank, &(limb, shift)) in ranks.zip(&self.places) {
            limbs[limb as usize] |= u64::from(rank) << shift;
        }
        Key(limbs)
    }

    #[inline]
    pub fn get<const W: usize>(&self, key: &Key<W>, position: usize) -> u32 {
        let (limb, shift) = self.places[position];
        (key.0[limb as usize] >> shift & self.mask) as u32
    }

    /// The key with zero at `position`.
    #[inline]
    pub fn without<const W: usize>(&self, mut key: Key<W>, position: usize) -> Key<W> {
        let (limb, shift) = self.places[position];
        key.0[limb as usize] &= !(self.mask << shift);
        key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scrambling_is_reversible() {
        for word in [0, 1, 2, 77_777, u32::MAX >> 1].map(WordId) {
            assert_eq!(unscramble(scramble(word)), word);
        }
    }

    #[test]
    fn the_widest_keys_hold_and_order_the_largest_ranks() {
        let layout = Layout::new(1 << 31, crate::MAX_ORDER);
        let key = |last: u32| layout.pack::<5>((1..10).map(|at| (1 << 31) - at).chain([last]));
        assert_eq!(
            (layout.width, layout.get(&key(7), 0), layout.get(&key(7), 9)),
            (5, (1 << 31) - 1, 7)
        );
        assert!(key(7) < key(8));
        assert!(layout.without(key(7), 9) == key(0));
    }
}
