//! What an instruction set provides, and the loops round its innermost step.
//!
//! A factor is stored as panels of 16 vectors, and a panel as blocks of up to 128 values of each.
//! A block is a line of scales, a line of the sums to start from, and then its values. Each line
//! has one 32-bit word for each vector, and a word holds 1, 2 or 4 consecutive values.

use std::mem::MaybeUninit;
use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::Precision;

pub(super) const PANEL: usize = 16;
pub(super) const BLOCK: usize = 128;
pub(super) const HEADER: usize = 2;
/// The widest tile, in panels.
pub(super) const TILE_PANELS: usize = 3;
/// The part of the left factor that stays in the second-level cache while the right one passes.
const CACHED_BYTES: usize = 400 << 10;
/// The left factor is prefetched from there so far ahead, since a miss stalls every broadcast.
const LINES_AHEAD: usize = 12;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line(pub [u32; PANEL]);

/// One block of one panel, before it is rounded.
#[repr(C, align(64))]
pub(super) struct Block(pub [[f32; PANEL]; BLOCK]);

/// A value of this type exists only on a processor that has the instructions.
pub(super) trait InstructionSet: Sync {
    fn name(&self) -> &'static str;

    /// The type that holds the values of a precision: its own, or a wider one.
    fn storage(&self, precision: Precision) -> Precision;

    /// Whether the right factor's int8 values must be unsigned, and so have 128 added.
    fn is_unsigned(&self) -> bool {
        false
    }

    /// Whether products of int8 values are added up in 16 bits, which their rounding must allow.
    fn has_acc16(&self) -> bool {
        false
    }

    /// A block's lines of values are padded with zeros to a multiple of this.
    fn line_multiple(&self, _storage: Precision) -> usize {
        1
    }

    /// Reorders the values of a left factor's block, if the instructions need another layout.
    fn arrange_left(&self, _storage: Precision, _values: &mut [Line]) {}

    /// `storage` is one of those that [`InstructionSet::storage`] gives.
    fn multiply(&self, storage: Precision, product: Product<'_>);

    /// Makes the rows the columns of a block. They are equally long, and a multiple of 8.
    fn transpose(&self, rows: [&[f32]; PANEL], block: &mut Block) {
        for (lane, row) in rows.into_iter().enumerate() {
            block.0.iter_mut().zip(row).for_each(|(line, &value)| line[lane] = value);
        }
    }
}

/// Two factors whose panels have the same number of lines. Both are padded so that no tile reaches past them.
pub(super) struct Term<'a> {
    pub left: &'a [Line],
    pub right: &'a [Line],
    pub panel_lines: usize,
}

/// Where the rows of a product go.
pub(super) enum Destination<'a> {
    AddedTo(&'a mut [f32]),
    /// Every value is written, with its column's bias. That saves a pass over the memory.
    Biased(&'a mut [MaybeUninit<f32>], &'a [f32]),
}

/// `Σ left · rightᵀ`
pub(super) struct Product<'a> {
    pub output: Destination<'a>,
    pub rows: usize,
    pub columns: usize,
    pub terms: &'a [Term<'a>],
    pub block_lines: usize,
}

/// One block of some rows of the left factor, and of a tile's panels of the right one.
#[derive(Clone, Copy)]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), expect(dead_code))]
pub(super) struct Blocks<'a> {
    /// Starts at the first of those rows.
    left: &'a [u32],
    pub right: [&'a [Line]; TILE_PANELS],
    panel_lines: usize,
    /// Whether these complete their tile of the sums.
    pub is_last: bool,
}

impl<'a> Blocks<'a> {
    /// The left factor's block, for a tile of 16 rows.
    #[inline(always)]
    #[cfg(target_arch = "x86_64")]
    pub fn left_panel(self) -> &'a [Line] {
        &cast_slice(self.left)[..self.right[0].len()]
    }

    /// The left factor's block in two panels, for a tile of 32 rows.
    #[inline(always)]
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    pub fn left_panels(self) -> [&'a [Line]; 2] {
        let (lines, length) = (cast_slice(self.left), self.right[0].len());
        [&lines[..length], &lines[self.panel_lines..][..length]]
    }

    /// Adds their product to a tile of `ROWS` by `VECTORS` registers. `dot` adds the products of
    /// the left and the right word of each lane to its sum. `add_scaled` adds to some floats the
    /// sums of a block, times its left and its right scales.
    #[inline(always)]
    pub fn add_to<V: Pod, const ROWS: usize, const VECTORS: usize>(
        self,
        tile: &mut [[V; VECTORS]; ROWS],
        splat: impl Fn(u32) -> V,
        dot: impl Fn(V, V, V) -> V,
        add_scaled: impl Fn(V, V, V, V) -> V,
    ) {
        let (length, per_line) = (self.right[0].len(), size_of::<Line>() / size_of::<V>());
        let left = &self.left.as_chunks::<PANEL>().0[..length];
        let panels = [self.right[0], &self.right[1][..length], &self.right[2][..length]];
        let right =
            |line: usize, at: usize| cast_slice(&panels[at / per_line][line].0)[at % per_line];
        let mut sums = [[V::zeroed(); VECTORS]; ROWS];
        for row in 0..ROWS {
            sums[row] = [splat(left[1][row]); VECTORS];
        }
        for line in HEADER..length {
            prefetch_line::<true>(left.as_ptr().wrapping_add(line + LINES_AHEAD).cast());
            for row in 0..ROWS {
                for (at, sum) in sums[row].iter_mut().enumerate() {
                    *sum = dot(*sum, splat(left[line][row]), right(line, at));
                }
            }
        }
        for row in 0..ROWS {
            for (at, total) in tile[row].iter_mut().enumerate() {
                *total = add_scaled(*total, sums[row][at], splat(left[0][row]), right(0, at));
            }
        }
    }
}

impl<'a> Product<'a> {
    /// Goes through the tiles of the sums. `add_blocks` is not to be inlined: the compiler would
    /// keep the tile in the registers that the innermost loop needs.
    #[inline(always)]
    pub fn run<V: Pod, const ROWS: usize, const VECTORS: usize>(
        self,
        mut add_blocks: impl FnMut(&mut [[V; VECTORS]; ROWS], Blocks<'a>),
    ) {
        let Self { mut output, rows, columns, terms, block_lines } = self;
        let width = VECTORS * size_of::<V>() / size_of::<f32>();
        let panel_bytes: usize =
            terms.iter().map(|term| term.panel_lines * size_of::<Line>()).sum();
        let parts = rows.div_ceil((CACHED_BYTES / panel_bytes).max(12) * PANEL).max(1);
        let part_rows = rows.div_ceil(parts).max(1).next_multiple_of(PANEL.max(ROWS));
        for first in (0..rows).step_by(part_rows) {
            for column in (0..columns).step_by(width) {
                for (index, row) in (first..rows.min(first + part_rows)).step_by(ROWS).enumerate() {
                    let mut tile = [[V::zeroed(); VECTORS]; ROWS];
                    for start in (row..row + ROWS).map(|row| row * columns + column) {
                        output.prefetch(start..start + width + PANEL - 1);
                    }
                    for (term, &Term { left, right, panel_lines }) in terms.iter().enumerate() {
                        let left = &cast_slice(&left[row / PANEL * panel_lines..])[row % PANEL..];
                        let right = &right[column / PANEL * panel_lines..];
                        // The next columns come from memory bit by bit, while these are in use.
                        let next = width / PANEL * panel_lines;
                        let share = block_lines * ROWS.max(8) / 64;
                        let mut ahead = next + index * panel_lines.div_ceil(block_lines) * share;
                        for start in (0..panel_lines).step_by(block_lines) {
                            prefetch(right, ahead..(ahead + share).min(2 * next));
                            ahead += share;
                            let lines = start..panel_lines.min(start + block_lines);
                            let is_last = (term + 1, lines.end) == (terms.len(), panel_lines);
                            let right = std::array::from_fn(|panel| {
                                &right[panel.min(width / PANEL - 1) * panel_lines..][lines.clone()]
                            });
                            let left = &left[start * PANEL..];
                            add_blocks(&mut tile, Blocks { left, right, panel_lines, is_last });
                        }
                    }
                    for (row, tile) in (row..rows).zip(&tile) {
                        let start = row * columns + column;
                        match column + width <= columns {
                            true => output.put(start, column, *tile, width),
                            false => output.put(start, column, *tile, columns - column),
                        }
                    }
                }
            }
        }
    }
}

impl Destination<'_> {
    #[inline(always)]
    fn prefetch(&self, range: Range<usize>) {
        match self {
            Self::AddedTo(sums) => prefetch(sums, range),
            Self::Biased(out, _) => prefetch(out, range),
        }
    }

    /// Puts the first `count` values of a tile's row. They are summed in that copy, since the
    /// compiler vectorises no loop whose input and output might overlap.
    #[inline(always)]
    fn put<R: Pod>(&mut self, start: usize, column: usize, mut row: R, count: usize) {
        let values = &mut cast_slice_mut(std::slice::from_mut(&mut row))[..count];
        match self {
            Self::AddedTo(sums) => {
                super::add_scaled(values, &sums[start..][..count], 1.0);
                sums[start..][..count].copy_from_slice(values);
            }
            Self::Biased(out, bias) => {
                super::add_scaled(values, &bias[column..][..count], 1.0);
                for (out, &mut value) in out[start..][..count].iter_mut().zip(values) {
                    out.write(value);
                }
            }
        }
    }
}

/// Into the second-level cache.
#[inline(always)]
pub(super) fn prefetch<T>(values: &[T], range: Range<usize>) {
    for at in range.step_by(size_of::<Line>() / size_of::<T>()) {
        prefetch_line::<false>(values.as_ptr().wrapping_add(at).cast());
    }
}

#[inline(always)]
#[allow(unsafe_code)]
fn prefetch_line<const FIRST_LEVEL: bool>(_address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never problems, whatever the address, and SSE is part of x86-64.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        match FIRST_LEVEL {
            true => _mm_prefetch::<_MM_HINT_T0>(_address),
            false => _mm_prefetch::<_MM_HINT_T1>(_address),
        }
    }
}

/// Defines a function that computes a [`Product`] with some of the processor's features, in tiles
/// of a type, from the three closures of [`Blocks::add_to`].
macro_rules! kernel {
    ($name:ident, $features:literal, $tile:ty, $($step:expr),+ $(,)?) => {
        #[target_feature(enable = $features)]
        fn $name(product: $crate::simd::kernel::Product<'_>) {
            #[inline(never)]
            #[target_feature(enable = $features)]
            fn add_blocks(tile: &mut $tile, blocks: $crate::simd::kernel::Blocks<'_>) {
                blocks.add_to(tile, $($step),+);
            }
            product.run(|tile, blocks| add_blocks(tile, blocks));
        }
    };
}

pub(super) use kernel;
