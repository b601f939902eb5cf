//! A run folder as one system: its members, mixed with its weights.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pronomix_task::{Pair, TaskFile};

use super::folder::{Card, Contents};
use super::{Prediction, System};
use crate::combine::Weights;
use crate::{Context, Error, Result};

const WEIGHTS_FILE: &str = "weights.toml";

/// Where a run keeps the system called `name`.
pub(crate) fn member_folder(run: &Path, name: &str) -> PathBuf {
    run.join("models").join(name)
}

/// Makes a run folder, whose members are in place, into a system.
pub(crate) fn save_combined(run: &Path, weights: &Weights) -> Result<()> {
    let member =
        |name: &str| Ok((name.to_owned(), Card::read(&member_folder(run, name))?.fingerprint));
    let members = weights.names().map(member).collect::<Result<_>>()?;
    weights.save(&run.join(WEIGHTS_FILE))?;
    let contents = Contents::Combined { members };
    Card {
        fingerprint: String::new(),
        contents,
        settings: toml::Table::new(),
        pair: weights.pair().clone(),
    }
    .write(run)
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
            if fingerprints.get(name) != Some(&Card::read(&folder)?.fingerprint) {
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
        Ok(Prediction { focus: vec![Vec::new(); posteriors.ids().len()], posteriors })
    }
}
