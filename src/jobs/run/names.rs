//! What a run's files are called.

use crate::store::card::CARD_FILE;
use crate::systems::WEIGHTS_FILE;

/// What the mix is called in file names and in `scores.json`.
pub(super) const COMBINED: &str = "combined";
pub(super) const PREDICTIONS_FILE: &str = "predictions.txt";
pub(super) const HELD_OUT_FILE: &str = "held-out.csv";
pub(super) const SCORES_FILE: &str = "scores.json";
pub(super) const REPORT_FILE: &str = "report.html";
pub(super) const PLOTS_FOLDER: &str = "plots";
pub(super) const MANIFEST_FILE: &str = "manifest.toml";

pub(super) fn table_file(set: &str, system: &str) -> String {
    format!("{set}.{system}.csv")
}

/// Every file that a run of these systems may write at the top of its folder.
pub(super) fn all<'a>(systems: impl Iterator<Item = &'a str>) -> impl Iterator<Item = String> {
    let fixed = [
        PREDICTIONS_FILE,
        HELD_OUT_FILE,
        SCORES_FILE,
        REPORT_FILE,
        WEIGHTS_FILE,
        MANIFEST_FILE,
        CARD_FILE,
    ];
    let tables =
        systems.chain([COMBINED]).flat_map(|name| ["dev", "test"].map(|set| table_file(set, name)));
    tables.chain(fixed.map(str::to_owned))
}
