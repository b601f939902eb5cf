//! 95% intervals: Student's t times the standard error over resampled groups, widened by
//! [`Figure::excess`].

use pronomix_task::{Class, Groups, Tally, Unit};
use rand::RngExt;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::proportion::Z;
use super::{Estimate, Figure, Resampling};

/// Some systems' answers for the same gaps.
#[derive(Clone, Copy)]
pub(crate) struct Answers<'a> {
    pub classes: usize,
    pub gold: &'a [Class],
    /// By system and gap.
    pub decisions: &'a [Vec<Class>],
    pub groups: &'a Groups,
}

/// So many gaps of one group with one gold class and one prediction.
struct Count {
    group: usize,
    gold: Class,
    predicted: Class,
    gaps: usize,
}

impl Answers<'_> {
    /// By system, and in the order of the groups.
    fn counts(&self) -> Vec<Vec<Count>> {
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

    fn tallies(&self) -> Vec<Tally> {
        let pairs = |decided: &Vec<Class>| {
            Tally::new(self.classes, self.gold.iter().copied().zip(decided.iter().copied()))
        };
        self.decisions.iter().map(pairs).collect()
    }
}

/// Some figures of every system, on the file and on the same variations of it.
pub(crate) struct Replicates {
    figures: Vec<Figure>,
    tallies: Vec<Tally>,
    /// By replicate, and then by system and figure.
    values: Vec<Vec<f64>>,
    /// Turns the replicates' sum of squared deviations into the squared margin.
    scale: f64,
}

impl Replicates {
    /// Draws groups with replacement.
    pub fn bootstrap(answers: Answers<'_>, figures: Vec<Figure>, resampling: Resampling) -> Self {
        let (groups, counts, tallies) =
            (answers.groups.count(), answers.counts(), answers.tallies());
        let resample = |index: u32| {
            let (mut rng, mut times) = (resampling.generator(index), vec![0; groups]);
            (0..groups).for_each(|_| times[rng.random_range(0..groups)] += 1);
            let mut values = Vec::with_capacity(tallies.len() * figures.len());
            for (counts, whole) in counts.iter().zip(&tallies) {
                let mut tally = Tally::new(answers.classes, []);
                for count in counts {
                    tally.add(count.gold, count.predicted, count.gaps * times[count.group]);
                }
                values.extend(figures.iter().map(|figure| figure.of(&tally, whole)));
            }
            values
        };
        let resamples = resampling.resamples.max(2);
        let values = (0..resamples).into_par_iter().map(resample).collect();
        // The bootstrap's variance is short by a factor of (groups − 1) / groups.
        let scale = groups as f64 / (groups.max(2) - 1) as f64 / f64::from(resamples - 1);
        Self { figures, tallies, values, scale: scale * quantile(answers.groups).powi(2) }
    }

    /// Leaves out each group in turn, which is quick enough for thousands of buckets.
    pub fn jackknife(answers: Answers<'_>, figures: Vec<Figure>) -> Self {
        let (tallies, mut values, mut start) = (answers.tallies(), Vec::new(), 0);
        for group in answers.groups.of_gap.chunk_by(|a, b| a == b) {
            let mut without = Vec::with_capacity(tallies.len() * figures.len());
            for (decided, whole) in answers.decisions.iter().zip(&tallies) {
                let mut tally = whole.clone();
                (start..start + group.len())
                    .for_each(|gap| tally.remove(answers.gold[gap], decided[gap]));
                without.extend(figures.iter().map(|figure| figure.of(&tally, whole)));
            }
            values.push(without);
            start += group.len();
        }
        Self { figures, tallies, values, scale: jackknife_scale(answers.groups) }
    }

    /// One system's figure, by its place among those given.
    pub fn estimate(&self, system: usize, figure: usize) -> Estimate {
        let (value, excess) = self.observed(system, figure);
        let margin = self.margin(|values| values[system * self.figures.len() + figure]);
        Estimate::new(value, excess.map(|excess| margin + excess.max(0.0)), [0.0, 1.0])
    }

    /// One system's figure less another's.
    pub fn difference(&self, systems: [usize; 2], figure: usize) -> Estimate {
        let [(first, [first_down, first_up]), (second, [second_down, second_up])] =
            systems.map(|system| self.observed(system, figure));
        let [a, b] = systems.map(|system| system * self.figures.len() + figure);
        let margin = self.margin(|values| values[a] - values[b]);
        let excess = [first_down + second_up, first_up + second_down];
        Estimate::new(first - second, excess.map(|excess| margin + excess.max(0.0)), [-1.0, 1.0])
    }

    fn observed(&self, system: usize, figure: usize) -> (f64, [f64; 2]) {
        let (figure, tally) = (&self.figures[figure], &self.tallies[system]);
        (figure.of(tally, tally), figure.excess(tally))
    }

    /// The squared margin that the replicates give.
    fn margin(&self, figure: impl Fn(&[f64]) -> f64) -> f64 {
        self.scale * squared_deviations(self.values.iter().map(|values| figure(values)))
    }
}

/// The mean of a non-negative value for each gap, with the jackknife's interval.
pub(crate) fn mean(values: &[f64], groups: &Groups) -> Estimate {
    let total: f64 = values.iter().sum();
    let mut rest = vec![(total, values.len()); groups.count()];
    for (value, &group) in values.iter().zip(&groups.of_gap) {
        rest[group] = (rest[group].0 - value, rest[group].1 - 1);
    }
    let means = rest.iter().map(|&(sum, gaps)| sum / gaps.max(1) as f64);
    let margin = jackknife_scale(groups) * squared_deviations(means);
    Estimate::new(total / values.len() as f64, [margin; 2], [0.0, f64::INFINITY])
}

pub(super) fn squared_deviations(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let mean = values.clone().sum::<f64>() / values.len() as f64;
    values.map(|value| (value - mean).powi(2)).sum()
}

fn jackknife_scale(groups: &Groups) -> f64 {
    (1.0 - 1.0 / groups.count() as f64) * quantile(groups).powi(2)
}

/// A variance from a dozen documents is itself uncertain, which Student's t allows for. Of single
/// gaps, the binomial excess does that.
pub(super) fn quantile(groups: &Groups) -> f64 {
    match StudentsT::new(0.0, 1.0, groups.count().min(10_000) as f64 - 1.0) {
        Ok(student) if groups.unit != Unit::Gap => student.inverse_cdf(0.975),
        _ => Z,
    }
}
