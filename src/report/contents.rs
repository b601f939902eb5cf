//! All that a comparison or a run has to show, and which of its tables a name stands for.

use serde_json::Value;

use super::breakdowns::class_differences;
use super::tables::{self, Table};
use super::{apt, tuning};
use crate::combine::Tuned;
use crate::evaluate::{Analysis, Point};
use crate::translations::apt::Apt;
use crate::{Error, Result};

/// The tables that a run may have for dev and for test.
const RUN_TABLES: [&str; 9] = [
    "scores",
    "f-scores",
    "classes",
    "differences",
    "class-differences",
    "contributions",
    "confusion",
    "lambda",
    "tuning",
];
const RUN_BREAKDOWNS: [&str; 4] = ["pronoun", "length", "gaps-in-sentence", "document"];

/// The results of the same systems on one file or more.
#[derive(Clone, Copy, Default)]
pub struct Report<'a> {
    /// Such as dev and then test. The last is the main one.
    pub(crate) sets: &'a [Analysis],
    /// How the mix was tuned on the first.
    pub(crate) tuned: Option<&'a Tuned>,
    /// If the systems are translations, their scores by APT.
    pub(crate) apt: Option<&'a Apt>,
}

/// `dev-scores` is the table `scores` of dev.
fn split_set(name: &str) -> (Option<&str>, &str) {
    match name.split_once('-') {
        Some((set @ ("dev" | "test"), name)) => (Some(set), name),
        _ => (None, name),
    }
}

impl<'a> Report<'a> {
    /// Refuses a name that no run has, before one has trained for an hour.
    pub fn check_run_table(name: &str) -> Result<()> {
        let prefix = name.strip_suffix(split_set(name).1).unwrap_or_default();
        let by =
            ["by", "differences-by"].map(|kind| RUN_BREAKDOWNS.map(|by| format!("{kind}-{by}")));
        let known = RUN_TABLES.into_iter().chain(by.as_flattened().iter().map(String::as_str));
        let known: Vec<_> = known.map(|own| format!("{prefix}{own}")).collect();
        tables::require(
            name.split(':').next().unwrap_or(name),
            known.iter().map(|own| &**own).collect(),
        )
    }

    /// The tables of that name, which are the main file's unless it starts with `dev-` or `test-`.
    pub fn find(&self, name: &str) -> Result<Vec<Table>> {
        let (set, name) = split_set(name);
        let analysis = self.set(set)?;
        let is_differences = name.starts_with("differences-");
        let Some(by) = name.trim_start_matches("differences-").strip_prefix("by-") else {
            return tables::find(&self.tables_of(analysis), name);
        };
        let tables = analysis.breakdown_tables(&analysis.breakdown(by, usize::MAX)?);
        let table = tables.into_iter().nth(is_differences.into());
        let table = table.ok_or_else(|| Error::Request(format!("`{name}` needs two systems")))?;
        Ok(vec![analysis.with_file(table)])
    }

    /// All the tables of the main file, and those of the mix.
    pub fn tables(&self) -> Result<Vec<Table>> {
        Ok(self.tables_of(self.set(None)?))
    }

    /// The file of that name, or else the main one.
    pub fn set(&self, name: Option<&str>) -> Result<&'a Analysis> {
        self.sets.iter().rfind(|set| name.is_none_or(|name| set.name == name)).ok_or_else(|| {
            let name = name.unwrap_or("any file");
            Error::Request(format!(
                "there are no tables for {name}: it is blind, or was not compared"
            ))
        })
    }

    /// The main file's figures.
    pub fn to_json(self) -> Result<Value> {
        let analysis = self.set(None)?;
        let mut all = analysis.to_json();
        match self.apt {
            Some(apt) => all["apt"] = apt::to_json(apt, analysis),
            None => all["verdict"] = self.verdict().into(),
        }
        Ok(all)
    }

    /// If the systems are translations, each of their errors in its sentence.
    pub(crate) fn errors_as_text(&self) -> String {
        self.apt.map(apt::errors_as_text).unwrap_or_default()
    }

    fn tables_of(&self, analysis: &Analysis) -> Vec<Table> {
        let mut tables = analysis.tables();
        if let Some(apt) = self.apt {
            tables[0].note("Here all of OTHER is one class, and equivalent classes earn nothing.");
            let own = apt::tables(apt, analysis, |name| &name.full);
            let own = own.into_iter().chain([apt::errors(apt)]);
            tables.splice(..0, own.map(|table| analysis.with_file(table)));
        }
        // Whoever names two systems gets them in that order.
        for two in &analysis.class_differences {
            let mut table = analysis.with_file(class_differences(&two.reversed()));
            table.is_unlisted = true;
            tables.push(table);
        }
        tables.push(analysis.paper_table());
        tables.extend(self.lambda_table().into_iter().chain(self.tuning_table()));
        tables
    }

    /// The λ curve of each file that has one.
    pub(super) fn curves(&self) -> Vec<(String, Vec<Point>)> {
        self.sets.iter().flat_map(|set| set.curves.clone()).collect()
    }

    pub(crate) fn lambda_table(&self) -> Option<Table> {
        let first = self.sets.first()?;
        let table = tuning::curves(&self.curves(), first.objective, first.lambda)?;
        let files = self.sets.iter().map(Analysis::file_name).collect::<Vec<_>>().join(" and ");
        let overlap = self.sets.iter().flat_map(|set| &set.overlap);
        Some(table.on(first.pair.name(), &files).with_overlap(overlap))
    }

    pub(crate) fn tuning_table(&self) -> Option<Table> {
        // Tuning knows the systems by their names in files, and the report by their labels.
        let (mut tuned, entries) = (self.tuned?.clone(), &self.sets.first()?.entries);
        let mut labels = self.tuned?.weights.names().zip(entries.iter().map(|entry| &entry.name));
        if let Some(gain) = &mut tuned.gain
            && let Some((name, label)) = labels.find(|(name, _)| *name == gain.over)
        {
            let [quoted, labelled] = [name, label].map(|name| format!("`{name}`"));
            tuned.warnings.iter_mut().for_each(|one| *one = one.replace(&quoted, &labelled));
            gain.over = label.clone();
        }
        let mut table = tuning::trials(&tuned, &entries[0].name);
        table.warn(tuned.warnings);
        Some(self.sets[0].with_file(table))
    }
}
