//! What a mix gains over its best part, and what to expect of that on new text.

use pronomix_task::{Class, Groups, Posteriors};
use serde::Serialize;

use super::Objective;
use crate::evaluate::statistics::{
    self, Answers, Estimate, Interval, Replicates, Resampling, Statistic,
};
use crate::mix::floored_ln;

/// By how much a mix is better than its best system.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gain {
    /// The system with the best score on dev.
    pub over: String,
    /// The held-out gain, which is positive if the mix is better. Its interval is a prediction
    /// interval: it holds the gain on a new file like dev, and as large, 95 times in 100.
    #[serde(flatten)]
    pub estimate: Estimate,
}

/// Scores tables on some gaps, with intervals over their documents.
pub(super) struct Scorer<'a> {
    pub gold: &'a [Class],
    pub groups: &'a Groups,
    pub objective: Objective,
}

impl Scorer<'_> {
    /// With the interval that a comparison gives it.
    pub fn estimate(&self, table: &Posteriors) -> Estimate {
        let bootstrap = |answers: Answers<'_>, statistics: &[Statistic]| {
            Replicates::bootstrap(answers, statistics, Resampling::default())
        };
        match self.replicates(&[table], bootstrap) {
            Some(replicates) => replicates.estimate(0, 0),
            None => statistics::mean(&self.losses(table), self.groups),
        }
    }

    /// The gain of `mixed` over the system called `name`.
    pub fn gain(&self, mixed: &Posteriors, name: &str, alone: &Posteriors) -> Gain {
        let Estimate { value, interval } = match self
            .replicates(&[mixed, alone], Replicates::jackknife)
        {
            Some(replicates) => replicates.difference([0, 1], 0),
            None => {
                statistics::mean_difference(&self.losses(alone), &self.losses(mixed), self.groups)
            }
        };
        // A new file's gain varies as much as dev's does, and the two variances add.
        let bound = if self.objective == Objective::LogLoss { f64::INFINITY } else { 1.0 };
        let [low, high] = [interval.low, interval.high]
            .map(|end| (value + (end - value) * std::f64::consts::SQRT_2).clamp(-bound, bound));
        Gain {
            over: name.to_owned(),
            estimate: Estimate { value, interval: Interval { low, high } },
        }
    }

    fn losses(&self, table: &Posteriors) -> Vec<f64> {
        table.rows().zip(self.gold).map(|(row, gold)| -floored_ln(row[gold.0])).collect()
    }

    /// `None` for log-loss, which is a plain mean.
    fn replicates(
        &self,
        tables: &[&Posteriors],
        method: fn(Answers<'_>, &[Statistic]) -> Replicates,
    ) -> Option<Replicates> {
        let classes = tables[0].class_count();
        let statistic = match self.objective {
            Objective::MacroRecall => Statistic::Recall((0..classes).map(Class).collect()),
            Objective::MacroF => Statistic::F((0..classes).map(Class).collect()),
            Objective::Accuracy => Statistic::Accuracy,
            Objective::LogLoss => return None,
        };
        let decisions: Vec<_> = tables.iter().map(|table| table.decide()).collect();
        let answers =
            Answers { classes, gold: self.gold, decisions: &decisions, groups: self.groups };
        Some(method(answers, &[statistic]))
    }
}
