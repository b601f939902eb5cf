//! What `compare` and `tune` read from a run folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, Overlap, TaskFile, input, output};
use serde_json::Value;

use crate::combine::{Tuning, Weights};
use crate::store::names::*;
use crate::store::{self, InputRecord, Manifest};
use crate::{Error, Result};

const SETS: [&str; 2] = ["dev", "test"];

#[derive(Clone)]
pub(crate) struct FinishedRun {
    folder: PathBuf,
    manifest: Manifest,
    /// What `scores.json` holds, or nothing if it is gone.
    scores: Value,
    pub weights: Weights,
}

impl FinishedRun {
    pub fn is_at(folder: &Path) -> bool {
        folder.join(MANIFEST_FILE).is_file()
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let scores = fs::read(folder.join(SCORES_FILE)).unwrap_or_default();
        Ok(Self {
            scores: serde_json::from_slice(&scores).unwrap_or_default(),
            folder: folder.to_owned(),
            manifest: Manifest::read(folder)?,
            weights: Weights::load(&folder.join(WEIGHTS_FILE))?,
        })
    }

    /// The run that `path` is, or that it is one of the systems or files of.
    pub fn around(path: &Path) -> Option<Self> {
        let folder = output::folder_of(path);
        let is_member = path.is_dir() && folder.ends_with(MODELS_FOLDER);
        Self::open(if is_member {
            output::folder_of(folder)
        } else if path.is_dir() {
            path
        } else {
            folder
        })
        .ok()
    }

    /// The set that one of its files holds answers for, and whose they are.
    pub fn answers_in<'a>(&'a self, path: &Path) -> Option<(&'static str, &'a str)> {
        let names =
            || self.manifest.system.iter().map(|system| system.name.as_str()).chain([COMBINED]);
        let mut all = SETS.into_iter().flat_map(|set| names().map(move |name| (set, name)));
        match path.file_name()?.to_str()? {
            PREDICTIONS_FILE => Some(("test", COMBINED)),
            HELD_OUT_FILE => Some(("dev", HELD_OUT_FILE)),
            file => all.find(|(set, name)| file == table_file(set, name)),
        }
    }

    /// Whether `path` is the folder itself, or its mix's table or predictions.
    pub fn is_mix(&self, path: &Path) -> bool {
        path == self.folder || self.answers_in(path).is_some_and(|(_, name)| name == COMBINED)
    }

    /// Whether a set has the text whose signature has the hash `gold`.
    fn has_text(&self, set: &str, gold: &str) -> bool {
        let signature = self.scores["signatures"][set].as_str();
        signature.is_some_and(|signature| signature.contains(&format!("|gold:{gold}|")))
    }

    /// Whether its mix was tuned on a file, which may be known to be one of its sets.
    pub fn was_tuned_on(&self, set: &str, gold: &str) -> bool {
        let checksum = |set| {
            self.manifest.input.iter().find(|input| input.role == set).map(|input| &input.sha256)
        };
        let is_dev = checksum(set) == checksum("dev") || self.scores["mix_is"][set].is_string();
        (is_dev || self.has_text("dev", gold))
            && self.tuning().lambda.is_none()
            && !self.weights.changes_nothing()
    }

    /// The overlap of one of its sets, or of any that has the text with the hash `gold`.
    pub fn overlap(&self, set: &str, gold: &str) -> impl Iterator<Item = &Overlap> {
        self.manifest
            .overlap
            .iter()
            .filter(move |one| one.set == set || self.has_text(&one.set, gold))
    }

    /// The files that may be read from the folder.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let mixes = SETS.map(|set| self.table(set, COMBINED));
        let names = [MANIFEST_FILE, WEIGHTS_FILE, SCORES_FILE, HELD_OUT_FILE];
        names.map(|name| self.folder.join(name)).into_iter().chain(mixes)
    }

    pub fn tuning(&self) -> Tuning {
        self.manifest.combine.clone().try_into().unwrap_or_default()
    }

    /// The table of one of the systems.
    pub fn table(&self, set: &str, name: &str) -> PathBuf {
        self.folder.join(table_file(set, name))
    }

    /// The mix's held-out table for dev, if it has one.
    pub fn held_out(&self) -> PathBuf {
        self.folder.join(HELD_OUT_FILE)
    }

    pub fn model(&self, name: &str) -> PathBuf {
        member_folder(&self.folder, name)
    }

    /// Whether a system weighs antecedents or attends to source words.
    pub fn has_candidates(&self, name: &str) -> bool {
        let mut members = self.manifest.system.iter();
        members
            .any(|member| member.name == name && ["anaphora", "attention"].contains(&&*member.kind))
    }

    /// What the run calls a system, or `combined`, in its tables.
    pub fn label(&self, name: &str) -> String {
        // A run without `labels` has them in its differences, of which the first few set each
        // system against the first.
        let (scores, names) = (&self.scores, || self.weights.names().chain([COMBINED]));
        let tested = match names().position(|own| own == name) {
            Some(later @ 1..) => &scores["differences"]["dev"][later - 1]["first"],
            _ => &scores["differences"]["dev"][0]["second"],
        };
        scores["labels"][name].as_str().or(tested.as_str()).unwrap_or(name).to_owned()
    }

    /// The test file, unless it is blind.
    pub fn scored_set(&self) -> &'static str {
        let scores = &self.scores;
        if scores["dev"].is_object() && scores["test"].is_null() { "dev" } else { "test" }
    }

    /// The task file of a set with its document ids, as they were when the run read them.
    pub fn gold(&self, set: &str, data: Option<&Path>) -> Result<TaskFile> {
        let inputs = self.manifest.input.iter().filter(|input| input.role == set);
        let found: Vec<_> = inputs.map(|input| self.find(input, data)).collect::<Result<_>>()?;
        let file = found.first().ok_or_else(|| {
            Error::in_file(&self.folder, format!("the manifest names no {set} file"), "give --gold")
        })?;
        let file = TaskFile::with_ids(file, found.get(1).map(PathBuf::as_path))?;
        // Only a network's candidates need the parses, so it is no error yet if they are gone.
        let parses = self.manifest.input.iter().find(|input| input.role == format!("{set}-parses"));
        match parses.and_then(|input| self.find(input, data).ok()) {
            Some(parses) => Ok(file.with_parses(&parses)?),
            None => Ok(file),
        }
    }

    /// The manifest has the path as it was typed, which may start from any folder above the run's.
    fn find(
        &self,
        InputRecord { role, path, sha256 }: &InputRecord,
        data: Option<&Path>,
    ) -> Result<PathBuf> {
        let path = &PathBuf::from(path);
        let (above, name) = (
            fs::canonicalize(&self.folder).map_err(FileError::reading(&self.folder))?,
            path.file_name().unwrap_or_default(),
        );
        let beside =
            data.into_iter().chain([self.folder.as_path()]).map(|folder| folder.join(name));
        let places = [path.clone()]
            .into_iter()
            .chain(beside)
            .chain(above.ancestors().map(|folder| folder.join(path)));
        let places: Vec<_> =
            places.filter(|place| place.is_file() && !input::is_standard_stream(place)).collect();
        let is_same = |place: &&PathBuf| {
            File::open(place)
                .is_ok_and(|file| store::sha256(file, place).is_ok_and(|sum| sum == *sha256))
        };
        places.iter().find(is_same).cloned().ok_or_else(|| {
            let fate =
                if places.is_empty() { "is not there any more" } else { "has changed since" };
            let tables = self.table(role, "*");
            let fix = format!(
                "give --data with the folder that holds it, or --gold with the tables {}",
                tables.display()
            );
            Error::in_file(&self.folder, format!("its {role} file {} {fate}", path.display()), fix)
        })
    }
}
