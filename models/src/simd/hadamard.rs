//! The randomised Hadamard transform, which is orthogonal but for a factor of √32.
//!
//! Applied to both factors, it leaves their product as it is. It spreads the outliers of a
//! transformer's states and gradients, which would leave few of 8 bits to the other values
//! (Ashkboos et al. 2024).

use pulp::{Arch, Simd, WithSimd};

use super::kernel::PANEL;

/// The length of the transform, to a multiple of which vectors are padded.
pub(super) const HADAMARD: usize = 32;
/// Fixed random signs, without which the transform would gather a constant vector into one value.
const SIGNS: [f32; HADAMARD] = {
    let (mut signs, mut at) = ([1.0; HADAMARD], 0);
    while at < HADAMARD {
        signs[at] -= 2.0 * (0x9e37_79b9_u32 >> at & 1) as f32;
        at += 1;
    }
    signs
};

/// Transforms each 32 lines of a block, lane by lane.
#[allow(unsafe_code)]
pub(super) fn transform(lines: &mut [[f32; PANEL]]) {
    // `Arch` knows AVX2 and AVX-512 only with features of pulp that burn leaves off.
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") {
        #[target_feature(enable = "avx512f")]
        fn wide(lines: &mut [[f32; PANEL]]) {
            use std::arch::x86_64::*;
            butterflies(
                bytemuck::cast_slice_mut(lines),
                |a, b| [_mm512_add_ps(a, b), _mm512_sub_ps(a, b)],
                |value, sign| _mm512_mul_ps(value, _mm512_set1_ps(sign)),
            );
        }
        // SAFETY: the feature has just been detected.
        return unsafe { wide(lines) };
    } else if let Some(avx2) = pulp::x86::V3::try_new() {
        return Simd::vectorize(avx2, Transform(lines));
    }
    Arch::new().dispatch(Transform(lines));
}

struct Transform<'a>(&'a mut [[f32; PANEL]]);

impl WithSimd for Transform<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        butterflies(
            S::as_mut_simd_f32s(self.0.as_flattened_mut()).0,
            #[inline(always)]
            |a, b| [simd.add_f32s(a, b), simd.sub_f32s(a, b)],
            #[inline(always)]
            |value, sign| simd.mul_f32s(value, simd.splat_f32s(sign)),
        );
    }
}

/// `two` gives the sum and the difference of two registers.
#[inline(always)]
fn butterflies<V: Copy>(all: &mut [V], two: impl Fn(V, V) -> [V; 2], times: impl Fn(V, f32) -> V) {
    #[inline(always)]
    fn four<V: Copy>(two: &impl Fn(V, V) -> [V; 2], [a, b, c, d]: [V; 4]) -> [V; 4] {
        let ([a, b], [c, d]) = (two(a, b), two(c, d));
        let ([a, c], [b, d]) = (two(a, c), two(b, d));
        [a, b, c, d]
    }
    let per_line = size_of::<[f32; PANEL]>() / size_of::<V>();
    for vectors in all.chunks_exact_mut(HADAMARD * per_line) {
        for part in 0..per_line {
            let at = |line: usize| line * per_line + part;
            for first in [0, 8, 16, 24] {
                let mut signed = [[vectors[0]; 4]; 2];
                for (value, line) in signed.as_flattened_mut().iter_mut().zip(first..) {
                    *value = times(vectors[at(line)], SIGNS[line]);
                }
                let (low, high) = (four(&two, signed[0]), four(&two, signed[1]));
                for (index, line) in (first..first + 4).enumerate() {
                    [vectors[at(line)], vectors[at(line + 4)]] = two(low[index], high[index]);
                }
            }
            for line in 0..8 {
                let [a, b, c, d] = [at(line), at(line + 8), at(line + 16), at(line + 24)];
                [vectors[a], vectors[b], vectors[c], vectors[d]] =
                    four(&two, [vectors[a], vectors[b], vectors[c], vectors[d]]);
            }
        }
    }
}
