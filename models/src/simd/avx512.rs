//! AVX-512, with VNNI and bf16 where the processor has them.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::kernel::{Block, InstructionSet, PANEL, Product, kernel};
use super::{Precision, avx2};

pub(super) struct Avx512 {
    has_vnni: bool,
    has_bf16: bool,
}

impl Avx512 {
    pub fn detect(has_vnni: bool, has_bf16: bool) -> Option<Self> {
        (is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && (!has_vnni || is_x86_feature_detected!("avx512vnni"))
            && (!has_bf16 || is_x86_feature_detected!("avx512bf16")))
        .then_some(Self { has_vnni, has_bf16 })
    }
}

impl InstructionSet for Avx512 {
    fn name(&self) -> &'static str {
        match (self.has_vnni, self.has_bf16) {
            (_, true) => "AVX-512 with VNNI and bf16",
            (true, _) => "AVX-512 with VNNI",
            _ => "AVX-512",
        }
    }

    fn storage(&self, precision: Precision) -> Precision {
        match precision {
            Precision::Bf16 if !self.has_bf16 => Precision::F32,
            _ => precision,
        }
    }

    fn is_unsigned(&self) -> bool {
        true
    }

    fn multiply(&self, storage: Precision, product: Product<'_>) {
        // SAFETY: `detect` has found the features of each function that is called.
        unsafe {
            match storage {
                Precision::Int8 if self.has_vnni => int8_vnni(product),
                Precision::Int8 => int8(product),
                Precision::Int16 if self.has_vnni => int16_vnni(product),
                Precision::Int16 => int16(product),
                Precision::Bf16 if self.has_bf16 => bf16(product),
                _ => floats(product),
            }
        }
    }

    fn transpose(&self, rows: [&[f32]; PANEL], block: &mut Block) {
        // SAFETY: `detect` has found AVX-512, which includes AVX2.
        unsafe {
            match rows[0].len().is_multiple_of(PANEL) {
                true => transpose(rows, block),
                false => avx2::transpose(rows, block),
            }
        }
    }
}

/// Four perfect shuffles of 16 × 16 words transpose them.
#[inline]
#[target_feature(enable = "avx512f")]
pub(super) fn transposed(mut lines: [__m512i; PANEL]) -> [__m512i; PANEL] {
    let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let halves = [low, _mm512_add_epi32(low, _mm512_set1_epi32(8))];
    for _ in 0..4 {
        let old = lines;
        for (at, line) in lines.iter_mut().enumerate() {
            *line = _mm512_permutex2var_epi32(old[at / 2], halves[at % 2], old[at / 2 + 8]);
        }
    }
    lines
}

#[target_feature(enable = "avx512f")]
fn transpose(rows: [&[f32]; PANEL], block: &mut Block) {
    let squares = block.0[..rows[0].len()].as_chunks_mut::<PANEL>().0;
    for (at, square) in squares.iter_mut().enumerate() {
        let mut lines = [_mm512_setzero_si512(); PANEL];
        for (line, row) in lines.iter_mut().zip(rows) {
            *line = cast(row.as_chunks::<PANEL>().0[at]);
        }
        *square = cast(transposed(lines));
    }
}

kernel!(
    floats,
    "avx512f",
    [[__m512; 3]; 8],
    |word| _mm512_set1_ps(f32::from_bits(word)),
    |sums, left, right| _mm512_fmadd_ps(left, right, sums),
    |totals, sums, _, _| _mm512_add_ps(sums, totals),
);

kernel!(
    bf16,
    "avx512f,avx512bf16",
    [[__m512; 3]; 8],
    |word| _mm512_set1_ps(f32::from_bits(word)),
    |sums, left, right| _mm512_dpbf16_ps(sums, cast(left), cast(right)),
    |totals, sums, _, _| _mm512_add_ps(sums, totals),
);

#[inline]
#[target_feature(enable = "avx512f")]
pub(super) fn add_integers(
    totals: __m512i,
    sums: __m512i,
    left: __m512i,
    right: __m512i,
) -> __m512i {
    let scales = _mm512_mul_ps(cast(left), cast(right));
    cast(_mm512_fmadd_ps(_mm512_cvtepi32_ps(sums), scales, cast(totals)))
}

kernel!(
    int16,
    "avx512f,avx512bw",
    [[__m512i; 3]; 8],
    |word| _mm512_set1_epi32(word as i32),
    |sums, left, right| _mm512_add_epi32(sums, _mm512_madd_epi16(left, right)),
    |totals, sums, left, right| add_integers(totals, sums, left, right),
);

kernel!(
    int16_vnni,
    "avx512f,avx512vnni",
    [[__m512i; 3]; 8],
    |word| _mm512_set1_epi32(word as i32),
    |sums, left, right| _mm512_dpwssd_epi32(sums, left, right),
    |totals, sums, left, right| add_integers(totals, sums, left, right),
);

kernel!(
    int8,
    "avx512f,avx512bw",
    [[__m512i; 3]; 8],
    |word| _mm512_set1_epi32(word as i32),
    |sums, left, right| {
        let pairs = _mm512_maddubs_epi16(right, left);
        _mm512_add_epi32(sums, _mm512_madd_epi16(pairs, _mm512_set1_epi16(1)))
    },
    |totals, sums, left, right| add_integers(totals, sums, left, right),
);

kernel!(
    int8_vnni,
    "avx512f,avx512vnni",
    [[__m512i; 3]; 8],
    |word| _mm512_set1_epi32(word as i32),
    |sums, left, right| _mm512_dpbusd_epi32(sums, right, left),
    |totals, sums, left, right| add_integers(totals, sums, left, right),
);
