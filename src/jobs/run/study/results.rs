//! A study's figures over its repeats: as a table, as JSON and as a plot.

use std::path::Path;

use pronomix_task::{Measure, Pair, Scores, output};
use serde_json::{Map, json};
use toml::Value;

use crate::jobs::run::outcome::Outcome;
use crate::report::tables::{self, Cell, Style, Table};
use crate::{Result, report};

/// A setting's value as a user types it.
pub(super) fn typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// One system's scores on one set, in each repeat.
struct Repeated {
    system: String,
    set: String,
    scores: Vec<Scores>,
}

impl Repeated {
    /// The mean, and the sample's standard deviation if there are several repeats.
    fn summary(&self, measure: Measure) -> (f64, Option<f64>) {
        let (figures, count) = (self.scores.iter().map(|one| one.by(measure)), self.scores.len());
        let mean = figures.clone().sum::<f64>() / count as f64;
        let squares: f64 = figures.map(|figure| (figure - mean).powi(2)).sum();
        (mean, (count > 1).then(|| (squares / (count - 1) as f64).sqrt()))
    }
}

/// The runs that have the same settings.
pub(super) struct Variant {
    values: Vec<Value>,
    folders: Vec<String>,
    figures: Vec<Repeated>,
}

impl Variant {
    pub fn new(values: Vec<Value>) -> Self {
        Self { values, folders: Vec::new(), figures: Vec::new() }
    }

    pub fn add(&mut self, folder: &str, outcome: &Outcome) {
        self.folders.push(folder.to_owned());
        for (index, system) in outcome.names.iter().enumerate() {
            for set in &outcome.sets {
                // On dev, the mix held out comes last, after the mix as it was tuned.
                let all = &set.comparison.systems;
                let is_last = index + 1 == outcome.names.len();
                let scores = all[if is_last { all.len() - 1 } else { index }].scores.clone();
                let (system, set) = (system.clone(), set.name.clone());
                match self.figures.iter_mut().find(|one| (&one.system, &one.set) == (&system, &set))
                {
                    Some(repeated) => repeated.scores.push(scores),
                    None => self.figures.push(Repeated { system, set, scores: vec![scores] }),
                }
            }
        }
    }

    fn systems(&self) -> impl Iterator<Item = &[Repeated]> {
        self.figures.chunk_by(|a, b| a.system == b.system)
    }
}

pub(crate) struct Results {
    pub(super) pair: Pair,
    /// The settings that were varied.
    pub(super) keys: Vec<String>,
    pub(super) variants: Vec<Variant>,
}

impl Results {
    /// The official score and the accuracy of each variant's systems, in percent.
    pub fn table(&self) -> Table {
        let mut measures = vec![self.pair.measure(), Measure::Accuracy];
        measures.dedup();
        let (first, mut header) = (&self.variants[0], self.keys.clone());
        let repeats = first.folders.len();
        header.push("system".to_owned());
        for measure in &measures {
            for Repeated { set, .. } in first.systems().take(1).flatten() {
                header.push(format!("{set} {measure}"));
                header.extend((repeats > 1).then(|| "SD".to_owned()));
            }
        }
        let mut table = Table::new("", header).named("study").with_booktabs();
        table.stub = self.keys.len() + 1;
        table.span = if repeats > 1 { 2 } else { 1 };
        for variant in &self.variants {
            for sets in variant.systems() {
                let names = variant.values.iter().map(typed).chain([sets[0].system.clone()]);
                let figures =
                    measures.iter().flat_map(|&by| sets.iter().map(move |set| set.summary(by)));
                let figures =
                    figures.flat_map(|(mean, deviation)| [mean].into_iter().chain(deviation));
                table.push_marked(
                    names.map(Cell::text).chain(figures.map(Cell::percent)).map(Into::into),
                );
            }
        }
        if repeats > 1 {
            table.note(format!(
                "Means and standard deviations over {repeats} repeats with other seeds."
            ));
        }
        if first.systems().count() > 1 {
            table.note(
                "On dev the mix is held out, unless it was tuned without folds or λ is fixed.",
            );
        }
        table
    }

    /// The contents of `study.json`.
    pub fn to_json(&self) -> String {
        let measures = [
            ("macro_recall", Measure::MacroRecall),
            ("macro_f1", Measure::MacroF),
            ("accuracy", Measure::Accuracy),
        ];
        let describe = |variant: &Variant| {
            let settings =
                self.keys.iter().cloned().zip(variant.values.iter().map(|value| json!(value)));
            let mut all = json!({ "settings": Map::from_iter(settings), "runs": variant.folders });
            for one in &variant.figures {
                for (name, measure) in measures {
                    let (mean, deviation) = one.summary(measure);
                    let each: Vec<_> = one.scores.iter().map(|scores| scores.by(measure)).collect();
                    all[&one.set][&one.system][name] =
                        json!({ "mean": mean, "deviation": deviation, "repeats": each });
                }
            }
            all
        };
        let variants: Vec<_> = self.variants.iter().map(describe).collect();
        let (pair, measure) = (self.pair.name(), self.pair.measure());
        format!("{:#}\n", json!({ "pair": pair, "measure": measure, "variants": variants }))
    }

    /// The mean official score across the variants, with a line for each system and set.
    fn plot(&self) -> Result<String> {
        let (measure, mut series) = (self.pair.measure(), Vec::<(String, Vec<_>)>::new());
        for (at, variant) in self.variants.iter().enumerate() {
            for one in &variant.figures {
                let name = format!("{}, {}", one.system, one.set);
                let point = (at as f64, 100.0 * one.summary(measure).0);
                match series.iter_mut().find(|(other, _)| *other == name) {
                    Some((_, points)) => points.push(point),
                    None => series.push((name, vec![point])),
                }
            }
        }
        let tick =
            |variant: &Variant| variant.values.iter().map(typed).collect::<Vec<_>>().join(", ");
        let axes = [self.keys.join(", "), format!("{measure} (%)")];
        report::variants(self.pair.name(), axes, self.variants.iter().map(tick).collect(), series)
    }

    pub(super) fn save(&self, out: &Path) -> Result<()> {
        output::write(&out.join("study.csv"), tables::render(&[self.table()], Style::Csv))?;
        output::write(&out.join("study.json"), self.to_json())?;
        let plot = out.join("study.svg");
        match self.keys.is_empty() {
            // An earlier study's plot would not belong to this table.
            true => drop(std::fs::remove_file(plot)),
            false => output::write(&plot, self.plot()?)?,
        }
        Ok(())
    }
}
