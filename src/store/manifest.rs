//! What a run was made from, and the fingerprints of its systems.

use std::path::{Path, PathBuf};

use pronomix_task::{Overlap, Pair, input};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::names::MANIFEST_FILE;
use super::versioned::{self, Integrity};
use super::{Files, sha256};
use crate::Result;

/// A file that a run has read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InputRecord {
    /// Such as `train`, `dev` or `dev-parses`. A task file is followed by its document ids.
    pub role: String,
    /// As it was typed.
    pub path: String,
    pub sha256: String,
}

/// A system of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SystemRecord {
    pub name: String,
    pub kind: String,
    pub settings: toml::Table,
    /// The files that the recipe gives it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub train: Vec<String>,
}

/// `manifest.toml`
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub version: String,
    pub pair: String,
    pub recipe: String,
    pub threads: usize,
    /// Where the networks ran, if there are any.
    pub device: Option<String>,
    /// The result files in the folder.
    pub outputs: Vec<String>,
    /// The settings of tuning.
    pub combine: toml::Table,
    pub system: Vec<SystemRecord>,
    pub input: Vec<InputRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overlap: Vec<Overlap>,
}

/// Whether training reads the files of this role.
fn is_read(role: &str, reads_parses: bool) -> bool {
    !role.starts_with("test") && (reads_parses || !role.ends_with("-parses"))
}

impl Files {
    /// The inputs of a manifest.
    pub(crate) fn checksums(&self) -> Result<Vec<InputRecord>> {
        let mut records: Vec<InputRecord> = Vec::new();
        for (role, file) in &self.recorded {
            let path = file.path.display().to_string();
            records.push(InputRecord {
                role: role.clone(),
                path,
                sha256: sha256(file.raw()?, &file.path)?,
            });
        }
        Ok(records)
    }
}

impl Manifest {
    pub fn read(run: &Path) -> Result<Self> {
        versioned::read(&run.join(MANIFEST_FILE), "run folders")
    }

    pub(super) fn write(&self, run: &Path) -> Result<()> {
        versioned::write(&run.join(MANIFEST_FILE), self, Integrity::Checksum)
    }

    /// The result files in the folder `run`. An edited manifest cannot name any outside it.
    pub(super) fn output_paths(&self, run: &Path) -> Vec<PathBuf> {
        let is_inside = |name: &&String| {
            let mut parts = Path::new(name).components();
            parts.all(|part| matches!(part, std::path::Component::Normal(_)))
        };
        let paths = self.outputs.iter().filter(is_inside).map(|name| run.join(name));
        paths.filter(|path| !path.is_dir()).collect()
    }

    /// A hash of all that a system is made from: its settings and its pair as they are stored, and
    /// the contents of its `files`. The task files' names are no part of it.
    pub fn fingerprint(
        &self,
        system: &SystemRecord,
        pair: &Pair,
        files: &Files,
        reads_parses: bool,
    ) -> String {
        let read = files.recorded.iter().filter(|(role, _)| is_read(role, reads_parses));
        let inputs = read.map(|(role, file)| {
            let path = file.path.display().to_string();
            (role, self.input.iter().find(|input| input.path == path).map(|input| &input.sha256))
        });
        let mut all = json!([
            self.version,
            system.kind,
            system.settings,
            pair,
            Vec::from_iter(inputs),
            input::fallback()
        ]);
        all.sort_all_objects();
        format!("{:x}", Sha256::digest(all.to_string()))
    }

    /// Whether the `earlier` run gave the system `name` the same files to learn from.
    pub fn has_same_training(&self, earlier: &Self, name: &str, reads_parses: bool) -> bool {
        let training = |run: &Self| {
            let inputs = run.input.iter().filter(|input| is_read(&input.role, reads_parses));
            let mut inputs: Vec<_> =
                inputs.map(|one| [&one.role, &one.sha256].map(String::clone)).collect();
            inputs.sort_by(|a, b| a[0].cmp(&b[0]));
            let own = run.system.iter().find(|system| system.name == name)?.train.clone();
            Some((run.version.clone(), inputs, own))
        };
        // The encoding is not stored, but a file that needs none reads the same in any.
        input::fallback().is_none() && training(self) == training(earlier)
    }
}
