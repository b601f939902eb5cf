//! int8 on AVX2 without VNNI, with 16-bit accumulators (Khudia et al. 2021).
//!
//! To widen each two products to 32 bits takes as long as to multiply them. Here a lane adds up 16
//! products first. The factors are rounded so that no such sum overflows.

#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::{Zeroable, cast};

use super::avx2::add_integers;
use super::kernel::{BLOCK, Blocks, HEADER, Line, PANEL, Product, TILE_PANELS};
use super::quantise::ACC16_LINES;

/// The rows whose accumulators are in registers together.
const ROWS: usize = 4;

type Halves = [__m256i; 2];
/// The lines that are added up in 16 bits.
type Group = [Line; ACC16_LINES];

#[target_feature(enable = "avx2,fma")]
pub(super) fn int8(product: Product<'_>) {
    product.run(|tile, blocks| add_blocks(tile, blocks));
}

#[inline(never)]
#[target_feature(enable = "avx2,fma")]
fn add_blocks(tile: &mut [[__m256i; 2 * TILE_PANELS]; PANEL], blocks: Blocks<'_>) {
    let (header, left) = blocks.left_panel().split_at(HEADER);
    let left = left.as_chunks().0;
    let mut starts = [Line::zeroed(); BLOCK / 4 / ACC16_LINES];
    for (start, group) in starts.iter_mut().zip(left) {
        *start = without_offset(group);
    }
    for (panel, right) in blocks.right.into_iter().enumerate() {
        let (scales, right) = (cast::<_, Halves>(right[0]), right[HEADER..].as_chunks().0);
        for first in (0..PANEL).step_by(ROWS) {
            for (row, sums) in (first..).zip(sums(left, &starts, right, first)) {
                for (at, total) in tile[row][2 * panel..][..2].iter_mut().enumerate() {
                    *total = add_integers(*total, sums[at], splat(header[0].0[row]), scales[at]);
                }
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat(word: u32) -> __m256i {
    _mm256_set1_epi32(word as i32)
}

/// What each row's accumulators start from, to undo the 128 that is added to the right factor.
/// They may wrap round on the way.
#[inline]
#[target_feature(enable = "avx2")]
fn without_offset(left: &Group) -> Line {
    let mut sums = Halves::zeroed();
    for &line in left {
        for (sum, words) in sums.iter_mut().zip(cast::<_, Halves>(line)) {
            *sum = _mm256_sub_epi16(*sum, _mm256_maddubs_epi16(splat(0x8080_8080), words));
        }
    }
    cast(sums)
}

/// The product of a block's rows from `first` on with one panel, in 32 bits.
#[inline]
#[target_feature(enable = "avx2")]
fn sums(left: &[Group], starts: &[Line], right: &[Group], first: usize) -> [Halves; ROWS] {
    let mut sums = [Halves::zeroed(); ROWS];
    for ((left, start), right) in left.iter().zip(starts).zip(right) {
        let mut short = [Halves::zeroed(); ROWS];
        for (row, short) in (first..).zip(&mut short) {
            *short = [splat(start.0[row]); 2];
        }
        for (left, &right) in left.iter().zip(right) {
            for (row, short) in (first..).zip(&mut short) {
                for (sum, right) in short.iter_mut().zip(cast::<_, Halves>(right)) {
                    *sum = _mm256_add_epi16(*sum, _mm256_maddubs_epi16(right, splat(left.0[row])));
                    // Keeps the compiler from reordering the additions, which spills registers.
                    // SAFETY: there is no instruction.
                    unsafe { asm!("/* {} */", inout(ymm_reg) * sum, options(nostack)) };
                }
            }
        }
        for (sum, &short) in sums.as_flattened_mut().iter_mut().zip(short.as_flattened()) {
            *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(short, _mm256_set1_epi16(1)));
        }
    }
    sums
}
