//! The paired test: approximate randomisation (Noreen 1989) of the difference in macro-recall.

use pronomix_task::{Class, Groups, Tally};
use rand::Rng;
use rayon::prelude::*;

use super::Resampling;

/// If two systems are alike, it makes no difference which of them answered for any one group.
/// This is the share of random swaps that leave a difference at least as large, either way.
pub(crate) fn p_value(
    classes: usize,
    gold: &[Class],
    [first, second]: [&[Class]; 2],
    groups: &Groups,
    resampling: Resampling,
) -> f64 {
    // Macro-recall is a sum over gaps, so a swap just changes the sign of its group's share.
    let support = Tally::support_of(classes, gold);
    let mut shares = vec![0.0; groups.count()];
    for (gap, &class) in gold.iter().enumerate() {
        shares[groups.of_gap[gap]] += (f64::from(first[gap] == class)
            - f64::from(second[gap] == class))
            / support[class.0] as f64;
    }
    swapped_as_large(shares, resampling)
}

/// The p-value, from what each group adds to the difference.
pub(super) fn swapped_as_large(mut shares: Vec<f64>, resampling: Resampling) -> f64 {
    shares.retain(|&share| share != 0.0);
    let observed = shares.iter().sum::<f64>().abs();
    let is_as_large = |&index: &u32| {
        let mut rng = resampling.generator(index);
        let swapped = |shares: &[f64]| {
            let signs = rng.next_u64();
            shares
                .iter()
                .zip(0..)
                .map(|(share, bit)| share * (1.0 - 2.0 * (signs >> bit & 1) as f64))
                .sum::<f64>()
        };
        shares.chunks(64).map(swapped).sum::<f64>().abs() >= observed - 1e-12
    };
    let count = (0..resampling.resamples).into_par_iter().filter(is_as_large).count();
    (count + 1) as f64 / (f64::from(resampling.resamples) + 1.0)
}

/// Holm's (1979) adjusted p-values, in the same order.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut highest) = (vec![0.0; p_values.len()], 0.0f64);
    for (rank, at) in order.into_iter().enumerate() {
        highest = highest.max(p_values[at] * (p_values.len() - rank) as f64);
        adjusted[at] = highest.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    #[test]
    fn holm_multiplies_by_the_tests_left_and_keeps_the_order() {
        assert_eq!(super::holm(&[0.25, 0.0625, 0.75, 0.1875]), [0.5625, 0.25, 0.75, 0.5625]);
    }
}
