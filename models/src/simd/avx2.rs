//! A dense layer's product in 16-bit integers, of which AVX2 multiplies twice as many as floats.
//!
//! Each block of 128 inputs, and of each output's weights, is scaled to the greatest length at
//! which no sum of products can overflow (Cauchy-Schwarz). That keeps about 13 bits of each value,
//! and lets an outlier cost precision only in its own block.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable, cast};

use super::{Matrix, math};

const BLOCK: usize = 128;
/// A tile of the result stays in registers: so many rows of so many columns.
const ROWS: usize = 5;
const COLUMNS: usize = 16;
/// So many blocks of a tile's weights fit the first-level cache.
const BLOCKS_IN_CACHE: usize = 6;
/// Just under √2³¹, with room for rounding.
const LONGEST: f32 = 46_300.0;

/// One block of `N` vectors, interleaved two values at a time.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
struct Block<const N: usize> {
    pairs: [[Pair; N]; BLOCK / 2],
    scales: [f32; N],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
struct Pair([i16; 2]);

/// The rows of a matrix in groups of `N`, each group as its blocks in order.
fn quantise<const N: usize>(matrix: &Matrix) -> Vec<Block<N>> {
    let per_row = matrix.columns.div_ceil(BLOCK);
    let mut blocks = bytemuck::zeroed_vec::<Block<N>>(matrix.rows().div_ceil(N) * per_row);
    math::vectorised(
        #[inline(always)]
        || {
            for (row, values) in matrix.values.chunks_exact(matrix.columns).enumerate() {
                for (block, values) in
                    blocks[row / N * per_row..].iter_mut().zip(values.chunks(BLOCK))
                {
                    let length = math::sum_by(values, |value| value * value).sqrt();
                    let largest =
                        values.iter().fold(0, |bits, value| value.abs().to_bits().max(bits));
                    let step =
                        (length / LONGEST).max(f32::from_bits(largest) / 32_766.0).max(1e-30);
                    let mut rounded = [0i16; BLOCK];
                    for (rounded, value) in rounded.iter_mut().zip(values) {
                        *rounded = (value * step.recip() + math::ROUND).to_bits() as i16;
                    }
                    for (pairs, pair) in block.pairs.iter_mut().zip(rounded.as_chunks().0) {
                        pairs[row % N] = Pair(*pair);
                    }
                    block.scales[row % N] = step;
                }
            }
        },
    );
    blocks
}

/// A layer's weights, ready for [`Packed::add_product`].
pub(crate) struct Packed(Vec<Block<COLUMNS>>);

impl Packed {
    /// Packs one row of weights for each output. `None` if the processor lacks AVX2.
    pub fn new(weights: &Matrix) -> Option<Self> {
        pulp::x86::V3::is_available().then(|| Self(quantise(weights)))
    }

    /// `sums += inputs · weightsᵀ`
    #[allow(unsafe_code)]
    pub fn add_product(&self, sums: &mut Matrix, inputs: &Matrix) {
        // SAFETY: weights are packed only where the processor has AVX2 and FMA.
        unsafe { multiply(sums, &quantise(inputs), &self.0, inputs.columns.div_ceil(BLOCK)) }
    }
}

#[target_feature(enable = "avx2,fma")]
fn multiply(sums: &mut Matrix, inputs: &[Block<ROWS>], weights: &[Block<COLUMNS>], per_row: usize) {
    for start in (0..per_row).step_by(BLOCKS_IN_CACHE) {
        let part = start..per_row.min(start + BLOCKS_IN_CACHE);
        for (panel, weights) in weights.chunks_exact(per_row).enumerate() {
            // The next panel comes from memory while this one is used. A prefetch cannot fault.
            let mut ahead = weights.as_ptr().wrapping_add(per_row + start).cast::<i8>();
            let tiles = sums.values.chunks_mut(ROWS * sums.columns);
            for (sums_of_tile, inputs) in tiles.zip(inputs.chunks_exact(per_row)) {
                let mut tile = [[_mm256_setzero_ps(); 2]; ROWS];
                for (inputs, weights) in inputs[part.clone()].iter().zip(&weights[part.clone()]) {
                    for _ in 0..4 {
                        _mm_prefetch::<_MM_HINT_T1>(ahead);
                        ahead = ahead.wrapping_add(64);
                    }
                    add_block(&mut tile, inputs, weights);
                }
                for (sums, row) in sums_of_tile.chunks_exact_mut(sums.columns).zip(tile) {
                    let row: [f32; COLUMNS] = cast(row);
                    math::add_scaled(&mut sums[panel * COLUMNS..], &row, 1.0);
                }
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn add_block(tile: &mut [[__m256; 2]; ROWS], inputs: &Block<ROWS>, weights: &Block<COLUMNS>) {
    let mut exact = [[_mm256_setzero_si256(); 2]; ROWS];
    for (inputs, weights) in inputs.pairs.iter().zip(&weights.pairs) {
        let weights: [__m256i; 2] = cast(*weights);
        for row in 0..ROWS {
            let input = _mm256_set1_epi32(cast(inputs[row]));
            for half in 0..2 {
                let products = _mm256_madd_epi16(input, weights[half]);
                exact[row][half] = _mm256_add_epi32(exact[row][half], products);
            }
        }
    }
    let scales: [__m256; 2] = cast(weights.scales);
    for row in 0..ROWS {
        for half in 0..2 {
            let scale = _mm256_mul_ps(scales[half], _mm256_set1_ps(inputs.scales[row]));
            let sum = _mm256_cvtepi32_ps(exact[row][half]);
            tile[row][half] = _mm256_fmadd_ps(sum, scale, tile[row][half]);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_product_is_that_of_floats_at_any_size_and_never_overflows() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for (rows, depth, columns) in [(1, 1, 1), (5, 128, 16), (7, 131, 19), (11, 900, 33)] {
            // Parallel vectors reach the bound, and so does a single spike.
            for shape in [|_| 1.0, |x| x, |x: f32| x.powi(99), |_| 0.0] as [fn(f32) -> f32; 4] {
                let [inputs, weights] = [rows, columns].map(|count| Matrix {
                    columns: depth,
                    values: (0..count * depth)
                        .map(|_| shape(rng.random_range(-1.0..1.0)))
                        .collect(),
                });
                let Some(packed) = Packed::new(&weights) else { return };
                let mut sums = Matrix::zeros(rows, columns);
                packed.add_product(&mut sums, &inputs);
                let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
                for (at, found) in sums.values.iter().enumerate() {
                    let (a, b) = (inputs.row(at / columns), weights.row(at % columns));
                    let bound = 3e-4 * (dot(a, a) * dot(b, b)).sqrt() + 1e-20;
                    assert!((found - dot(a, b)).abs() <= bound, "{found} at depth {depth}");
                }
            }
        }
    }
}
