//! The gold and the predicted classes that every statistic is computed from.

use pronomix_task::{Class, Groups, Tally};

/// Some systems' answers for the same gaps.
#[derive(Clone, Copy)]
pub(crate) struct Answers<'a> {
    pub classes: usize,
    pub gold: &'a [Class],
    /// By system and gap.
    pub decisions: &'a [Vec<Class>],
    pub groups: &'a Groups,
}

/// The number of gaps of one group with one gold class and one prediction.
pub(super) struct Count {
    pub group: usize,
    pub gold: Class,
    pub predicted: Class,
    pub gaps: usize,
}

impl Answers<'_> {
    /// By system, and in the order of the groups.
    pub(super) fn counts(&self) -> Vec<Vec<Count>> {
        let count = |decided: &Vec<Class>| {
            let mut gaps: Vec<_> = (0..self.gold.len())
                .map(|gap| (self.groups.of_gap[gap], self.gold[gap].0, decided[gap].0))
                .collect();
            gaps.sort_unstable();
            let count = |alike: &[(usize, usize, usize)]| {
                let (group, gold, predicted) = alike[0];
                Count { group, gold: Class(gold), predicted: Class(predicted), gaps: alike.len() }
            };
            gaps.chunk_by(|a, b| a == b).map(count).collect()
        };
        self.decisions.iter().map(count).collect()
    }

    pub(super) fn tallies(&self) -> Vec<Tally> {
        let pairs = |decided: &Vec<Class>| {
            Tally::new(self.classes, self.gold.iter().copied().zip(decided.iter().copied()))
        };
        self.decisions.iter().map(pairs).collect()
    }
}

/// Each group's sum of a value for each gap.
pub(super) fn sum_by_group(groups: &Groups, values: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; groups.count()];
    values.iter().zip(&groups.of_gap).for_each(|(value, &group)| sums[group] += value);
    sums
}
