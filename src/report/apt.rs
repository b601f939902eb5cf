//! Translations' scores by APT, as tables.

use super::comparison::differences;
use super::tables::{Cell, Table};
use crate::evaluate::Analysis;
use crate::translations::apt::{Apt, CASES};

/// The scores, the cases and, for several translations, the differences.
pub(super) fn tables(apt: &Apt, analysis: &Analysis) -> Vec<Table> {
    let pronouns = analysis.gaps.ids().len();
    let title = format!("APT, the accuracy of pronoun translation, on {pronouns} pronouns");
    let mut scores = Table::new(&title, ["system", "APT", "low", "high"]).named("apt");
    for system in &apt.systems {
        scores.push(&system.name, system.apt.with_ends().map(Cell::percent));
    }
    scores.note(format!("Low and high bound 95% intervals, from {}.", analysis.comparison.method));
    scores.note("A pronoun that differs from the reference's may still be right.");
    scores.signature = Some(apt.signature.to_string());

    let header = ["case", "weight"].into_iter().chain(analysis.names());
    let mut cases = Table::new("Cases", header).named("cases");
    for (case, name) in CASES.iter().enumerate() {
        let counts = apt.systems.iter().map(|system| Cell::count(system.cases[case]));
        cases.push(name, [Cell::Number(apt.weights[case], 2)].into_iter().chain(counts));
    }
    let tests = differences("APT", &apt.differences).named("apt-differences");
    [scores, cases, tests].into_iter().filter(|table| !table.is_empty()).collect()
}
