//! Filling the page's template.

use std::collections::BTreeMap;

use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::{Value, json};

use super::breakdowns;
use super::canvas::Plot;
use super::contents::Report;
use super::examples::Set;
use super::plots::{self, file_part};
use super::tables::{self, Style, Table};
use crate::combine::Tuned;
use crate::evaluate::Analysis;
use crate::{Error, Result};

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

/// Makes the blocks of the template, and keeps what their buttons save.
#[derive(Default)]
struct Blocks {
    downloads: BTreeMap<String, String>,
    plots: Vec<(String, String)>,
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

/// Fills the template of a page, and gives it the style.
pub(super) fn fill(template: &str, mut context: Value) -> Result<String> {
    context["style"] = include_str!("page/style.css").into();
    let page = Environment::new().render_named_str("page.html", template, Serde(&context));
    Ok(page.map_err(refuse)? + "\n")
}

fn refuse(error: impl std::error::Error) -> Error {
    Error::Request(format!("cannot write the report: {error}"))
}

impl Report<'_> {
    /// The page, on which the main file comes first.
    pub fn page(&self) -> Result<Rendered> {
        let (analyses, pair, mut blocks) = (self.sets, &self.set(None)?.pair, Blocks::default());
        let sets: Vec<_> =
            analyses.iter().rev().map(|one| blocks.set(self, one)).collect::<Result<_>>()?;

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
        // In JSON, `\u003c` is `<`: so no sentence can close the script element.
        let data = serde_json::to_string(&data).map_err(refuse)?.replace('<', "\\u003c");
        let overlap: Vec<_> =
            analyses.iter().flat_map(|set| &set.overlap).map(ToString::to_string).collect();
        let context = json!({
            "overlap": overlap,
            "pair": pair.name(), "sets": sets, "mix": mix, "learning": learning, "data": data,
            "scripts": [
                include_str!("page/search.js"), include_str!("page/example.js"),
                include_str!("page/filters.js"), include_str!("page/main.js"),
            ],
        });
        Ok(Rendered { html: fill(include_str!("page/page.html"), context)?, plots: blocks.plots })
    }
}

impl Blocks {
    fn set(&mut self, report: &Report<'_>, analysis: &Analysis) -> Result<Value> {
        let set = Some(analysis);
        let summary = report.with_apt(analysis, analysis.summary());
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

    /// With a `set`, its cells lead to the examples.
    fn table(&mut self, table: &Table, set: Option<&Analysis>) -> Value {
        // The page names any overlap at its top, and a saved table needs to name it itself.
        let html = tables::linked_html(table, set.map(|set| set.name.as_str()));
        let table = &table.clone().with_overlap(set.iter().flat_map(|set| &set.overlap));
        let set = set.map(|set| set.name.as_str());
        let stem = set
            .into_iter()
            .chain([table.name.as_str(), "table"])
            .map(file_part)
            .collect::<Vec<_>>()
            .join("-");
        let latex =
            self.offer(&stem, "tex", tables::render(std::slice::from_ref(table), Style::Latex));
        let csv = self.offer(&stem, "csv", tables::to_csv(table));
        json!({
            "title": table.title, "table": html,
            "downloads": { "LaTeX": latex, "CSV": csv },
        })
    }

    fn plot(&mut self, Plot { name, title, svg, csv }: Plot) -> Value {
        let downloads = json!({ "SVG": self.offer(&name, "svg", svg.clone()), "CSV": self.offer(&name, "csv", csv.clone()) });
        let block = json!({ "title": title, "plot": svg, "downloads": downloads });
        self.plots.extend([(format!("{name}.svg"), svg), (format!("{name}.csv"), csv)]);
        block
    }

    /// Keeps a file for a button, under a name that no other has.
    fn offer(&mut self, stem: &str, ending: &str, contents: String) -> String {
        let mut name = format!("{stem}.{ending}");
        if self.downloads.contains_key(&name) {
            name = format!("{stem}-{}.{ending}", self.downloads.len());
        }
        self.downloads.insert(name.clone(), contents);
        name
    }
}
