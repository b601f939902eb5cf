//! What the files in a system's folder and in a run folder are called.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub const CARD_FILE: &str = "model.toml";
/// The n-gram model, in our format or in KenLM's.
pub const NGRAMS_FILE: &str = "ngrams.bin";
pub const NETWORK_FILE: &str = "network.safetensors";
pub const CURVE_FILE: &str = "curve.csv";
/// The model of any other kind of system. It may have more files whose names start with this.
pub const MODEL_FILE: &str = "model.bin";

/// What the mix is called in file names and in `scores.json`, and the kind of a run folder's card.
pub const COMBINED: &str = "combined";
/// The kind of a system whose model is a folder of other systems and their weights.
pub const ENSEMBLE: &str = "ensemble";
pub const MODELS_FOLDER: &str = "models";
pub const WEIGHTS_FILE: &str = "weights.toml";
pub const PREDICTIONS_FILE: &str = "predictions.txt";
pub const HELD_OUT_FILE: &str = "held-out.csv";
pub const SCORES_FILE: &str = "scores.json";
pub const REPORT_FILE: &str = "report.html";
pub const PLOTS_FOLDER: &str = "plots";
pub const MANIFEST_FILE: &str = "manifest.toml";

/// Whether a file of this name belongs to the system in whose folder it lies.
pub fn is_system_file(name: &OsStr) -> bool {
    [CARD_FILE, NGRAMS_FILE, NETWORK_FILE, CURVE_FILE].iter().any(|own| name == *own)
        || name.as_encoded_bytes().starts_with(MODEL_FILE.as_bytes())
}

/// Where a run keeps the system called `name`.
pub fn member_folder(run: &Path, name: &str) -> PathBuf {
    run.join(MODELS_FOLDER).join(name)
}

pub fn table_file(set: &str, system: &str) -> String {
    format!("{set}.{system}.csv")
}
