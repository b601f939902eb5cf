//! From a pronoun's evidence to the probability that it is wrong.
//!
//! A log-linear model gives each form a score. The log-odds of an error are those of the rivals
//! against the written form, scaled and shifted as in Platt (1999).

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;

/// The weights that scale and shift the log-odds.
pub(super) const SCALE: &str = "scale";
pub(super) const SHIFT: &str = "shift";

/// The weight of each feature and condition, by name. One that is missing counts for nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mix(pub(super) BTreeMap<String, f64>);

/// What the mix makes of one pronoun.
#[derive(Clone, Debug)]
pub(crate) struct Judgement {
    /// The probability that it is wrong.
    pub doubt: f64,
    /// Of each form, if nothing were known of what the translator wrote.
    pub probabilities: Vec<f64>,
    /// The likeliest of its rivals.
    pub suggestion: usize,
}

pub(super) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The softmax of all scores but the one that is `left_out`, and the log of its denominator.
pub(super) fn softmax(scores: &[f64], left_out: Option<usize>) -> (Vec<f64>, f64) {
    let kept =
        || (0..scores.len()).map(|at| if Some(at) == left_out { f64::MIN } else { scores[at] });
    let highest = kept().fold(f64::MIN, f64::max);
    let total: f64 = kept().map(|score| (score - highest).exp()).sum();
    (kept().map(|score| (score - highest).exp() / total).collect(), highest + total.ln())
}

impl Mix {
    fn weight(&self, name: &str) -> f64 {
        self.0.get(name).copied().unwrap_or(0.0)
    }

    pub(super) fn scores(&self, evidence: &Evidence) -> Vec<f64> {
        let score = |form: usize| {
            evidence.features.iter().map(|(name, values)| self.weight(name) * values[form]).sum()
        };
        (0..evidence.forms.len()).map(score).collect()
    }

    /// Of an error, given those of the rivals against the written form.
    pub(super) fn log_odds(&self, evidence: &Evidence, of_rivals: f64) -> f64 {
        let conditions: f64 = evidence.conditions.iter().map(|name| self.weight(name)).sum();
        self.weight(SCALE) * of_rivals + self.weight(SHIFT) + conditions
    }

    pub(crate) fn judge(&self, evidence: &Evidence) -> Judgement {
        let scores = self.scores(evidence);
        let (rivals, total) = softmax(&scores, Some(evidence.written));
        Judgement {
            doubt: sigmoid(self.log_odds(evidence, total - scores[evidence.written])),
            probabilities: softmax(&scores, None).0,
            suggestion: pronomix_task::Class::most_probable(&rivals).0,
        }
    }

    /// The probability that a pronoun is wrong.
    pub fn doubt(&self, evidence: &Evidence) -> f64 {
        self.judge(evidence).doubt
    }
}
