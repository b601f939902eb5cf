//! What `compare` and `tune` read from a run folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, TaskFile, input};
use serde_json::Value;

use crate::combine::{Tuning, Weights};
use crate::evaluate::Point;
use crate::store::names::*;
use crate::store::{self, InputRecord, Manifest};
use crate::{Error, Result};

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

    /// The run that a table such as `exp/dev.combined.csv` is the mix of, and its set.
    pub fn of_mix(table: &Path) -> Option<(Self, &'static str)> {
        let name = table.file_name()?.to_str()?;
        let set = ["dev", "test"].into_iter().find(|set| name == table_file(set, COMBINED))?;
        Some((Self::open(pronomix_task::output::folder_of(table)).ok()?, set))
    }

    /// The files that may be read from the folder.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let mixes = ["dev", "test"].map(|set| self.table(set, COMBINED));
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

    /// The label and the table of the mix, unless the run has one system as it is.
    pub fn mix(&self, set: &str) -> Option<(String, PathBuf)> {
        Some((self.label(COMBINED), self.table(set, COMBINED))).filter(|(_, table)| table.is_file())
    }

    /// The mix's held-out table for dev.
    pub fn held_out(&self) -> Option<PathBuf> {
        Some(self.folder.join(HELD_OUT_FILE)).filter(|table| table.is_file())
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

    /// The objective along λ on a set, if the run has that.
    pub fn curve(&self, set: &str) -> Option<Vec<Point>> {
        let point = |point: &Value| {
            Some(Point { lambda: point["lambda"].as_f64()?, score: point["score"].as_f64()? })
        };
        self.scores["curve"][set].as_array()?.iter().map(point).collect()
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
