//! The scores of a run, as text and as JSON.

use std::fmt;

use pronomix_task::Scores;
use serde_json::{Map, Value, json};

use crate::combine::Point;
use crate::tables;

/// Every system's scores on one file.
#[derive(Clone, Debug)]
pub struct SetScores {
    /// `dev` or `test`.
    pub name: &'static str,
    /// Each system's name, label and scores; their mix comes last.
    pub systems: Vec<(String, String, Scores)>,
    /// Macro-recall along λ, if there are two systems.
    pub curve: Vec<Point>,
}

/// The result of a run. Displayed, it is the paper's Table 1 and the λ curve.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The language pair's name.
    pub pair: String,
    /// The weight of the first system, if there are two.
    pub lambda: Option<f64>,
    /// Whether λ was tuned on dev, rather than given.
    pub lambda_is_tuned: bool,
    /// Dev, and then test unless it is blind.
    pub sets: Vec<SetScores>,
}

impl Outcome {
    /// The contents of `scores.json`.
    pub fn to_json(&self) -> String {
        let mut all = json!({ "pair": self.pair, "lambda": self.lambda });
        for set in &self.sets {
            let systems: Map<_, _> =
                set.systems.iter().map(|(name, _, scores)| (name.clone(), json!(scores))).collect();
            all[set.name] = Value::Object(systems);
            if !set.curve.is_empty() {
                all["curve"][set.name] = json!(set.curve);
            }
        }
        format!("{all:#}\n")
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if let Some(lambda) = self.lambda {
            parts.push(tables::curves(
                &self.sets.iter().map(|set| (set.name, &set.curve[..])).collect::<Vec<_>>(),
                lambda,
            ));
        }
        for set in &self.sets {
            let systems: Vec<_> =
                set.systems.iter().map(|(_, label, scores)| (label.as_str(), scores)).collect();
            parts.push(tables::f_scores(&format!("F on {} {}", self.pair, set.name), &systems));
        }
        if let (Some(lambda), Some([(_, first, _), ..])) =
            (self.lambda, self.sets.first().map(|set| &set.systems[..]))
        {
            let how = if self.lambda_is_tuned { "tuned on dev" } else { "fixed" };
            parts.push(format!("λ = {lambda} (the weight of {first}, {how})\n"));
        }
        formatter.write_str(&parts.join("\n"))
    }
}
