//! AVX2 with FMA, and AVX-VNNI where the processor has it.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::Precision;
use super::acc16::{self, add_integers};
use super::kernel::{Block, InstructionSet, PANEL, Product, kernel};

pub(super) struct Avx2 {
    has_vnni: bool,
}

impl Avx2 {
    pub fn detect(has_vnni: bool) -> Option<Self> {
        (is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && (!has_vnni || is_x86_feature_detected!("avxvnni")))
        .then_some(Self { has_vnni })
    }
}

impl InstructionSet for Avx2 {
    fn name(&self) -> &'static str {
        if self.has_vnni { "AVX2 with VNNI" } else { "AVX2" }
    }

    fn storage(&self, precision: Precision) -> Precision {
        if precision == Precision::Bf16 { Precision::F32 } else { precision }
    }

    fn is_unsigned(&self) -> bool {
        true
    }

    fn has_acc16(&self) -> bool {
        !self.has_vnni
    }

    fn multiply(&self, storage: Precision, product: Product<'_>) {
        // SAFETY: `detect` has found the features of each function that is called.
        unsafe {
            match storage {
                Precision::Int8 if self.has_vnni => int8_vnni(product),
                Precision::Int8 => acc16::int8(product),
                Precision::Int16 => int16(product),
                _ => floats(product),
            }
        }
    }

    fn transpose(&self, rows: [&[f32]; PANEL], block: &mut Block) {
        // SAFETY: `detect` has found AVX2.
        unsafe { transpose(rows, block) }
    }
}

kernel!(
    floats,
    "avx2,fma",
    [[__m256; 2]; 4],
    |word| _mm256_set1_ps(f32::from_bits(word)),
    |sums, left, right| _mm256_fmadd_ps(left, right, sums),
    |totals, sums, left, right| _mm256_fmadd_ps(sums, _mm256_mul_ps(left, right), totals),
);

kernel!(
    int16,
    "avx2,fma",
    [[__m256i; 2]; 4],
    |word| _mm256_set1_epi32(word as i32),
    |sums, left, right| _mm256_add_epi32(sums, _mm256_madd_epi16(left, right)),
    |totals, sums, left, right| add_integers(totals, sums, left, right),
);

kernel!(
    int8_vnni,
    "avx2,fma,avxvnni",
    [[__m256i; 2]; 4],
    |word| _mm256_set1_epi32(word as i32),
    |sums, left, right| _mm256_dpbusd_avx_epi32(sums, right, left),
    |totals, sums, left, right| add_integers(totals, sums, left, right),
);

/// Four values of eight rows at a time: 128-bit halves are paired as they are loaded, and then
/// two rounds of shuffles turn each 4 by 4 square.
#[target_feature(enable = "avx2")]
pub(super) fn transpose(rows: [&[f32]; PANEL], block: &mut Block) {
    let quads = rows[0].len() / 4;
    let rows = rows.map(|row| &row.as_chunks::<4>().0[..quads]);
    for (quad, lines) in block.0.as_chunks_mut::<4>().0[..quads].iter_mut().enumerate() {
        for half in 0..2 {
            let pair = |row: usize| {
                let at = 8 * half + row;
                _mm256_set_m128(cast(rows[at + 4][quad]), cast(rows[at][quad]))
            };
            let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
            let (first, second) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let (third, fourth) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            let columns = [
                _mm256_shuffle_ps::<0x44>(first, second),
                _mm256_shuffle_ps::<0xee>(first, second),
                _mm256_shuffle_ps::<0x44>(third, fourth),
                _mm256_shuffle_ps::<0xee>(third, fourth),
            ];
            for (line, column) in lines.iter_mut().zip(columns) {
                line.as_chunks_mut::<8>().0[half] = cast(column);
            }
        }
    }
}
