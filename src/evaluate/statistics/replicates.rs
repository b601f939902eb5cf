//! 95% intervals: Student's t times the standard error over resampled groups, widened by
//! [`Statistic::excess`].

use pronomix_task::{Groups, Tally, Unit};
use rand::RngExt;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::answers::sum_by_group;
use super::proportion::Z;
use super::statistic::excess;
use super::{Answers, Estimate, Resampling, Statistic};

/// Some statistics of every system, on the file and on the same variations of it.
pub(crate) struct Replicates {
    /// By system and statistic, the value on the file and its excess.
    observed: Vec<Vec<(f64, [f64; 2])>>,
    /// By replicate, and then by system and statistic.
    values: Vec<Vec<f64>>,
    /// Turns the replicates' sum of squared deviations into the squared margin.
    scale: f64,
}

fn observe(tallies: &[Tally], statistics: &[Statistic]) -> Vec<Vec<(f64, [f64; 2])>> {
    let own =
        |tally| statistics.iter().map(|one| (one.of(tally, tally), one.excess(tally))).collect();
    tallies.iter().map(own).collect()
}

impl Replicates {
    /// Draws groups with replacement. `replicate` is told how often each group was drawn.
    fn resample(
        observed: Vec<Vec<(f64, [f64; 2])>>,
        groups: &Groups,
        resampling: Resampling,
        replicate: impl Fn(&[usize]) -> Vec<f64> + Sync,
    ) -> Self {
        let (count, resamples) = (groups.count(), resampling.resamples.max(2));
        let resample = |index: u32| {
            let (mut rng, mut times) = (resampling.generator(index), vec![0; count]);
            (0..count).for_each(|_| times[rng.random_range(0..count)] += 1);
            replicate(&times)
        };
        let values = (0..resamples).into_par_iter().map(resample).collect();
        // The bootstrap's variance is short by a factor of (groups − 1) / groups.
        let scale = count as f64 / (count.max(2) - 1) as f64 / f64::from(resamples - 1);
        Self { observed, values, scale: scale * quantile(groups).powi(2) }
    }

    /// The bootstrap of some statistics of the systems' answers.
    pub fn bootstrap(
        answers: Answers<'_>,
        statistics: &[Statistic],
        resampling: Resampling,
    ) -> Self {
        let (counts, tallies) = (answers.counts(), answers.tallies());
        Self::resample(observe(&tallies, statistics), answers.groups, resampling, |times| {
            let mut values = Vec::with_capacity(tallies.len() * statistics.len());
            for (counts, whole) in counts.iter().zip(&tallies) {
                let mut tally = Tally::new(answers.classes, []);
                for count in counts {
                    tally.add(count.gold, count.predicted, count.gaps * times[count.group]);
                }
                values.extend(statistics.iter().map(|one| one.of(&tally, whole)));
            }
            values
        })
    }

    /// The bootstrap of each system's mean credit, given its credit from 0 to 1 for each gap. The
    /// excess is that of accuracy, with the credit rounded to whole gaps.
    pub fn of_credits(credits: &[Vec<f64>], groups: &Groups, resampling: Resampling) -> Self {
        let (gaps, sums): (_, Vec<_>) =
            (groups.of_gap.len(), credits.iter().map(|own| sum_by_group(groups, own)).collect());
        let observe = |own: &Vec<f64>| {
            let total: f64 = own.iter().sum();
            vec![(total / gaps as f64, excess(total.round() as usize, gaps, |p| p, |_| 1.0))]
        };
        let sizes = sum_by_group(groups, &vec![1.0; gaps]);
        Self::resample(credits.iter().map(observe).collect(), groups, resampling, |times| {
            let drawn = |sums: &Vec<f64>| -> f64 {
                sums.iter().zip(times).map(|(sum, &times)| sum * times as f64).sum()
            };
            sums.iter().map(|own| drawn(own) / drawn(&sizes)).collect()
        })
    }

    /// Leaves out each group in turn, which is quick enough for thousands of buckets.
    pub fn jackknife(answers: Answers<'_>, statistics: &[Statistic]) -> Self {
        let (tallies, mut values, mut start) = (answers.tallies(), Vec::new(), 0);
        for group in answers.groups.of_gap.chunk_by(|a, b| a == b) {
            let mut without = Vec::with_capacity(tallies.len() * statistics.len());
            for (decided, whole) in answers.decisions.iter().zip(&tallies) {
                let mut tally = whole.clone();
                (start..start + group.len())
                    .for_each(|gap| tally.remove(answers.gold[gap], decided[gap]));
                without.extend(statistics.iter().map(|one| one.of(&tally, whole)));
            }
            values.push(without);
            start += group.len();
        }
        Self {
            observed: observe(&tallies, statistics),
            values,
            scale: jackknife_scale(answers.groups),
        }
    }

    /// One system's statistic, by its place among those given.
    pub fn estimate(&self, system: usize, statistic: usize) -> Estimate {
        let (value, excess) = self.observed[system][statistic];
        let margin = self.margin(|values| values[system * self.observed[0].len() + statistic]);
        Estimate::new(value, excess.map(|excess| margin + excess.max(0.0)), [0.0, 1.0])
    }

    /// One system's statistic less another's.
    pub fn difference(&self, systems: [usize; 2], statistic: usize) -> Estimate {
        let [(first, [first_down, first_up]), (second, [second_down, second_up])] =
            systems.map(|system| self.observed[system][statistic]);
        let [a, b] = systems.map(|system| system * self.observed[0].len() + statistic);
        let margin = self.margin(|values| values[a] - values[b]);
        let excess = [first_down + second_up, first_up + second_down];
        Estimate::new(first - second, excess.map(|excess| margin + excess.max(0.0)), [-1.0, 1.0])
    }

    /// The squared margin that the replicates give.
    fn margin(&self, statistic: impl Fn(&[f64]) -> f64) -> f64 {
        self.scale * squared_deviations(self.values.iter().map(|values| statistic(values)))
    }
}

/// The mean of a non-negative value for each gap, with the jackknife's interval.
pub(crate) fn mean(values: &[f64], groups: &Groups) -> Estimate {
    mean_from(0.0, values, groups)
}

/// The same for each gap's `first` value less its `second`.
pub(crate) fn mean_difference(first: &[f64], second: &[f64], groups: &Groups) -> Estimate {
    let differences: Vec<_> = first.iter().zip(second).map(|(a, b)| a - b).collect();
    mean_from(f64::NEG_INFINITY, &differences, groups)
}

fn mean_from(lowest: f64, values: &[f64], groups: &Groups) -> Estimate {
    let total: f64 = values.iter().sum();
    let rest = sum_by_group(groups, values)
        .into_iter()
        .zip(sum_by_group(groups, &vec![1.0; values.len()]));
    let means = rest.map(|(sum, gaps)| (total - sum) / (values.len() as f64 - gaps).max(1.0));
    let margin = jackknife_scale(groups) * squared_deviations(means);
    Estimate::new(total / values.len() as f64, [margin; 2], [lowest, f64::INFINITY])
}

fn squared_deviations(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let mean = values.clone().sum::<f64>() / values.len() as f64;
    values.map(|value| (value - mean).powi(2)).sum()
}

fn jackknife_scale(groups: &Groups) -> f64 {
    (1.0 - 1.0 / groups.count() as f64) * quantile(groups).powi(2)
}

/// A variance from a dozen documents is itself uncertain, which Student's t allows for. Of single
/// gaps, the binomial excess does that.
fn quantile(groups: &Groups) -> f64 {
    match StudentsT::new(0.0, 1.0, groups.count().min(10_000) as f64 - 1.0) {
        Ok(student) if groups.unit != Unit::Gap => student.inverse_cdf(0.975),
        _ => Z,
    }
}

#[cfg(test)]
mod tests {
    use pronomix_task::Class;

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
        let credits =
            decisions.each_ref().map(|own| own.iter().map(|class| 1.0 - class.0 as f64).collect());
        let [found, expected] = [
            Replicates::of_credits(&credits, &groups, resampling),
            Replicates::bootstrap(answers, &[Statistic::Accuracy], resampling),
        ]
        .map(|one| {
            [one.estimate(0, 0).with_ends(), one.difference([0, 1], 0).with_ends()].concat()
        });
        assert!(
            found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9),
            "{found:?} {expected:?}"
        );
    }
}
