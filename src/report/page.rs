//! Filling the page's template.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::blocks::{Blocks, fill, for_script};
use super::breakdowns;
use super::contents::Report;
use super::examples::Set;
use super::plots;
use crate::Result;
use crate::combine::Tuned;
use crate::evaluate::Analysis;

/// The most buckets in the table of a breakdown, and in one that has a plot.
const MOST_BUCKETS: usize = 50;
const MOST_PANELS: usize = 12;

/// A report, ready to be written.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// The page, with its plots, data, styles and script inside.
    pub html: String,
    /// The name and the contents of each plot's files: SVG, PDF, and its numbers as CSV.
    pub plots: Vec<(String, Vec<u8>)>,
}

/// What the script reads.
#[derive(Serialize)]
struct Data<'a> {
    classes: Vec<&'a str>,
    sets: Vec<Set<'a>>,
    downloads: &'a BTreeMap<String, String>,
}

impl Rendered {
    /// The report of some files with the same systems, such as dev and test. The last comes first.
    pub fn new(analyses: &[Analysis], tuned: Option<&Tuned>) -> Result<Self> {
        Report { sets: analyses, tuned, apt: None }.page()
    }
}

impl Report<'_> {
    /// The page, on which the main file comes first.
    pub fn page(&self) -> Result<Rendered> {
        if let Some(apt) = self.apt {
            return Ok(Rendered {
                html: super::apt::page(apt, self.set(None)?)?,
                plots: Vec::new(),
            });
        }
        let (analyses, pair, mut blocks) = (self.sets, &self.set(None)?.pair, Blocks::default());
        let sets: Vec<_> =
            analyses.iter().rev().map(|one| blocks.set(one)).collect::<Result<_>>()?;

        let mut mix = Vec::from_iter(self.tuning_table().map(|table| blocks.table(&table, None)));
        if let Some(table) = self.lambda_table() {
            let plot = plots::lambda(analyses, self.curves())?;
            mix.extend([blocks.plot(plot), blocks.table(&table, None)]);
        }
        let mut learning = Vec::new();
        for (system, entry) in analyses.iter().take(1).flat_map(|one| &one.entries).enumerate() {
            learning.extend(
                plots::learning(system, entry, pair.name())?
                    .into_iter()
                    .map(|plot| blocks.plot(plot)),
            );
        }

        let data = Data {
            classes: pair.classes().map(|class| pair.class_name(class)).collect(),
            sets: analyses.iter().rev().map(Set::new).collect::<Result<_>>()?,
            downloads: &blocks.downloads,
        };
        let data = for_script(&data)?;
        let overlap: Vec<_> =
            analyses.iter().flat_map(|set| &set.overlap).map(ToString::to_string).collect();
        let context = json!({
            "verdict": self.verdict(), "overlap": overlap, "warnings": self.set(None)?.warnings(),
            "pair": pair.name(), "sets": sets, "mix": mix, "learning": learning, "data": data,
            "scripts": [
                include_str!("page/common.js"), include_str!("page/search.js"), include_str!("page/example.js"),
                include_str!("page/filters.js"), include_str!("page/navigation.js"), include_str!("page/main.js"),
            ],
        });
        Ok(Rendered { html: fill("page.html", context)?, plots: blocks.plots })
    }
}

impl Blocks {
    fn set(&mut self, analysis: &Analysis) -> Result<Value> {
        let set = Some(analysis);
        let (mut scores, mut classes) = (Vec::new(), vec![self.plot(plots::f_scores(analysis)?)]);
        for table in analysis.summary() {
            if table.name == "classes" { &mut classes } else { &mut scores }
                .push(self.table(&table, set));
        }
        let differences = analysis.class_differences.iter().map(breakdowns::class_differences);
        classes.extend(differences.map(|table| self.table(&table, set)));

        let mut confusion = Vec::new();
        for (system, table) in analysis.comparison.confusion_tables().enumerate() {
            let (mut block, plot) =
                (self.table(&table, set), self.plot(plots::confusion(analysis, system)?));
            // The table is the heat map of the page, and the picture is there to be saved.
            for format in ["PDF", "SVG"] {
                block["downloads"][format] = plot["downloads"][format].clone();
            }
            confusion.push(block);
        }

        let mut breakdowns = Vec::new();
        for (index, division) in analysis.divisions.iter().enumerate() {
            let (breakdown, buckets) =
                (analysis.breakdown(&division.name, MOST_BUCKETS)?, division.buckets.len());
            let mut blocks = Vec::new();
            if (2..=MOST_PANELS).contains(&buckets) {
                blocks.push(self.plot(plots::buckets(analysis, index, &breakdown)?));
            }
            for mut table in analysis.breakdown_tables(&breakdown) {
                if buckets > MOST_BUCKETS {
                    table.note(format!("These are the {MOST_BUCKETS} largest of {buckets} buckets; `compare --breakdown` prints them all."));
                }
                blocks.push(self.table(&table, set));
            }
            let is_open = analysis.breakdowns.iter().any(|asked| asked.name == division.name);
            breakdowns.push(json!({ "name": division.name, "open": is_open, "blocks": blocks }));
        }
        Ok(json!({
            "name": analysis.name, "short_name": analysis.short_name(), "file": analysis.file_name(),
            "gaps": analysis.gaps.ids().len(), "table_1": self.table(&analysis.table_1(), set),
            "scores": scores, "classes": classes, "confusion": confusion, "breakdowns": breakdowns,
        }))
    }
}
