//! The results of a run: as tables, as JSON and as a page.

use std::fmt;

use pronomix_task::Pair;
use serde_json::json;

use super::summary::Summary;
use crate::Result;
use crate::combine::CrossValidated;
use crate::evaluate::{Analysis, Comparison};
use crate::report::Rendered;
use crate::report::tables::{self, Scale, Style, Table};
use crate::store::names::COMBINED;

/// The result of a run. Displayed, it is the λ curve and the paper's Table 1.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The language pair.
    pub pair: Pair,
    /// The name of each system in files, and last that of their mix if there is one.
    pub names: Vec<String>,
    /// The mix, and how it was chosen.
    pub tuning: CrossValidated,
    /// Dev, on which the mix is tested held out, and then test unless it is blind.
    pub sets: Vec<Analysis>,
    /// Dev with the mix as it was tuned, which flatters it.
    pub(crate) tuned_on_dev: Comparison,
}

impl Outcome {
    pub(crate) fn summary(&self) -> Summary<'_> {
        let sets = self.sets.iter().enumerate().map(|(index, set)| {
            let comparison = if index == 0 { &self.tuned_on_dev } else { &set.comparison };
            (set.name.as_str(), comparison, set.curves.first().map_or(&[][..], |(_, curve)| curve))
        });
        Summary {
            pair: &self.pair,
            names: &self.names,
            tuned: &self.tuning.tuned,
            sets: sets.collect(),
        }
    }

    /// The tuning, unless the run has one system as it is.
    fn mixing(&self) -> Option<&CrossValidated> {
        Some(&self.tuning).filter(|tuning| !tuning.tuned.weights.changes_nothing())
    }

    /// Reasons to doubt the mix.
    pub fn warnings(&self) -> Vec<String> {
        self.mixing().map(|tuning| tuning.warnings(&self.sets[0].names())).unwrap_or_default()
    }

    /// The contents of `scores.json`.
    pub fn to_json(&self) -> String {
        let (mut all, dev) = (self.summary().to_json(), &self.sets[0].comparison);
        all["tuning"]["held_out"] = json!(self.tuning.held_out);
        all["tuning"]["splits"] = json!(self.tuning.splits);
        all["tuning"]["warnings"] = json!(self.warnings());
        if let Some(mix) = dev.systems.get(self.names.len()) {
            all["held_out"] = json!({
                COMBINED: self.sets[0].signer.sign(&mix.scores), "intervals": { COMBINED: mix.intervals }, "differences": dev.differences,
            });
        }
        for (name, system) in self.names.iter().zip(&dev.systems) {
            all["labels"][name] = json!(system.name);
        }
        for set in &self.sets {
            for (name, system) in self.names.iter().zip(&set.comparison.systems) {
                all[&set.name][name] = set.signer.sign(&system.scores);
            }
            all["class_differences"][&set.name] = json!(set.class_differences);
            all["signatures"][&set.name] = json!(set.signature);
        }
        format!("{all:#}\n")
    }

    /// The contents of `report.html`, and its plots.
    pub fn to_report(&self) -> Result<Rendered> {
        Rendered::new(&self.sets, self.mixing())
    }

    /// In percent: the λ curve, the paper's Table 1 for each file, and the tuning.
    pub fn tables(&self) -> Vec<Table> {
        let curves = Analysis::lambda_table(&self.sets).filter(|_| self.sets[0].lambda.is_some());
        let tuning = self.mixing().map(|tuning| self.sets[0].tuning_table(tuning));
        let all =
            curves.into_iter().chain(self.sets.iter().map(Analysis::paper_table)).chain(tuning);
        all.map(Table::with_booktabs).collect()
    }

    /// The same as it is displayed, in the paper's fractions.
    pub(crate) fn displayed(&self) -> Vec<Table> {
        let summary = self.summary();
        let f_scores = summary.f_scores().zip(&self.sets).map(|(mut table, set)| {
            table.warn(&set.mix_warning().filter(|_| set.name != "dev"));
            table.signature = Some(set.signature.clone());
            table
        });
        let tuning =
            self.mixing().map(|tuning| tables::validation(Scale::Fraction, tuning, &self.names[0]));
        summary.curves().into_iter().chain(f_scores).chain(tuning).collect()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&tables::render(&self.displayed(), Style::Text))
    }
}
