//! The tables of one file.

use super::breakdowns::{breakdown, bucket_differences, class_differences};
use super::tables::{Table, one_line};
use crate::evaluate::{Analysis, Breakdown, GOLD, TunedOn};

impl Analysis {
    /// The tables, in percent: those of the comparison, the confusion matrices, the
    /// differences by class and the breakdowns.
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = self.summary();
        tables.extend(self.comparison.confusion_tables());
        tables.extend(self.class_differences.iter().map(class_differences));
        tables.extend(self.breakdowns.iter().flat_map(|by| self.breakdown_tables(by)));
        tables.into_iter().map(|table| self.with_file(table)).collect()
    }

    /// The scores in each bucket, and then the differences if there are any.
    pub(super) fn breakdown_tables(&self, by: &Breakdown) -> Vec<Table> {
        let tables = [breakdown(by), bucket_differences(by, self.comparison.measure)];
        tables.into_iter().filter(|table| !table.is_empty()).collect()
    }

    /// A table that names this file, and any overlap.
    pub(super) fn with_file(&self, table: Table) -> Table {
        table.on(&self.title(), &self.file_name()).with_overlap(&self.overlap)
    }

    /// The tables of the comparison, with the warnings and the signature.
    pub(super) fn summary(&self) -> Vec<Table> {
        let mut tables = self.comparison.tables();
        tables[0].warn(self.warnings());
        self.sign(&mut tables[0]);
        let is_tuned_here = self.entries.iter().any(|entry| entry.tuned_on != TunedOn::OtherText);
        if let Some(table) = tables.iter_mut().find(|table| table.name == "contributions")
            && is_tuned_here
            && self.comparison.mix_is_tuned
        {
            table.note("The weights were tuned on this file, and these scores are not held out.");
        }
        tables
    }

    /// Table 1 of Hardmeier (2016), with the best and the significant marked.
    pub fn paper_table(&self) -> Table {
        self.with_file(self.table_1())
    }

    /// The same for a page, which names the file and any overlap at its top.
    pub(super) fn table_1(&self) -> Table {
        let mut table = self.comparison.f_scores(&self.title());
        self.sign(&mut table);
        table
    }

    fn sign(&self, table: &mut Table) {
        let any =
            |on| self.entries.iter().find(|entry| entry.tuned_on == on).map(|entry| &entry.name);
        if let Some(name) = any(TunedOn::ThisFile) {
            table.note(format!("The scores of {name} are optimistic, as its weights were tuned on this file. It is not tested."));
        }
        if let Some(name) = any(TunedOn::OtherFolds) {
            table.note(format!(
                "In {name}, each document is predicted by weights that were tuned without it."
            ));
        }
        table.signature = Some(self.signature.to_string());
    }

    /// The pair and the file in a few words, such as `en-fr test`.
    pub(super) fn title(&self) -> String {
        match self.name.as_str() {
            GOLD => self.file_name(),
            name => format!("{} {name}", self.pair.name()),
        }
    }

    /// The same without the pair.
    pub(super) fn short_name(&self) -> String {
        if self.name == GOLD { self.file_name() } else { self.name.clone() }
    }

    pub(super) fn file_name(&self) -> String {
        one_line(&self.file.path().file_name().unwrap_or_default().to_string_lossy())
    }
}
