//! The paired test: approximate randomisation (Noreen 1989).
//!
//! If two systems are alike, it makes no difference which of them answered for any one group. The
//! p-value is how often random swaps leave a difference at least as large, either way.

use pronomix_task::{Class, Groups, Measure, Tally};
use rand::Rng;
use rayon::prelude::*;

use super::answers::sum_by_group;
use super::{Answers, Estimate, Resampling};

/// How far one system's score is above another's.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The one system.
    pub first: String,
    /// The other.
    pub second: String,
    /// The first's score less the second's, with both systems on the same resamples.
    pub estimate: Estimate,
    /// How often swapping the two systems' answers at random gives as large a difference.
    pub p: f64,
    /// The same after Holm's correction for testing all pairs.
    pub p_holm: f64,
    /// The indices of the two.
    pub(crate) systems: [usize; 2],
}

impl Difference {
    /// Every pair of some numbered systems, the later one first. `test` gives the estimate and p.
    pub(crate) fn of<'a>(
        systems: impl Iterator<Item = (usize, &'a str)>,
        test: impl Fn([usize; 2]) -> (Estimate, f64),
    ) -> Vec<Self> {
        let (systems, mut all): (Vec<_>, _) = (systems.collect(), Vec::new());
        for (at, &(other, second)) in systems.iter().enumerate() {
            for &(one, first) in &systems[at + 1..] {
                let (estimate, p) = test([one, other]);
                let [first, second] = [first, second].map(str::to_owned);
                all.push(Self { first, second, estimate, p, p_holm: p, systems: [one, other] });
            }
        }
        let adjusted = holm(&all.iter().map(|one| one.p).collect::<Vec<_>>());
        all.iter_mut().zip(adjusted).for_each(|(one, p)| one.p_holm = p);
        all
    }

    /// The same with the higher `score` first in each pair, and the pairs in the order of the scores.
    /// The first pair then has the best system and the second best.
    pub(crate) fn ranked(mut all: Vec<Self>, score: impl Fn(usize) -> f64) -> Vec<Self> {
        let order = |a: usize, b: usize| score(b).total_cmp(&score(a)).then(a.cmp(&b));
        for one in all.iter_mut().filter(|one| order(one.systems[0], one.systems[1]).is_gt()) {
            std::mem::swap(&mut one.first, &mut one.second);
            one.systems.reverse();
            one.estimate = one.estimate.negated();
        }
        all.sort_by(|a, b| {
            order(a.systems[0], b.systems[0]).then(order(a.systems[1], b.systems[1]))
        });
        all
    }

    /// Whether p is below 0.05 after Holm's correction.
    pub fn is_significant(&self) -> bool {
        self.p_holm < 0.05
    }
}

/// The p-value of two systems' difference in a measure.
pub(crate) fn p_value(
    measure: Measure,
    answers: Answers<'_>,
    systems: [usize; 2],
    resampling: Resampling,
) -> f64 {
    let [first, second] = systems.map(|system| &answers.decisions[system][..]);
    let support = Tally::support_of(answers.classes, answers.gold);
    let divisors = match measure {
        Measure::MacroRecall => support,
        Measure::Accuracy => vec![1; answers.classes],
        Measure::MacroF => return p_value_of_f(answers, [first, second], resampling),
    };
    let terms = answers.gold.iter().enumerate().map(|(gap, &gold)| {
        (f64::from(first[gap] == gold) - f64::from(second[gap] == gold)) / divisors[gold.0] as f64
    });
    p_value_of_sums(&terms.collect::<Vec<_>>(), answers.groups, resampling)
}

/// Macro-F is no sum over gaps, so both systems' counts are taken again after each shuffle.
fn p_value_of_f(answers: Answers<'_>, decided: [&[Class]; 2], resampling: Resampling) -> f64 {
    let (gold, group_of) = (answers.gold, &answers.groups.of_gap);
    let tallies = decided
        .map(|own| Tally::new(answers.classes, gold.iter().copied().zip(own.iter().copied())));
    let differing: Vec<_> =
        (0..gold.len()).filter(|&gap| decided[0][gap] != decided[1][gap]).collect();
    let groups: Vec<_> = differing.chunk_by(|&a, &b| group_of[a] == group_of[b]).collect();
    randomise(groups.len(), resampling, |swaps| {
        let mut tallies = tallies.clone();
        let swapped = groups.iter().enumerate().filter(|(group, _)| is_swapped(swaps, *group));
        for &gap in swapped.flat_map(|(_, gaps)| *gaps) {
            for (own, tally) in tallies.iter_mut().enumerate() {
                tally.remove(gold[gap], decided[own][gap]);
                tally.add(gold[gap], decided[1 - own][gap], 1);
            }
        }
        tallies[0].mean(Tally::f1) - tallies[1].mean(Tally::f1)
    })
}

/// The p-value of a difference that is a sum of a term for each gap. A swap changes the sign of
/// its group's terms.
pub(crate) fn p_value_of_sums(terms: &[f64], groups: &Groups, resampling: Resampling) -> f64 {
    let mut sums = sum_by_group(groups, terms);
    sums.retain(|&sum| sum != 0.0);
    randomise(sums.len(), resampling, |swaps| {
        let sign = |group| 1.0 - 2.0 * f64::from(is_swapped(swaps, group));
        sums.iter().enumerate().map(|(group, sum)| sign(group) * sum).sum()
    })
}

fn is_swapped(swaps: &[u64], group: usize) -> bool {
    swaps[group / 64] >> (group % 64) & 1 == 1
}

/// `difference` is given a bit for each of the `groups`, which says whether it is swapped.
fn randomise(
    groups: usize,
    resampling: Resampling,
    difference: impl Fn(&[u64]) -> f64 + Sync,
) -> f64 {
    let words = groups.div_ceil(64);
    let observed = difference(&vec![0; words]).abs();
    let is_as_large = |&index: &u32| {
        let mut rng = resampling.generator(index);
        difference(&(0..words).map(|_| rng.next_u64()).collect::<Vec<_>>()).abs()
            >= observed - 1e-12
    };
    let count = (0..resampling.resamples).into_par_iter().filter(is_as_large).count();
    (count + 1) as f64 / (f64::from(resampling.resamples) + 1.0)
}

/// Holm's (1979) adjusted p-values, in the same order.
fn holm(p_values: &[f64]) -> Vec<f64> {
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
