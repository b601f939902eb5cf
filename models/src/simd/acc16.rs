//! int8 on AVX2 without VNNI, with 16-bit accumulators (Khudia et al. 2021).
//!
//! To widen each two products to 32 bits takes as long as to multiply them. Here a lane adds up 16
//! products first. The factors are rounded so that no such sum overflows.

#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::{Zeroable, cast};

use super::kernel::{BLOCK, Blocks, HEADER, Line, PANEL, Product, TILE_PANELS};
use super::quantise::ACC16_LINES;

/// A line, in registers.
type Halves = [__m256i; 2];
type Tile = [[__m256i; 2 * TILE_PANELS]; PANEL];
/// The lines that are added up in 16 bits.
type Group = [Line; ACC16_LINES];

/// A block of the left factor.
struct Left<'a> {
    scales: &'a Line,
    groups: &'a [Group],
    /// What each group's accumulators start from, to undo the 128 that is added to the right
    /// factor. They may wrap round on the way.
    starts: [Line; BLOCK / 4 / ACC16_LINES],
}

#[target_feature(enable = "avx2,fma")]
pub(super) fn int8(product: Product<'_>) {
    product.run(|tile, blocks| add_blocks(tile, blocks));
}

#[inline(never)]
#[target_feature(enable = "avx2,fma")]
fn add_blocks(tile: &mut Tile, blocks: Blocks<'_>) {
    let left = Left::new(blocks.left_panel());
    for (panel, right) in blocks.right.into_iter().enumerate() {
        // The accumulators of six rows fill the registers.
        left.add_rows::<0, 6>(right, tile, panel);
        left.add_rows::<6, 5>(right, tile, panel);
        left.add_rows::<11, 5>(right, tile, panel);
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat(word: u32) -> __m256i {
    _mm256_set1_epi32(word as i32)
}

impl<'a> Left<'a> {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new(block: &'a [Line]) -> Self {
        let groups = block[HEADER..].as_chunks().0;
        let mut left = Self { scales: &block[0], groups, starts: Zeroable::zeroed() };
        for (start, group) in left.starts.iter_mut().zip(groups) {
            let mut sums = Halves::zeroed();
            for &line in group {
                for (sum, words) in sums.iter_mut().zip(cast::<_, Halves>(line)) {
                    *sum = _mm256_sub_epi16(*sum, _mm256_maddubs_epi16(splat(0x8080_8080), words));
                }
            }
            *start = cast(sums);
        }
        left
    }

    /// Adds the product of some rows with a block of the right factor to one panel of a tile.
    #[inline]
    #[target_feature(enable = "avx2,fma")]
    fn add_rows<const FIRST: usize, const ROWS: usize>(
        &self,
        right: &[Line],
        tile: &mut Tile,
        panel: usize,
    ) {
        let mut sums = [Halves::zeroed(); ROWS];
        let groups = self.groups.iter().zip(right[HEADER..].as_chunks().0);
        for ((left, right), start) in groups.zip(&self.starts) {
            let short = accumulate::<FIRST, ROWS>(start, left, right);
            for (sum, &short) in sums.as_flattened_mut().iter_mut().zip(short.as_flattened()) {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(short, _mm256_set1_epi16(1)));
            }
        }
        let scales: Halves = cast(right[0]);
        for (row, sums) in (FIRST..).zip(sums) {
            for (at, total) in tile[row][2 * panel..][..2].iter_mut().enumerate() {
                *total = add_integers(*total, sums[at], splat(self.scales.0[row]), scales[at]);
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn accumulate<const FIRST: usize, const ROWS: usize>(
    start: &Line,
    left: &Group,
    right: &Group,
) -> [Halves; ROWS] {
    let mut sums = [Halves::zeroed(); ROWS];
    for (row, sums) in (FIRST..).zip(&mut sums) {
        *sums = [splat(start.0[row]); 2];
    }
    for (left, &right) in left.iter().zip(right) {
        for (row, sums) in (FIRST..).zip(&mut sums) {
            for (sum, right) in sums.iter_mut().zip(cast::<_, Halves>(right)) {
                *sum = _mm256_add_epi16(*sum, _mm256_maddubs_epi16(right, splat(left.0[row])));
                // Keeps the compiler from reordering the additions, which spills registers.
                // SAFETY: there is no instruction.
                unsafe { asm!("/* {} */", inout(ymm_reg) * sum, options(nostack)) };
            }
        }
    }
    sums
}

/// Adds a block's 32-bit sums, times its left and its right scales, to some floats.
#[inline]
#[target_feature(enable = "avx2,fma")]
pub(super) fn add_integers(
    totals: __m256i,
    sums: __m256i,
    left: __m256i,
    right: __m256i,
) -> __m256i {
    let scales = _mm256_mul_ps(cast(left), cast(right));
    cast(_mm256_fmadd_ps(_mm256_cvtepi32_ps(sums), scales, cast(totals)))
}
