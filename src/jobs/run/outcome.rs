//! The results of a run: as tables, as JSON and as a page.

use std::fmt;
use std::path::PathBuf;

use pronomix_task::{Overlap, Pair};
use serde_json::json;

use crate::combine::Tuned;
use crate::evaluate::{Analysis, TUNED_HERE, TunedOn};
use crate::report::tables::{self, Style, Table};
use crate::report::{Report, json};
use crate::store::names::COMBINED;

/// The result of a run. Displayed, it is the λ curve, the paper's Table 1, the tuning
/// and the verdict.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The language pair.
    pub pair: Pair,
    /// The name of each system in files, and last that of their mix if there is one.
    pub names: Vec<String>,
    /// The mix, and how it was chosen.
    pub tuning: Tuned,
    /// Dev, on which the mix is tested held out, and then test unless it is blind.
    pub sets: Vec<Analysis>,
    /// The text that dev and test share with what the systems have learnt from.
    pub overlap: Vec<Overlap>,
    /// The files that it was made from.
    pub inputs: Vec<PathBuf>,
}

impl Outcome {
    /// All its tables, and its page.
    pub fn report(&self) -> Report<'_> {
        let tuned = Some(&self.tuning).filter(|tuned| !tuned.weights.changes_nothing());
        Report { sets: &self.sets, tuned, apt: None }
    }

    /// The contents of `scores.json`.
    pub fn to_json(&self) -> String {
        let (lambda, dev) = (self.tuning.weights.lambda(), &self.sets[0]);
        let mut all = json!({ "pair": self.pair.name(), "lambda": lambda, "tuning": self.tuning });
        all["measure"] = json!(self.pair.measure());
        let labels = dev.names().into_iter().map(|name| name.trim_end_matches(TUNED_HERE));
        all["labels"] = self.names.iter().zip(labels).collect();
        all["verdict"] = self.report().verdict().into();
        all["overlap"] = json!(self.overlap);
        for set in &self.sets {
            for (name, system) in self.names.iter().zip(&set.comparison.systems) {
                all[&set.name][name] = json::scores(&system.scores, &set.signature);
                all["intervals"][&set.name][name] = json::intervals(&set.comparison, system);
                match system.tuned_on {
                    TunedOn::OtherText => {}
                    TunedOn::ThisFile => all["mix_is"][&set.name] = "tuned on this file".into(),
                    TunedOn::OtherFolds => all["mix_is"][&set.name] = "held out".into(),
                }
            }
            all["differences"][&set.name] = json::differences(&set.comparison);
            all["curve"][&set.name] = json!(set.curves.first().map_or(&[][..], |(_, curve)| curve));
            all["class_differences"][&set.name] = json!(set.class_differences);
            all["signatures"][&set.name] = set.signature.to_string().into();
        }
        if let Some(mix) = dev.comparison.systems.get(self.names.len()) {
            all["held_out"] = json!({
                COMBINED: json::scores(&mix.scores, &dev.signature),
                "intervals": { COMBINED: json::intervals(&dev.comparison, mix) },
                "differences": all["differences"]["dev"],
            });
        }
        format!("{all:#}\n")
    }

    /// In percent: the λ curve, the paper's Table 1 for each file, and the tuning.
    pub fn tables(&self) -> Vec<Table> {
        let curves = self.report().lambda_table().filter(|_| self.sets[0].lambda.is_some());
        let f_scores = self.sets.iter().map(|set| {
            let mut table = set.paper_table();
            table.warn(set.warnings());
            table
        });
        curves.into_iter().chain(f_scores).chain(self.report().tuning_table()).collect()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = self.report().verdict().join("\n");
        writeln!(formatter, "{}\n{verdict}", tables::render(&self.tables(), Style::Text))
    }
}
