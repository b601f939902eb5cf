//! What an instruction set provides, and the loops round its innermost step.
//!
//! A factor is stored as panels of 16 vectors, and a panel as blocks of up to 128 values of each.
//! A block is a line of scales, a line of the sums to start from, and then its values. Each line
//! has one 32-bit word for each vector, and a word holds 1, 2 or 4 consecutive values.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};

use super::Precision;

pub(super) const PANEL: usize = 16;
pub(super) const BLOCK: usize = 128;
pub(super) const HEADER: usize = 2;
/// So much of the left factor stays in the second-level cache while the right one passes.
const CACHED_BYTES: usize = 400 << 10;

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

    /// `storage` is one of those that [`InstructionSet::storage`] gives.
    fn multiply(&self, storage: Precision, product: Product<'_>);

    /// Makes the rows the columns of a block. They are equally long, and a multiple of 8.
    fn transpose(&self, rows: [&[f32]; PANEL], block: &mut Block) {
        for (lane, row) in rows.into_iter().enumerate() {
            block.0.iter_mut().zip(row).for_each(|(line, &value)| line[lane] = value);
        }
    }
}

/// Two factors whose panels have so many lines. The right one has an even number of panels, and
/// the left one a line to spare.
pub(super) struct Term<'a> {
    pub left: &'a [Line],
    pub right: &'a [Line],
    pub panel_lines: usize,
}

/// `sums += Σ left · rightᵀ`
pub(super) struct Product<'a> {
    pub sums: &'a mut [f32],
    pub columns: usize,
    pub terms: &'a [Term<'a>],
    pub block_lines: usize,
}

/// One block of some rows of the left factor, and of one or two panels of the right one.
#[derive(Clone, Copy)]
pub(super) struct Blocks<'a> {
    /// Starts at the first of those rows.
    left: &'a [u32],
    right: [&'a [Line]; 2],
}

impl Blocks<'_> {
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
        let panels = [self.right[0], &self.right[1][..length]];
        let right =
            |line: usize, at: usize| cast_slice(&panels[at / per_line][line].0)[at % per_line];
        let mut sums = [[V::zeroed(); VECTORS]; ROWS];
        for row in 0..ROWS {
            sums[row] = [splat(left[1][row]); VECTORS];
        }
        for (line, left) in left.iter().enumerate().skip(HEADER) {
            for row in 0..ROWS {
                for (at, sum) in sums[row].iter_mut().enumerate() {
                    *sum = dot(*sum, splat(left[row]), right(line, at));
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

impl Product<'_> {
    /// Goes through the tiles of the sums. `add_blocks` is not to be inlined: the compiler would
    /// keep the tile in the registers that the innermost loop needs.
    #[inline(always)]
    pub fn run<V: Pod, const ROWS: usize, const VECTORS: usize>(
        self,
        add_blocks: impl Fn(&mut [[V; VECTORS]; ROWS], Blocks<'_>),
    ) {
        let Self { sums, columns, terms, block_lines } = self;
        let (rows, width) = (sums.len() / columns, VECTORS * size_of::<V>() / size_of::<f32>());
        let panel_bytes: usize =
            terms.iter().map(|term| term.panel_lines * size_of::<Line>()).sum();
        let parts = rows.div_ceil((CACHED_BYTES / panel_bytes).max(12) * PANEL).max(1);
        let part_rows = rows.div_ceil(parts).next_multiple_of(PANEL).max(PANEL);
        for (part, sums) in sums.chunks_mut(part_rows * columns).enumerate() {
            for column in (0..columns).step_by(width) {
                for (index, sums) in sums.chunks_mut(ROWS * columns).enumerate() {
                    let (row, mut tile) =
                        (part * part_rows + index * ROWS, [[V::zeroed(); VECTORS]; ROWS]);
                    for start in (0..ROWS).map(|row| row * columns + column) {
                        prefetch(sums, start..start + width + PANEL - 1);
                    }
                    for &Term { left, right, panel_lines } in terms {
                        let left = &cast_slice(&left[row / PANEL * panel_lines..])[row % PANEL..];
                        let right = &right[column / PANEL * panel_lines..];
                        // The next columns come from memory bit by bit, while these are in use.
                        let (next, share) = (width / PANEL * panel_lines, block_lines / 8);
                        let mut ahead = next + index * panel_lines.div_ceil(block_lines) * share;
                        for start in (0..panel_lines).step_by(block_lines) {
                            prefetch(right, ahead..(ahead + share).min(2 * next));
                            ahead += share;
                            let lines = start..panel_lines.min(start + block_lines);
                            let right =
                                [&right[lines.clone()], &right[next - panel_lines..][lines]];
                            add_blocks(&mut tile, Blocks { left: &left[start * PANEL..], right });
                        }
                    }
                    for (sums, tile) in sums.chunks_exact_mut(columns).zip(&tile) {
                        let tile: &[f32] = cast_slice(tile);
                        match sums.get_mut(column..column + width) {
                            Some(whole) => super::add_scaled(whole, tile, 1.0),
                            None => super::add_scaled(&mut sums[column..], tile, 1.0),
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn prefetch<T>(values: &[T], range: Range<usize>) {
    for at in range.step_by(size_of::<Line>() / size_of::<T>()) {
        let _address = values.as_ptr().wrapping_add(at);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch never faults, whatever the address, and SSE is part of x86-64.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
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
