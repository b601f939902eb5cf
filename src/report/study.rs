//! A study's figures over its repeats: as a table, as JSON and as a plot.

use pronomix_task::{Measure, Overlap, Pair};
use serde_json::{Map, json};
use toml::Value;

use super::json::key;
use super::plots::{About, Lines, label};
use super::tables::{Cell, Table};
use crate::Result;
use crate::evaluate::{Repeated, TunedOn, Variant};

/// A setting's value as a user types it.
pub(crate) fn typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(crate) struct Results {
    pub pair: Pair,
    /// The names of the files that were scored.
    pub files: String,
    /// The settings that were varied.
    pub keys: Vec<String>,
    pub variants: Vec<Variant>,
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
        let mut table = Table::new("Scores of the runs", header)
            .named("study")
            .on(self.pair.name(), &self.files);
        table.stub = self.keys.len() + 1;
        table.span = if repeats > 1 { 2 } else { 1 };
        for variant in &self.variants {
            for sets in variant.systems() {
                let tuned = sets.iter().filter(|one| one.tuned_on == TunedOn::ThisFile);
                let name = match tuned.map(|one| one.set.as_str()).collect::<Vec<_>>().join(" and ")
                {
                    tuned if tuned.is_empty() => sets[0].system.clone(),
                    tuned => format!("{} (tuned on {tuned})", sets[0].system),
                };
                let names = variant.values.iter().map(typed).chain([name]);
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
        let mut all = self.variants.iter().flat_map(|variant| &variant.figures);
        if all.any(|one| one.tuned_on == TunedOn::OtherFolds) {
            table.note("On the text that it was tuned on, the mix is held out unless its name says otherwise.");
        }
        table.with_overlap(self.overlap())
    }

    fn overlap(&self) -> impl Iterator<Item = &Overlap> {
        self.variants.iter().flat_map(|variant| &variant.overlap)
    }

    /// The contents of `study.json`.
    pub fn to_json(&self) -> String {
        let describe = |variant: &Variant| {
            let settings =
                self.keys.iter().cloned().zip(variant.values.iter().map(|value| json!(value)));
            let mut all = json!({ "settings": Map::from_iter(settings), "runs": variant.folders, "overlap": variant.overlap });
            for one in &variant.figures {
                if one.tuned_on == TunedOn::ThisFile {
                    all[&one.set][&one.system]["tuned_on_this_file"] = true.into();
                }
                for measure in [Measure::MacroRecall, Measure::MacroF, Measure::Accuracy] {
                    let (mean, deviation) = one.summary(measure);
                    let each: Vec<_> = one.scores.iter().map(|scores| scores.by(measure)).collect();
                    all[&one.set][&one.system][key(measure)] =
                        json!({ "mean": mean, "deviation": deviation, "repeats": each });
                }
            }
            all
        };
        let variants: Vec<_> = self.variants.iter().map(describe).collect();
        let (pair, measure) = (self.pair.name(), self.pair.measure());
        format!("{:#}\n", json!({ "pair": pair, "measure": measure, "variants": variants }))
    }

    /// The mean official score across the variants, with a line for each system and set:
    /// as SVG, and as PDF.
    pub fn plot(&self) -> Result<[Vec<u8>; 2]> {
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
        let (varied, ticks) = (self.keys.join(", "), self.variants.iter().map(tick).collect());
        let has_overlap = self.overlap().next().is_some();
        let title = format!("Varying {}, {}", label(&varied), self.pair.name());
        let names = ["system".to_owned(), varied, format!("{measure} (%)")];
        let lines = Lines { series, names, mark: None, values: None, ticks };
        let plot = lines.plot(About { name: "study".to_owned(), title, has_overlap })?;
        Ok([plot.svg.into(), plot.pdf])
    }
}
