//! The score that a mix is tuned for, and its curve along λ.

use pronomix_task::{Class, Measure, Pair, Posteriors, Tally};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::Result;
use crate::mix::{Mix, flatten, floored_ln, tidy};

/// The score to optimise.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    IntoStaticStr,
    VariantArray,
    EnumMessage,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Objective {
    /// The mean of the classes' recall
    #[strum(to_string = "macro-recall", serialize = "macro-r")]
    MacroRecall,
    /// The mean of the classes' F-scores
    #[strum(to_string = "macro-f", serialize = "macro-f1")]
    MacroF,
    /// The share of gaps that are right
    Accuracy,
    /// The mean of −ln p(gold class); lower is better
    LogLoss,
}

/// The objective at one λ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The weight of the first system.
    pub lambda: f64,
    /// The objective's value.
    pub score: f64,
}

impl From<Measure> for Objective {
    fn from(measure: Measure) -> Self {
        match measure {
            Measure::MacroF => Self::MacroF,
            Measure::Accuracy => Self::Accuracy,
            _ => Self::MacroRecall,
        }
    }
}

impl std::fmt::Display for Objective {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::MacroRecall => "macro-R",
            Self::MacroF => "macro-F",
            Self::Accuracy => "accuracy",
            Self::LogLoss => "log-loss",
        })
    }
}

impl Objective {
    /// Turns a score into a utility, of which more is better, or back.
    pub(crate) fn oriented(self, value: f64) -> f64 {
        if self == Self::LogLoss { 0.0 - value } else { value }
    }

    /// The utility of some decisions; `None` for log-loss, which needs probabilities.
    pub(crate) fn of_tally(self, tally: &Tally) -> Option<f64> {
        match self {
            Self::MacroRecall => Some(tally.mean(Tally::recall)),
            Self::MacroF => Some(tally.mean(Tally::f1)),
            Self::Accuracy => Some(tally.accuracy()),
            Self::LogLoss => None,
        }
    }

    /// The utility of the rows that `fill` writes for each gap. For log-loss they must be in
    /// proportion to the probabilities; for the others, any scores in the same order will do.
    #[inline]
    pub(crate) fn utility(
        self,
        gold: &[Class],
        classes: usize,
        mut fill: impl FnMut(usize, &mut [f64]),
    ) -> f64 {
        let (mut row, mut tally, mut log_likelihood) =
            (vec![0.0; classes], Tally::new(classes, []), 0.0);
        for (gap, &class) in gold.iter().enumerate() {
            fill(gap, &mut row);
            match self {
                Self::LogLoss => {
                    log_likelihood += floored_ln(row[class.0] / row.iter().sum::<f64>())
                }
                _ => tally.add(class, Class::most_probable(&row), 1),
            }
        }
        self.of_tally(&tally).unwrap_or(log_likelihood / gold.len() as f64)
    }

    /// The utility of rows that lie one after another.
    pub(crate) fn of_rows(self, gold: &[Class], rows: &[f64]) -> f64 {
        let classes = rows.len() / gold.len();
        self.utility(gold, classes, |gap, row| {
            row.copy_from_slice(&rows[gap * classes..][..classes])
        })
    }

    /// Its value when two tables are interpolated at λ = 0, `step`, …, 1, and at any `chosen` λ.
    pub(crate) fn curve(
        self,
        pair: &Pair,
        gold: &[Class],
        tables: &[Posteriors],
        step: f64,
        chosen: Option<f64>,
    ) -> Result<Vec<Point>> {
        let tables = flatten(pair, tables)?;
        let grid =
            (0..=tidy(1.0 / step).ceil() as usize).map(|steps| tidy(steps as f64 * step).min(1.0));
        let mut lambdas: Vec<_> = grid.chain(chosen).collect();
        lambdas.sort_by(f64::total_cmp);
        lambdas.dedup();
        let point = |lambda: f64| {
            let rows = Mix::interpolation(lambda, pair.class_count()).first_pass(&tables);
            Point { lambda, score: self.oriented(self.of_rows(gold, &rows)) }
        };
        Ok(lambdas.into_par_iter().map(point).collect())
    }
}
