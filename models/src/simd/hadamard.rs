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
const SIGNS: u32 = 0x9e37_79b9;

/// Transforms each 32 lines, lane by lane.
pub(super) fn transform(lines: &mut [[f32; PANEL]]) {
    // `Arch` knows AVX2 only with a feature of pulp that burn leaves off.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        return Simd::vectorize(avx2, Transform(lines));
    }
    Arch::new().dispatch(Transform(lines));
}

struct Transform<'a>(&'a mut [[f32; PANEL]]);

#[inline(always)]
fn four<S: Simd>(simd: S, [a, b, c, d]: [S::f32s; 4]) -> [S::f32s; 4] {
    let (a, b, c, d) =
        (simd.add_f32s(a, b), simd.sub_f32s(a, b), simd.add_f32s(c, d), simd.sub_f32s(c, d));
    [simd.add_f32s(a, c), simd.add_f32s(b, d), simd.sub_f32s(a, c), simd.sub_f32s(b, d)]
}

impl WithSimd for Transform<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let per_line = size_of::<[f32; PANEL]>() / size_of::<S::f32s>();
        let (all, _) = S::as_mut_simd_f32s(self.0.as_flattened_mut());
        for vectors in all.chunks_exact_mut(HADAMARD * per_line) {
            for part in 0..per_line {
                let at = |line: usize| line * per_line + part;
                for first in [0, 8, 16, 24] {
                    let mut signed = [[vectors[0]; 4]; 2];
                    for (value, line) in signed.as_flattened_mut().iter_mut().zip(first..) {
                        let sign = simd.splat_f32s(f32::from_bits(SIGNS >> line << 31));
                        *value = simd.xor_f32s(vectors[at(line)], sign);
                    }
                    let (low, high) = (four(simd, signed[0]), four(simd, signed[1]));
                    for (index, line) in (first..first + 4).enumerate() {
                        vectors[at(line)] = simd.add_f32s(low[index], high[index]);
                        vectors[at(line + 4)] = simd.sub_f32s(low[index], high[index]);
                    }
                }
                for line in 0..8 {
                    let [a, b, c, d] = [at(line), at(line + 8), at(line + 16), at(line + 24)];
                    [vectors[a], vectors[b], vectors[c], vectors[d]] =
                        four(simd, [vectors[a], vectors[b], vectors[c], vectors[d]]);
                }
            }
        }
    }
}
