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
    /// The name and the contents of each plot's SVG file, and of the CSV file of its numbers.
    pub plots: Vec<(String, String)>,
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
            let plot = plots::lambda(&analyses[0], self.curves())?;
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
            "overlap": overlap,
            "pair": pair.name(), "sets": sets, "mix": mix, "learning": learning, "data": data,
            "scripts": [
                include_str!("page/common.js"), include_str!("page/search.js"), include_str!("page/example.js"),
                include_str!("page/filters.js"), include_str!("page/main.js"),
            ],
        });
        Ok(Rendered { html: fill("page.html", context)?, plots: blocks.plots })
    }
}

impl Blocks {
    fn set(&mut self, analysis: &Analysis) -> Result<Value> {
        let set = Some(analysis);
        let summary = analysis.summary();
        let mut scores = vec![self.table(&summary[0], set), self.plot(plots::f_scores(analysis)?)];
        let rest = [analysis.paper_table()].into_iter().chain(summary.into_iter().skip(1));
        scores.extend(
            rest.chain(analysis.class_differences.iter().map(breakdowns::class_differences))
                .map(|table| self.table(&table, set)),
        );

        let mut confusion = Vec::new();
        for (system, table) in analysis.comparison.confusion_tables().enumerate() {
            let (mut block, plot) =
                (self.table(&table, set), self.plot(plots::confusion(analysis, system)?));
            // The table is the heat map of the page, and the picture is there to be saved.
            block["downloads"]["SVG"] = plot["downloads"]["SVG"].clone();
            confusion.push(block);
        }

        let mut breakdowns = Vec::new();
        for (index, division) in analysis.divisions.iter().enumerate() {
            let (breakdown, buckets) =
                (analysis.breakdown(&division.name, MOST_BUCKETS)?, division.buckets.len());
            let (mut table, mut blocks) = (breakdowns::breakdown(&breakdown), Vec::new());
            if buckets > MOST_BUCKETS {
                table.note(format!("These are the {MOST_BUCKETS} largest of {buckets} buckets; `compare --breakdown` prints them all."));
            }
            if (2..=MOST_PANELS).contains(&buckets) {
                blocks.push(self.plot(plots::accuracy(analysis, index, &breakdown)?));
            }
            blocks.push(self.table(&table, set));
            let is_open = analysis.breakdowns.iter().any(|asked| asked.name == division.name);
            breakdowns.push(json!({ "name": division.name, "open": is_open, "blocks": blocks }));
        }
        let file = analysis.file.path().file_name().unwrap_or_default().to_string_lossy();
        Ok(json!({
            "name": analysis.name, "file": file, "gaps": analysis.gaps.ids().len(),
            "scores": scores, "confusion": confusion, "breakdowns": breakdowns,
        }))
    }
}
