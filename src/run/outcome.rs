//! The results of a run: as text, as JSON and as a page.

use std::fmt;

use pronomix_task::{Gaps, Pair, TaskFile};
use serde_json::{Map, Value, json};

use crate::Result;
use crate::combine::{Point, Tuned};
use crate::compare::{Comparison, Entry};
use crate::report::{Page, Report, Section};
use crate::tables::{self, Style};

/// Every system's answers and scores on one file.
#[derive(Clone, Debug)]
pub struct ScoredSet {
    /// `dev` or `test`.
    pub name: &'static str,
    /// The file.
    pub file: TaskFile,
    /// Its gaps.
    pub gaps: Gaps,
    /// Each system under its label, and last their mix if there is one.
    pub entries: Vec<Entry>,
    /// Their scores, intervals and differences.
    pub comparison: Comparison,
    /// The objective along λ, if two systems are interpolated.
    pub curve: Vec<Point>,
}

/// The result of a run. Displayed, it is the λ curve and the paper's Table 1.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The language pair.
    pub pair: Pair,
    /// The name of each entry in files.
    pub names: Vec<String>,
    /// The mix, and how it was chosen.
    pub tuned: Tuned,
    /// Dev, and then test unless it is blind.
    pub sets: Vec<ScoredSet>,
}

impl Outcome {
    /// The contents of `scores.json`.
    pub fn to_json(&self) -> String {
        let mut all = json!({ "pair": self.pair.name(), "lambda": self.tuned.weights.lambda(), "tuning": self.tuned });
        for set in &self.sets {
            let systems = || self.names.iter().cloned().zip(&set.comparison.systems);
            all[set.name] = Value::Object(
                systems().map(|(name, system)| (name, json!(system.scores))).collect(),
            );
            all["intervals"][set.name] = systems()
                .map(|(name, system)| (name, json!(system.intervals)))
                .collect::<Map<_, _>>()
                .into();
            all["differences"][set.name] = json!(set.comparison.differences);
            all["curve"][set.name] = json!(set.curve);
        }
        format!("{all:#}\n")
    }

    /// The contents of `report.html`, and its plots.
    pub fn to_page(&self) -> Result<Page> {
        let sections =
            self.sets.iter().map(|ScoredSet { name, file, gaps, entries, comparison, curve }| {
                Section { name, file, gaps, entries, comparison, curve }
            });
        let (objective, lambda) = (self.tuned.objective, self.tuned.weights.lambda());
        Report {
            pair: &self.pair,
            sections: sections.collect(),
            objective,
            lambda,
            tuning: self.tuning_table(),
        }
        .render()
    }

    fn tuning_table(&self) -> Option<tables::Table> {
        (!self.tuned.weights.changes_nothing()).then(|| tables::trials(&self.tuned))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = Vec::new();
        if let Some(lambda) = self.tuned.weights.lambda() {
            let curves: Vec<_> = self.sets.iter().map(|set| (set.name, &set.curve[..])).collect();
            shown.push(tables::curves(&curves, self.tuned.objective, Some(lambda)));
        }
        for ScoredSet { name, comparison, .. } in &self.sets {
            let systems: Vec<_> = comparison
                .systems
                .iter()
                .map(|system| (system.name.as_str(), &system.scores))
                .collect();
            let mut table =
                tables::f_scores(&format!("F on {} {name}", self.pair.name()), &systems);
            let supported: Option<Vec<_>> =
                comparison.systems.iter().map(|system| system.supported_macro_recall).collect();
            if let Some(recalls) = supported.filter(|_| !comparison.left_out.is_empty()) {
                table.push(
                    &format!("Macro-R without {}", comparison.left_out.join(", ")),
                    recalls.into_iter().map(|recall| tables::Cell::Number(recall, 3)),
                );
            }
            comparison
                .warnings
                .iter()
                .for_each(|warning| table.note(format!("Warning: {warning}.")));
            shown.push(table);
        }
        shown.extend(self.tuning_table());
        formatter.write_str(&tables::render(&shown, Style::Text))
    }
}
