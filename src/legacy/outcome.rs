//! [`run::Outcome`] without the held-out tests.

use std::fmt;

use pronomix_task::{Gaps, Pair, TaskFile};

use super::report::{Page, Report, Section};
use crate::Result;
use crate::combine::{Point, Tuned};
use crate::compare::{Comparison, Entry};
use crate::run::{self, Summary};
use crate::tables::{self, Style, Table};

#[derive(Clone, Debug)]
pub struct ScoredSet {
    pub name: &'static str,
    pub file: TaskFile,
    pub gaps: Gaps,
    pub entries: Vec<Entry>,
    pub comparison: Comparison,
    pub curve: Vec<Point>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub pair: Pair,
    pub names: Vec<String>,
    pub tuned: Tuned,
    pub sets: Vec<ScoredSet>,
}

impl Outcome {
    pub(super) fn of(outcome: &run::Outcome) -> Self {
        let Summary { pair, names, tuned, sets } = outcome.summary();
        let sets = ["dev", "test"].into_iter().zip(sets).zip(&outcome.sets);
        let sets = sets.map(|((name, (_, comparison, curve)), analysis)| ScoredSet {
            name,
            file: analysis.file.clone(),
            gaps: analysis.gaps.clone(),
            entries: analysis.entries[..names.len()].to_vec(),
            comparison: comparison.clone(),
            curve: curve.to_vec(),
        });
        Self {
            pair: pair.clone(),
            names: names.to_vec(),
            tuned: tuned.clone(),
            sets: sets.collect(),
        }
    }

    fn summary(&self) -> Summary<'_> {
        let sets = self.sets.iter().map(|set| (set.name, &set.comparison, &set.curve[..]));
        Summary { pair: &self.pair, names: &self.names, tuned: &self.tuned, sets: sets.collect() }
    }

    fn tuning_table(&self) -> Option<Table> {
        (!self.tuned.weights.changes_nothing()).then(|| tables::trials(&self.tuned))
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.summary().to_json())
    }

    pub fn to_page(&self) -> Result<Page> {
        let sections =
            self.sets.iter().map(|ScoredSet { name, file, gaps, entries, comparison, curve }| {
                Section { name, file, gaps, entries, comparison, curve }
            });
        let (objective, lambda) = (self.tuned.objective, self.tuned.weights.lambda());
        let tuning = self.tuning_table();
        Report { pair: &self.pair, sections: sections.collect(), objective, lambda, tuning }
            .render()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = self.summary();
        let shown =
            summary.curves().into_iter().chain(summary.f_scores()).chain(self.tuning_table());
        formatter.write_str(&tables::render(&shown.collect::<Vec<_>>(), Style::Text))
    }
}
