//! A run folder as one system: its members, mixed with its weights.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pronomix_task::{Pair, TaskFile};
use serde::{Deserialize, Serialize};

use super::{Prediction, System, registry};
use crate::combine::Weights;
use crate::store::card::{COMBINED, Card};
use crate::{Context, Error, Result};

pub(crate) const WEIGHTS_FILE: &str = "weights.toml";

/// Where a run keeps the system called `name`.
pub(crate) fn member_folder(run: &Path, name: &str) -> PathBuf {
    run.join("models").join(name)
}

/// The fingerprint that each member had when the weights were tuned.
#[derive(Serialize, Deserialize)]
struct State {
    members: BTreeMap<String, String>,
}

/// Writes the two files that make a run folder a system, given each member's fingerprint.
pub(crate) fn save_combined(
    run: &Path,
    weights: &Weights,
    fingerprints: Vec<String>,
) -> Result<()> {
    let members = weights.names().map(str::to_owned).zip(fingerprints).collect();
    weights.save(&run.join(WEIGHTS_FILE))?;
    let mut card = Card::new(weights.pair(), COMBINED, toml::Table::new(), "");
    card.set_state(State { members });
    card.write(run)
}

pub(super) struct Combined {
    weights: Weights,
    members: Vec<Box<dyn System>>,
}

impl Combined {
    pub fn load(run: &Path, card: &Card, context: &Context) -> Result<Self> {
        let weights = Weights::load(&run.join(WEIGHTS_FILE))?;
        let State { members } = card.state(run)?;
        let load = |name: &str| {
            let folder = member_folder(run, name);
            let card = Card::read(&folder)?;
            if card.contents.kind == COMBINED || members.get(name) != Some(&card.fingerprint) {
                return Err(Error::in_file(
                    &folder,
                    "this is not the system that the weights were tuned with",
                    "let `run` finish",
                ));
            }
            registry::load(&folder, card, context)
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
        let (mut tables, mut first_focus) = (Vec::new(), None);
        for member in &self.members {
            let Prediction { posteriors, focus } = member.predict(file, context)?;
            tables.push(posteriors);
            first_focus = first_focus.or(focus.iter().any(|gap| !gap.is_empty()).then_some(focus));
        }
        let mixed = Prediction::from(self.weights.apply(&tables)?);
        Ok(Prediction { focus: first_focus.unwrap_or(mixed.focus), ..mixed })
    }
}
