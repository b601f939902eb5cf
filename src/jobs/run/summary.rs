//! What a run prints by default, and the scores in its JSON.

use pronomix_task::Pair;
use serde_json::{Map, Value, json};

use crate::combine::{Point, Tuned};
use crate::evaluate::Comparison;
use crate::report::tables::{self, Cell, Table};

/// A run's figures, with the mix as it was tuned.
pub(crate) struct Summary<'a> {
    pub pair: &'a Pair,
    /// The name of each system in files.
    pub names: &'a [String],
    pub tuned: &'a Tuned,
    /// Each file's name, comparison and λ curve.
    pub sets: Vec<(&'a str, &'a Comparison, &'a [Point])>,
}

impl Summary<'_> {
    pub fn to_json(&self) -> Value {
        let mut all = json!({ "pair": self.pair.name(), "lambda": self.tuned.weights.lambda(), "tuning": self.tuned });
        for &(set, comparison, curve) in &self.sets {
            let systems = || self.names.iter().cloned().zip(&comparison.systems);
            let scores = systems().map(|(name, system)| (name, json!(system.scores)));
            let intervals = systems().map(|(name, system)| (name, json!(system.intervals)));
            all[set] = scores.collect::<Map<_, _>>().into();
            all["intervals"][set] = intervals.collect::<Map<_, _>>().into();
            all["differences"][set] = json!(comparison.differences);
            all["curve"][set] = json!(curve);
        }
        all
    }

    /// The objective along λ, if two systems are interpolated.
    pub fn curves(&self) -> Option<Table> {
        let curves: Vec<_> = self.sets.iter().map(|&(set, _, curve)| (set, curve)).collect();
        let lambda = self.tuned.weights.lambda()?;
        Some(tables::curves(&curves, self.tuned.objective, Some(lambda)))
    }

    /// For each file the paper's Table 1, in its fractions.
    pub fn f_scores(&self) -> impl Iterator<Item = Table> {
        self.sets.iter().map(|(set, Comparison { systems, left_out, warnings, .. }, _)| {
            let scores: Vec<_> =
                systems.iter().map(|one| (one.name.as_str(), &one.scores)).collect();
            let mut table = tables::f_scores(&format!("F on {} {set}", self.pair.name()), &scores);
            let supported: Option<Vec<_>> =
                systems.iter().map(|one| one.supported_macro_recall).collect();
            if let Some(recalls) = supported.filter(|_| !left_out.is_empty()) {
                table.push(
                    &format!("Macro-R without {}", left_out.join(", ")),
                    recalls.into_iter().map(|recall| Cell::Number(recall, 3)),
                );
            }
            table.push(
                "Accuracy",
                scores.iter().map(|(_, scores)| Cell::Number(scores.accuracy, 3)),
            );
            table.warn(warnings);
            table
        })
    }
}
