//! All that one step sends to its device, as one array.

use crate::simd;

/// The id of no row: its embedding is zero, and it has no gradient.
pub(crate) const PADDING: u32 = u32::MAX;

/// Where some values lie in a [`Batch`].
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Slot {
    pub start: usize,
    pub length: usize,
}

/// A matrix in a [`Batch`].
#[derive(Clone, Copy)]
pub(crate) struct Floats {
    pub values: Slot,
    pub columns: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pooling {
    /// The sum of a bag's rows, times a scale.
    Sum(f32),
    Mean,
}

/// Groups of a table's rows in a [`Batch`], as for PyTorch's `EmbeddingBag`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bags {
    pub ids: Slot,
    /// Each bag's end among the ids; `None` if each id is a bag.
    pub ends: Option<Slot>,
    pub pooling: Pooling,
    /// For a GPU's backward pass: the bags that hold each different id, one id after another, and
    /// where each id's end. `rows` has those ids, unless each bag's one id tells them.
    pub holders: Slot,
    pub holder_ends: Slot,
    pub rows: Slot,
}

impl Bags {
    pub fn count(&self) -> usize {
        self.ends.unwrap_or(self.ids).length
    }
}

fn run_ends(lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = u32> {
    lengths.scan(0, |end, length| {
        *end += length as u32;
        Some(*end)
    })
}

pub(crate) struct Batch {
    pub words: Vec<u32>,
    /// A slot starts at a multiple of this number of words, so that a GPU can bind it.
    alignment: usize,
    lists_holders: bool,
}

impl Batch {
    pub(super) fn new(alignment: usize, lists_holders: bool) -> Self {
        Self { words: Vec::new(), alignment, lists_holders }
    }

    pub fn push(&mut self, words: impl IntoIterator<Item = u32>) -> Slot {
        let start = self.words.len();
        self.words.extend(words);
        let length = self.words.len() - start;
        self.words.resize(start + length.max(1).next_multiple_of(self.alignment), PADDING);
        Slot { start, length }
    }

    pub fn get(&self, slot: Slot) -> &[u32] {
        &self.words[slot.start..][..slot.length]
    }

    pub fn floats(&mut self, values: impl IntoIterator<Item = f32>, columns: usize) -> Floats {
        Floats { values: self.push(values.into_iter().map(f32::to_bits)), columns }
    }

    /// For sequences padded to `width`, 1 where they have an item and 0 elsewhere.
    pub fn mask(&mut self, lengths: impl IntoIterator<Item = usize>, width: usize) -> Floats {
        let row = |length| (0..width).map(move |at| f32::from(at < length));
        self.floats(lengths.into_iter().flat_map(row), width)
    }

    /// One bag for each id.
    pub fn ids(&mut self, ids: impl IntoIterator<Item = u32>) -> Bags {
        let ids = self.push(ids);
        self.with_holders(ids, None, Pooling::Sum(1.0))
    }

    pub fn bags(&mut self, bags: &[impl AsRef<[u32]>], pooling: Pooling) -> Bags {
        let ends = self.push(run_ends(bags.iter().map(|bag| bag.as_ref().len())));
        let ids = self.push(bags.iter().flat_map(|bag| bag.as_ref()).copied());
        self.with_holders(ids, Some(ends), pooling)
    }

    fn with_holders(&mut self, ids: Slot, ends: Option<Slot>, pooling: Pooling) -> Bags {
        let (holders, holder_ends, rows) = Default::default();
        let (mut bags, mut uses) =
            (Bags { ids, ends, pooling, holders, holder_ends, rows }, Vec::new());
        if self.lists_holders {
            self.for_each_row(bags, |bag, row, _| uses.push((row, bag as u32)));
            uses.sort_unstable();
            let by_row = || uses.chunk_by(|a, b| a.0 == b.0);
            bags.holders = self.push(uses.iter().map(|&(_, bag)| bag));
            bags.holder_ends = self.push(run_ends(by_row().map(<[_]>::len)));
            bags.rows =
                if ends.is_some() { self.push(by_row().map(|uses| uses[0].0)) } else { ids };
        }
        bags
    }

    /// Calls `visit` with each bag's index, each of its rows, and that row's scale. What is
    /// inlined into it is vectorised.
    pub fn for_each_row(&self, bags: Bags, mut visit: impl FnMut(usize, u32, f32)) {
        let (ids, mut start) = (self.get(bags.ids), 0);
        simd::vectorised(
            #[inline(always)]
            || {
                for bag in 0..bags.count() {
                    let end = bags.ends.map_or(bag + 1, |ends| self.get(ends)[bag] as usize);
                    let scale = match bags.pooling {
                        Pooling::Sum(scale) => scale,
                        Pooling::Mean => 1.0 / (end - start) as f32,
                    };
                    for &row in ids[start..end].iter().filter(|&&row| row != PADDING) {
                        visit(bag, row, scale);
                    }
                    start = end;
                }
            },
        );
    }
}
