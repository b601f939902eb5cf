//! What a run was made from.

use std::path::Path;

use pronomix_task::{TaskFile, input};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Run;
use crate::store::card;
use crate::systems::{Config, TrainingData};
use crate::{Context, Result};

#[derive(Serialize)]
struct Input {
    role: String,
    path: String,
    sha256: String,
}

impl Input {
    fn new(role: String, path: &Path, bytes: impl std::io::Read) -> Result<Self> {
        Ok(Self { role, path: path.display().to_string(), sha256: card::sha256(bytes, path)? })
    }
}

#[derive(Serialize)]
struct Member {
    name: String,
    kind: &'static str,
    settings: toml::Table,
    /// The files that the recipe gives it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    train: Vec<String>,
}

/// `manifest.toml`
#[derive(Serialize)]
pub(super) struct Manifest {
    version: &'static str,
    pair: String,
    recipe: String,
    threads: usize,
    /// Where the networks ran, if there are any.
    device: Option<String>,
    /// The result files in the folder.
    pub outputs: Vec<String>,
    combine: crate::combine::Tuning,
    system: Vec<Member>,
    input: Vec<Input>,
}

impl Manifest {
    pub fn new(run: &Run, context: &Context) -> Result<Self> {
        let Run { pair, recipe, train, nn_train, dev, test } = run;
        let mut input = Vec::new();
        let reads_parses = recipe.members.iter().any(|member| member.config.reads_parses());
        let (single, own) = (std::slice::from_ref, Vec::from_iter(run.own_files().cloned()));
        for (role, files) in [
            ("train", &train[..]),
            ("nn-train", nn_train),
            ("system-train", &own),
            ("dev", single(dev)),
            ("test", single(test)),
        ] {
            for (path, bytes) in files.iter().flat_map(TaskFile::raw_parts) {
                input.push(Input::new(role.to_owned(), path, bytes?)?);
            }
            for (path, bytes) in
                files.iter().filter_map(TaskFile::raw_parses).filter(|_| reads_parses)
            {
                input.push(Input::new(format!("{role}-parses"), path, bytes?)?);
            }
        }
        let describe = |member: &super::Member| Member {
            name: member.name.clone(),
            kind: member.config.name(),
            settings: member.config.to_table(),
            train: member.train.iter().map(|file| file.path().display().to_string()).collect(),
        };
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            pair: pair.name().to_owned(),
            recipe: recipe.name.clone(),
            combine: recipe.tuning_for(pair),
            threads: rayon::current_num_threads(),
            device: recipe.has_network().then(|| context.device_name()).transpose()?,
            outputs: Vec::new(),
            system: recipe.members.iter().map(describe).collect(),
            input,
        })
    }

    /// A hash of everything that a system is made from. The files' names are not part of that.
    pub fn fingerprint(&self, config: &Config, data: TrainingData<'_>) -> String {
        let mut hasher =
            Sha256::new_with_prefix(format!("{} {config:?} {:?}", self.version, data.pair));
        let checksum = |path: &Path| {
            self.input
                .iter()
                .find(|input| input.path == path.display().to_string())
                .map(|input| &input.sha256)
        };
        for file in data.train.iter().chain(data.dev) {
            hasher.update(format!(
                "{:?} {:?} {:?}",
                checksum(file.path()),
                file.ids_path().map(checksum),
                input::fallback()
            ));
            if let Some(parses) = file.parses_path().filter(|_| config.reads_parses()) {
                hasher.update(format!("{:?}", checksum(parses)));
            }
        }
        format!("{:x}", hasher.finalize())
    }
}
