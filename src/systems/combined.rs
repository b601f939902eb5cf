//! A run folder as one system: its members, mixed with its weights.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pronomix_task::{Pair, TaskFile};

use super::folder::{Card, Contents};
use super::{Prediction, System};
use crate::combine::Weights;
use crate::{Context, Error, Result};

pub(crate) const WEIGHTS_FILE: &str = "weights.toml";

/// Where a run keeps the system called `name`.
pub(crate) fn member_folder(run: &Path, name: &str) -> PathBuf {
    run.join("models").join(name)
}

/// Writes the two files that make a run folder a system, given each member's fingerprint.
pub(crate) fn save_combined(
    run: &Path,
    weights: &Weights,
    fingerprints: Vec<String>,
) -> Result<()> {
    let members = weights.names().map(str::to_owned).zip(fingerprints).collect();
    weights.save(&run.join(WEIGHTS_FILE))?;
    Card::new(weights.pair(), Contents::Combined { members }, toml::Table::new(), "").write(run)
}

pub(super) struct Combined {
    weights: Weights,
    members: Vec<Box<dyn System>>,
}

impl Combined {
    pub fn load(
        run: &Path,
        fingerprints: &BTreeMap<String, String>,
        context: &Context,
    ) -> Result<Self> {
        let weights = Weights::load(&run.join(WEIGHTS_FILE))?;
        let load = |name: &str| {
            let folder = member_folder(run, name);
            let card = Card::read(&folder)?;
            let is_mix = matches!(card.contents, Contents::Combined { .. });
            if is_mix || fingerprints.get(name) != Some(&card.fingerprint) {
                return Err(Error::in_file(
                    &folder,
                    "this is not the system that the weights were tuned with",
                    "let `run` finish",
                ));
            }
            super::load(&folder, context)
        };
        Ok(Self { members: weights.names().map(load).collect::<Result<_>>()?, weights })
    }
}

impl System for Combined {
    fn pair(&self) -> &Pair {
        self.weights.pair()
    }

    fn uses_documents(&self) -> bool {
        self.members.iter().any(|member| member.uses_documents())
    }

    fn predict(&self, file: &TaskFile, context: &Context) -> Result<Prediction> {
        let tables =
            self.members.iter().map(|member| Ok(member.predict(file, context)?.posteriors));
        let posteriors = self.weights.apply(&tables.collect::<Result<Vec<_>>>()?)?;
        Ok(posteriors.into())
    }
}
