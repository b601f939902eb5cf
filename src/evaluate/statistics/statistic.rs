//! The scores that get intervals. Each is a mean of proportions, or of functions of them.

use pronomix_task::{Class, Measure, Tally};

use super::proportion;

/// A score.
#[derive(Clone, Debug)]
pub(crate) enum Statistic {
    /// The mean recall of some classes.
    Recall(Vec<Class>),
    /// The mean F-score of some classes.
    F(Vec<Class>),
    /// The share of gaps that are right.
    Accuracy,
}

impl Statistic {
    /// A measure, whose means are over `classes`.
    pub fn new(measure: Measure, classes: Vec<Class>) -> Self {
        match measure {
            Measure::MacroRecall => Self::Recall(classes),
            Measure::MacroF => Self::F(classes),
            Measure::Accuracy => Self::Accuracy,
        }
    }

    /// Its value on `tally`, which counts a part or a resample of the gaps in `whole`.
    ///
    /// A class that `tally` happens to lack keeps the scores that it has in `whole`. Counted as
    /// 0, as the scorer would, it would pass for a variation of the score.
    pub fn of(&self, tally: &Tally, whole: &Tally) -> f64 {
        let mean = |classes: &[Class], score: fn(&Tally, Class) -> f64| {
            let of = |&class: &Class| {
                score(if tally.support[class.0] == 0 { whole } else { tally }, class)
            };
            classes.iter().map(of).fold(0.0, |sum, one| sum + one) / classes.len().max(1) as f64
        };
        match self {
            Self::Recall(classes) => mean(classes, Tally::recall),
            Self::F(classes) => mean(classes, Tally::f1),
            Self::Accuracy => tally.accuracy(),
        }
    }

    /// What resampling cannot see, downwards and upwards: by how much the squared margin of each
    /// class's binomial interval exceeds the normal one, summed as variances are (Zou and Donner
    /// 2008). One gap that is right stays right in every resample, yet says little about recall.
    pub fn excess(&self, tally: &Tally) -> [f64; 2] {
        let mean = |classes: &[Class], of: &dyn Fn(usize) -> [f64; 2]| {
            let present = classes.iter().filter(|class| tally.support[class.0] > 0);
            let sums = present.map(|class| of(class.0)).fold([0.0; 2], add);
            sums.map(|sum| sum / classes.len().max(1).pow(2) as f64)
        };
        let plain = |successes, trials| excess(successes, trials, |p| p, |_| 1.0);
        match self {
            Self::Recall(classes) => {
                mean(classes, &|class| plain(tally.correct[class], tally.support[class]))
            }
            // F is 2J / (1 + J), where J is the proportion that is right of the gaps that either are
            // of the class or are predicted as it.
            Self::F(classes) => mean(classes, &|class| {
                let either = tally.support[class] + tally.predicted[class] - tally.correct[class];
                let derivative = |j: f64| 2.0 / (1.0 + j).powi(2);
                excess(tally.correct[class], either, |j| 2.0 * j / (1.0 + j), derivative)
            }),
            Self::Accuracy => plain(tally.correct.iter().sum(), tally.support.iter().sum()),
        }
    }
}

fn add(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

/// The excess of a `function` of a proportion, whose derivative is `derivative`.
pub(super) fn excess(
    successes: usize,
    trials: usize,
    function: fn(f64) -> f64,
    derivative: fn(f64) -> f64,
) -> [f64; 2] {
    let p = successes as f64 / trials as f64;
    let normal = derivative(p) * proportion::normal_margin(successes, trials);
    proportion::ends(successes, trials)
        .map(|end| (function(end) - function(p)).powi(2) - normal.powi(2))
}
