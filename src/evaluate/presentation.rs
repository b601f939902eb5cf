//! An analysis as tables and as JSON.

use serde_json::{Value, json};

use super::analysis::Analysis;
use super::breakdown::Breakdown;
use super::class_differences::ClassDifferences;
use crate::combine::{CrossValidated, Point};
use crate::report::tables::{self, Scale, Table};

impl Analysis {
    /// Those of the comparison, and one if the mix is below a single system.
    pub fn warnings(&self) -> Vec<String> {
        self.comparison.warnings.iter().cloned().chain(self.mix_warning()).collect()
    }

    pub(crate) fn mix_warning(&self) -> Option<String> {
        let systems = &self.comparison.systems;
        let parts = &systems[..self.comparison.contributions.len()];
        let (mix, recall) =
            (systems[self.singles..].last()?, |at: usize| 100.0 * systems[at].scores.macro_recall);
        let best = (0..parts.len()).max_by(|&a, &b| recall(a).total_cmp(&recall(b)))?;
        let own = recall(systems.len() - 1);
        (recall(best) > own + 1e-9).then(|| {
            let (mix, part, name) = (&mix.name, &parts[best].name, &self.name);
            format!("`{mix}` is worse than `{part}` alone: its macro-R on {name} is {own:.2}%, against {:.2}%", recall(best))
        })
    }

    /// The tables, in percent: those of the comparison, the confusion matrices, the
    /// differences by class and the breakdowns.
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = self.summary();
        tables.extend(self.comparison.confusion_tables());
        tables.extend(self.class_difference_tables());
        tables.extend(self.breakdowns.iter().map(Breakdown::table));
        tables
    }

    /// The tables of the comparison, with the signature.
    pub(crate) fn summary(&self) -> Vec<Table> {
        let mut tables = self.comparison.tables();
        tables[0].warn(&self.mix_warning());
        self.sign(&mut tables[0]);
        if let Some(apt) = &self.apt {
            tables[0].note("Here all of OTHER is one class, and equivalent classes earn nothing.");
            tables.splice(..0, apt.tables());
        }
        tables
    }

    pub(crate) fn class_difference_tables(&self) -> impl Iterator<Item = Table> {
        self.class_differences.iter().map(ClassDifferences::table)
    }

    /// Table 1 of Hardmeier (2016), with the best and the significant marked.
    pub fn paper_table(&self) -> Table {
        let mut table = self.comparison.paper_table(&self.set(), self.untested);
        self.sign(&mut table);
        table
    }

    /// The λ curves of some files.
    pub(crate) fn all_curves(analyses: &[Self]) -> Vec<(&str, &[Point])> {
        let all = analyses.iter().flat_map(|one| &one.curves);
        all.map(|(name, curve)| (name.as_str(), &curve[..])).collect()
    }

    /// Those curves in percent, if there are any.
    pub(crate) fn lambda_table(analyses: &[Self]) -> Option<Table> {
        let curves = Self::all_curves(analyses);
        let first = analyses.first().filter(|_| !curves.is_empty())?;
        Some(tables::curves_in(Scale::Percent, &curves, first.objective, first.lambda))
    }

    /// How the mix of these systems was tuned, in percent and under their labels.
    pub(crate) fn tuning_table(&self, tuning: &CrossValidated) -> Table {
        let mut table = tables::validation(Scale::Percent, tuning, &self.entries[0].name);
        table.warn(&tuning.warnings(&self.names()));
        table
    }

    fn sign(&self, table: &mut Table) {
        if let Some(mix) = self.untested {
            let name = &self.entries[mix].name;
            table.note(format!("{name} was tuned on this file, so it is tested held out: each document is predicted by weights tuned without it."));
        }
        table.signature = Some(self.signature.clone()).filter(|signature| !signature.is_empty());
    }

    /// The comparison's figures, the differences by class, the breakdowns and the signature.
    pub fn to_json(&self) -> Value {
        let mut all = json!(self.comparison);
        for (index, system) in self.comparison.systems.iter().enumerate() {
            all["systems"][index]["scores"] = self.signer.sign(&system.scores);
        }
        all["class_differences"] = json!(self.class_differences);
        all["breakdowns"] = json!(self.breakdowns);
        self.apt.iter().for_each(|apt| all["apt"] = json!(apt));
        all["signature"] = json!(self.signature);
        all
    }
}
