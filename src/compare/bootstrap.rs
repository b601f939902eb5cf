//! 95% intervals from resampling gaps or documents with replacement.

use pronomix_task::{Class, Groups, Tally};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Serialize;

use super::Resampling;

/// Where the true value lies, 95 times in 100.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// The intervals of one system's figures.
#[derive(Clone, Debug, Serialize)]
pub struct Intervals {
    /// That of the official score.
    pub macro_recall: Interval,
    /// That of macro-recall without the classes that are left out.
    pub supported_macro_recall: Interval,
    /// That of macro-F.
    pub macro_f1: Interval,
    /// That of accuracy.
    pub accuracy: Interval,
    /// That of each class's F-score.
    pub f1: Vec<Interval>,
}

/// Each resample has its own stream, so the result does not depend on the threads.
pub(super) fn generator(resampling: Resampling, resample: u32) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(resampling.seed);
    rng.set_stream(resample.into());
    rng
}

/// Macro-recall, macro-F, accuracy, macro-recall over the classes `kept`, and then each class's F-score.
///
/// A class that a resample happens to lack keeps the figures that it has in `whole`. Counted as
/// 0, as the scorer would, it would drag the interval below the score that it is about.
fn figures(tally: &Tally, whole: &Tally, kept: &[Class]) -> Vec<f64> {
    let source = |class: Class| if tally.support[class.0] == 0 { whole } else { tally };
    let (recall, f1) = (|class| source(class).recall(class), |class| source(class).f1(class));
    let means = [
        tally.mean(|_, class| recall(class)),
        tally.mean(|_, class| f1(class)),
        tally.accuracy(),
        kept.iter().copied().map(recall).sum::<f64>() / kept.len().max(1) as f64,
    ];
    means.into_iter().chain((0..tally.support.len()).map(Class).map(f1)).collect()
}

/// Every system's figures on the file and on the same resamples of it.
pub(super) struct Resampled {
    /// By system and figure.
    observed: Vec<Vec<f64>>,
    /// By resample, system and figure.
    resamples: Vec<Vec<Vec<f64>>>,
    widening: f64,
}

impl Resampled {
    pub fn new(
        classes: usize,
        kept: &[Class],
        gold: &[Class],
        decisions: &[Vec<Class>],
        groups: &Groups,
        resampling: Resampling,
    ) -> Self {
        let tally = |decided: &[Class], times: &[usize]| {
            let mut tally = Tally::new(classes, []);
            for ((&gold, &predicted), &group) in gold.iter().zip(decided).zip(&groups.of_gap) {
                tally.add(gold, predicted, times[group]);
            }
            tally
        };
        let count = groups.count();
        let wholes: Vec<_> =
            decisions.iter().map(|decided| tally(decided, &vec![1; count])).collect();
        let resample = |index: u32| {
            let (mut rng, mut times) = (generator(resampling, index), vec![0; count]);
            (0..count).for_each(|_| times[rng.random_range(0..count)] += 1);
            decisions
                .iter()
                .zip(&wholes)
                .map(|(decided, whole)| figures(&tally(decided, &times), whole, kept))
                .collect()
        };
        let resamples = (0..resampling.resamples.max(1)).into_par_iter().map(resample).collect();
        Self {
            observed: wholes.iter().map(|whole| figures(whole, whole, kept)).collect(),
            resamples,
            widening: widening(count),
        }
    }

    fn interval(&self, lowest: f64, figure: impl Fn(&[Vec<f64>]) -> f64) -> Interval {
        let mut values: Vec<_> = self.resamples.iter().map(|systems| figure(systems)).collect();
        values.sort_by(f64::total_cmp);
        let (observed, tail) = (figure(&self.observed), values.len() / 40);
        let end = |value: f64| (observed + self.widening * (value - observed)).clamp(lowest, 1.0);
        Interval { low: end(values[tail]), high: end(values[values.len() - 1 - tail]) }
    }

    pub fn intervals(&self, system: usize) -> Intervals {
        let of = |figure: usize| self.interval(0.0, |systems| systems[system][figure]);
        Intervals {
            macro_recall: of(0),
            macro_f1: of(1),
            accuracy: of(2),
            supported_macro_recall: of(3),
            f1: (4..self.observed[system].len()).map(of).collect(),
        }
    }

    /// That of one system's macro-recall less another's.
    pub fn difference(&self, first: usize, second: usize) -> Interval {
        self.interval(-1.0, |systems| systems[first][0] - systems[second][0])
    }
}

/// Percentile intervals are too narrow with few groups, as with a dozen talks. This is the factor
/// by which Student's t interval is wider than they are (Hesterberg 2015), with the quantile of t
/// from its series in 1/ν.
fn widening(groups: usize) -> f64 {
    const Z: f64 = 1.959_964;
    let freedom = groups.max(2) as f64 - 1.0;
    let t = Z
        + (Z.powi(3) + Z) / (4.0 * freedom)
        + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * freedom * freedom);
    t / Z * ((freedom + 1.0) / freedom).sqrt()
}
