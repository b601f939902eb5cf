//! Results for programs, with the scores as fractions.

use pronomix_task::{Measure, Scores};
use serde_json::{Value, json};

use crate::combine::Tuned;
use crate::evaluate::{Analysis, Comparison, Difference, Signature, SystemScores, TunedOn};

/// What a measure is called among the scores.
pub(super) fn key(measure: Measure) -> &'static str {
    match measure {
        Measure::MacroRecall => "macro_recall",
        Measure::MacroF => "macro_f1",
        Measure::Accuracy => "accuracy",
    }
}

fn second_key(comparison: &Comparison) -> String {
    format!("supported_{}", key(comparison.second_mean))
}

/// One system's scores, which are the same from `score`, `compare` and `run`.
pub(crate) fn scores(scores: &Scores, signature: &Signature) -> Value {
    let mut signed = json!(scores);
    signed["signature"] = signature.without_resampling().to_string().into();
    signed
}

pub(crate) fn intervals(comparison: &Comparison, system: &SystemScores) -> Value {
    let mut all = json!(system.intervals);
    all[second_key(comparison)] = json!(system.supported.map(|mean| mean.interval));
    all
}

pub(crate) fn differences(comparison: &Comparison) -> Value {
    let describe = |Difference { first, second, estimate, p, p_holm, .. }: &Difference| {
        json!({
            "first": first, "second": second, key(comparison.measure): estimate.value,
            "interval": estimate.interval, "p": p, "p_holm": p_holm,
        })
    };
    comparison.differences.iter().map(describe).collect()
}

/// Some differences in the figure called `name`.
pub(super) fn differences_in(name: &str, differences: &[Difference]) -> Value {
    let describe = |Difference { first, second, estimate, p, p_holm, .. }: &Difference| json!({ "first": first, "second": second, name: estimate, "p": p, "p_holm": p_holm });
    differences.iter().map(describe).collect()
}

impl Analysis {
    /// What `compare --json` prints.
    pub fn to_json(&self) -> Value {
        let comparison = &self.comparison;
        let describe = |system: &SystemScores| {
            json!({
                "name": system.name, "scores": scores(&system.scores, &self.signature),
                "intervals": intervals(comparison, system),
                "tuned_on_this_file": system.tuned_on == TunedOn::ThisFile,
                second_key(comparison): system.supported.map(|mean| mean.value),
            })
        };
        json!({
            "pair": self.pair.name(), "measure": comparison.measure, "method": comparison.method,
            "systems": comparison.systems.iter().map(describe).collect::<Value>(),
            "differences": differences(comparison), "oracle": comparison.oracle,
            "mix_is_tuned": comparison.mix_is_tuned, "contributions": comparison.contributions,
            "left_out": comparison.left_out, "warnings": self.warnings(), "overlap": self.overlap,
            "class_differences": self.class_differences, "breakdowns": self.breakdowns,
            "signature": self.signature.to_string(),
        })
    }
}

impl Tuned {
    /// What `tune --json` prints: the scores, the warnings and the weights.
    pub fn to_json(&self) -> Value {
        let (mut all, weights) = (json!(self), json!(self.weights));
        all["lambda"] = json!(self.weights.lambda());
        all["weights"] = ["mixing", "system", "bias", "second_pass"]
            .iter()
            .map(|&key| (key, weights[key].clone()))
            .collect();
        all
    }
}
