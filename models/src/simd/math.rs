//! Sums and activations, written so that the compiler vectorises them.

/// Runs `work`, compiled for AVX2 where the processor has it. Only what is inlined into `work`
/// gains, so closures and helpers used with this are `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(work);
    }
    work()
}

/// Like [`vectorised`], with AVX-512 where the processor has it. That pays on long rows only.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn vectorised_wide<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") {
        #[target_feature(enable = "avx512f")]
        fn run<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the feature has just been detected.
        return unsafe { run(work) };
    }
    vectorised(work)
}

/// `sum += scale · values`
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f32], values: &[f32], scale: f32) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += scale * value;
    }
}

/// The sum of `term` of each value, in eight lanes so that the loop is vectorised.
#[inline(always)]
pub(crate) fn sum_by(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for chunk in chunks {
        for (sum, &value) in sums.iter_mut().zip(chunk) {
            *sum += term(value);
        }
    }
    sums.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
}

/// The inner product, in enough lanes for a long row to keep the processor busy.
#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for at in 0..16 {
            sums[at] += a[at] * b[at];
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// Adding 1.5 · 2²³ rounds to an integer, and leaves that integer in the low bits.
pub(crate) const ROUND: f32 = 12_582_912.0;

/// eˣ to about 2e-7, without a call or a branch, so that loops over it are vectorised.
#[inline(always)]
fn exp(x: f32) -> f32 {
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    let x = x.clamp(-30.0, 30.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let power = shifted - ROUND;
    let rest = x - power * LN_2_HIGH - power * LN_2_LOW;
    let series = 1.0 / 24.0 + rest * (1.0 / 120.0 + rest * (1.0 / 720.0));
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * series)));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// `Φ(−|x|)` by Abramowitz and Stegun, 7.1.26, and `exp(−x²/2)`.
#[inline(always)]
fn normal_tail(x: f32) -> (f32, f32) {
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let (t, bell) = (1.0 / (1.0 + 0.327_591_1 * z), exp(-z * z));
    let series = 1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4);
    (0.5 * t * (0.254_829_6 + t * (-0.284_496_72 + t * series)) * bell, bell)
}

/// `x · Φ(x)`
#[inline(always)]
pub(crate) fn gelu(x: f32) -> f32 {
    x.max(0.0) - x.abs() * normal_tail(x).0
}

#[inline(always)]
pub(crate) fn gelu_derivative(x: f32) -> f32 {
    let (tail, bell) = normal_tail(x);
    (if x < 0.0 { tail } else { 1.0 - tail }) + 0.398_942_3 * x * bell
}

/// The approximation of Hendrycks and Gimpel (2016), with `(1 + tanh y) / 2 = σ(2y)`.
#[inline(always)]
pub(crate) fn tanh_gelu(x: f32) -> f32 {
    x * sigmoid(1.595_769_2 * (x + 0.044_715 * x * x * x))
}

#[inline(always)]
pub(crate) fn tanh_gelu_derivative(x: f32) -> f32 {
    let gate = sigmoid(1.595_769_2 * (x + 0.044_715 * x * x * x));
    gate + x * gate * (1.0 - gate) * 1.595_769_2 * (1.0 + 3.0 * 0.044_715 * x * x)
}

/// Turns each row into the softmax of `scale` times its values.
pub(crate) fn softmax_rows(values: &mut [f32], columns: usize, scale: f32) {
    vectorised_wide(
        #[inline(always)]
        || {
            for row in values.chunks_exact_mut(columns) {
                // The last eight overlap the others, which a maximum does not mind.
                let mut lanes = row.last_chunk().copied().unwrap_or([f32::MIN; 8]);
                for chunk in row.as_chunks::<8>().0 {
                    for (lane, &value) in lanes.iter_mut().zip(chunk) {
                        *lane = if value > *lane { value } else { *lane };
                    }
                }
                let rest = if columns < 8 { &*row } else { &lanes };
                let highest = rest.iter().fold(f32::MIN, |a, &b| if b > a { b } else { a });
                row.iter_mut().for_each(|value| *value -= highest);
            }
            // In one loop, so that no row leaves a remainder.
            values.iter_mut().for_each(|value| *value = exp(*value * scale));
            for row in values.chunks_exact_mut(columns) {
                let scale = sum_by(row, |value| value).recip();
                row.iter_mut().for_each(|value| *value *= scale);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn activations_match_the_standard_library() {
        for x in (-4000..4000).map(|step| step as f32 / 37.0) {
            assert!(
                (f64::from(sigmoid(x)) - 1.0 / (1.0 + f64::from(-x).exp())).abs() < 2e-7,
                "{x}"
            );
            assert!((f64::from(tanh(x)) - f64::from(x).tanh()).abs() < 4e-7, "{x}");
        }
    }

    #[test]
    fn derivatives_match_finite_differences() {
        for x in (-60..60).map(|step| step as f32 / 11.0) {
            let measured = |of: fn(f32) -> f32| (of(x + 0.01) - of(x - 0.01)) / 0.02;
            assert!((gelu_derivative(x) - measured(gelu)).abs() < 1e-4, "{x}");
            assert!((tanh_gelu_derivative(x) - measured(tanh_gelu)).abs() < 1e-4, "{x}");
        }
    }
}
