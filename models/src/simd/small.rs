//! Products as small as an attention head's, in AVX-512. gemm would pack them, and use AVX2.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::{cast, cast_slice};

use super::View;
use super::avx512::transposed;

const LANES: usize = 16;
const ROWS: usize = 6;

/// The mask of the lanes that this number of values fills.
fn mask(values: usize) -> __mmask16 {
    ((1u32 << values.min(LANES)) - 1) as __mmask16
}

/// The same as `dispatch::set_product`, for factors of one depth.
#[target_feature(enable = "avx512f")]
pub(super) fn set_product(out: &mut [f32], stride: usize, left: View<'_>, right: View<'_>) {
    let (depth, columns) = right.size;
    if right.strides.1 != 1 {
        let lines = turned(right.transposed());
        let padded = View::new(cast_slice(&lines), columns.next_multiple_of(LANES));
        return set_product(out, stride, left, View { size: (depth, columns), ..padded });
    }
    let mut column = 0;
    while column < columns {
        let (out, right) = (&mut out[column..], right.columns(column, columns - column));
        column += match columns - column >= 4 * LANES {
            true => strip::<4>(out, stride, left, right),
            false => strip::<1>(out, stride, left, right),
        };
    }
}

/// The transpose of some rows, padded to whole registers.
#[target_feature(enable = "avx512f")]
fn turned(from: View<'_>) -> Vec<__m512i> {
    let ((rows, columns), per_row) = (from.size, from.size.0.div_ceil(LANES));
    let mut lines = vec![_mm512_setzero_si512(); columns.next_multiple_of(LANES) * per_row];
    for part in 0..per_row {
        for column in (0..columns).step_by(LANES) {
            let mut square = [_mm512_setzero_si512(); LANES];
            for (at, line) in square.iter_mut().enumerate() {
                let row = (part * LANES + at).min(rows - 1);
                let values = &from.values[row * from.strides.0 as usize..][column..columns];
                // SAFETY: the mask keeps the load within the slice.
                *line = cast(unsafe { _mm512_maskz_loadu_ps(mask(values.len()), values.as_ptr()) });
            }
            for (at, line) in transposed(square).into_iter().enumerate() {
                lines[(column + at) * per_row + part] = line;
            }
        }
    }
    lines
}

/// Writes the product's first columns, and returns how many. Only one register may be part full.
#[target_feature(enable = "avx512f")]
fn strip<const VECTORS: usize>(
    out: &mut [f32],
    stride: usize,
    left: View<'_>,
    right: View<'_>,
) -> usize {
    let ((rows, depth), width) = (left.size, right.size.1.min(VECTORS * LANES));
    let mask = if VECTORS == 1 { mask(width) } else { !0 };
    for first in (0..rows).step_by(ROWS) {
        let mut sums = [[_mm512_setzero_ps(); VECTORS]; ROWS];
        for step in 0..depth as isize {
            for (row, sums) in sums.iter_mut().enumerate() {
                let row = (first + row).min(rows - 1) as isize;
                for (at, sum) in sums.iter_mut().enumerate() {
                    // SAFETY: both places lie within their view's size, and so within its slice.
                    unsafe {
                        let a = left.values.as_ptr().offset(row * left.strides.0);
                        let a = _mm512_set1_ps(*a.offset(step * left.strides.1));
                        let b = right.values.as_ptr().offset(step * right.strides.0);
                        let b = _mm512_maskz_loadu_ps(mask, b.add(at * LANES));
                        *sum = _mm512_fmadd_ps(a, b, *sum);
                    }
                }
            }
        }
        for (row, sums) in (first..rows).zip(sums) {
            let out = out[row * stride..][..width].as_mut_ptr();
            for (at, sum) in sums.into_iter().enumerate() {
                // SAFETY: the mask keeps the store within the slice.
                unsafe { _mm512_mask_storeu_ps(out.add(at * LANES), mask, sum) }
            }
        }
    }
    width
}
