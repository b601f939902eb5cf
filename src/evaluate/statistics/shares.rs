//! Intervals and tests for the mean of some credit from 0 to 1 that each gap earns.

use pronomix_task::Groups;
use rand::RngExt;
use rayon::prelude::*;

use super::replicates::{quantile, squared_deviations};
use super::{Estimate, Resampling, figure, significance};

/// One system's mean credit.
pub(crate) fn share(credit: &[f64], groups: &Groups, resampling: Resampling) -> Estimate {
    let margin = margin(credit, groups, resampling);
    Estimate::new(mean(credit), excess(credit).map(|excess| margin + excess.max(0.0)), [0.0, 1.0])
}

/// One system's mean credit less another's, and the p-value of the paired test.
pub(crate) fn difference_in_share(
    [first, second]: [&[f64]; 2],
    groups: &Groups,
    resampling: Resampling,
) -> (Estimate, f64) {
    let differences: Vec<_> = first.iter().zip(second).map(|(a, b)| a - b).collect();
    let [[first_down, first_up], [second_down, second_up]] = [first, second].map(excess);
    let margin = margin(&differences, groups, resampling);
    let margins = [first_down + second_up, first_up + second_down].map(|e| margin + e.max(0.0));
    let sums = by_group(&differences, groups).into_iter().map(|(sum, _)| sum).collect();
    let p = significance::swapped_as_large(sums, resampling);
    (Estimate::new(mean(&differences), margins, [-1.0, 1.0]), p)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// As for accuracy, with the credit rounded to whole gaps.
fn excess(credit: &[f64]) -> [f64; 2] {
    let successes = credit.iter().sum::<f64>().round() as usize;
    figure::excess(successes, credit.len(), |share| share, |_| 1.0)
}

/// Each group's sum and size.
fn by_group(values: &[f64], groups: &Groups) -> Vec<(f64, usize)> {
    let mut sums = vec![(0.0, 0); groups.count()];
    for (value, &group) in values.iter().zip(&groups.of_gap) {
        sums[group] = (sums[group].0 + value, sums[group].1 + 1);
    }
    sums
}

/// The squared margin that the bootstrap gives the mean.
fn margin(values: &[f64], groups: &Groups, resampling: Resampling) -> f64 {
    let (sums, count, resamples) =
        (by_group(values, groups), groups.count(), resampling.resamples.max(2));
    let resample = |index: u32| {
        let mut rng = resampling.generator(index);
        let drawn = (0..count).map(|_| sums[rng.random_range(0..count)]);
        let (sum, gaps) = drawn.fold((0.0, 0), |all, one| (all.0 + one.0, all.1 + one.1));
        sum / gaps as f64
    };
    let means: Vec<_> = (0..resamples).into_par_iter().map(resample).collect();
    let scale = count as f64 / (count.max(2) - 1) as f64 / f64::from(resamples - 1);
    scale * quantile(groups).powi(2) * squared_deviations(means.into_iter())
}

#[cfg(test)]
mod tests {
    use pronomix_task::{Class, Unit};

    use super::super::{Answers, Figure, Replicates};
    use super::*;

    #[test]
    fn whole_credit_has_the_intervals_of_accuracy() {
        let groups =
            Groups::from_keys(Unit::Document, &(0..90).map(|gap| gap / 7).collect::<Vec<_>>());
        let decide =
            |every: usize| (0..90).map(|gap| Class(usize::from(gap * gap % every < 2))).collect();
        let decisions: [Vec<_>; 2] = [decide(5), decide(11)];
        let answers =
            Answers { classes: 2, gold: &[Class(0); 90], decisions: &decisions, groups: &groups };
        let resampling = Resampling { resamples: 500, ..Resampling::default() };
        let accuracy = Replicates::bootstrap(answers, vec![Figure::Accuracy], resampling);

        let [first, second] = decisions
            .each_ref()
            .map(|own| own.iter().map(|class| 1.0 - class.0 as f64).collect::<Vec<_>>());
        for (found, expected) in [
            (share(&first, &groups, resampling), accuracy.estimate(0, 0)),
            (
                difference_in_share([&first, &second], &groups, resampling).0,
                accuracy.difference([0, 1], 0),
            ),
        ] {
            let ends = found.with_ends().into_iter().zip(expected.with_ends());
            assert!(ends.into_iter().all(|(a, b)| (a - b).abs() < 1e-9), "{found:?} {expected:?}");
        }
    }
}
