//! A run folder as one system: its members, mixed with its weights.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pronomix_task::{Pair, TaskFile};
use serde::{Deserialize, Serialize};

use super::{Prediction, System, registry};
use crate::mix::Weights;
use crate::store::Card;
use crate::store::names::{COMBINED, WEIGHTS_FILE, member_folder};
use crate::{Context, Error, Result};

/// The fingerprint that each member had when the weights were tuned.
#[derive(Serialize, Deserialize)]
struct Fingerprints {
    members: BTreeMap<String, String>,
}

/// The card that makes a run folder a system, given each member's name and fingerprint.
pub(crate) fn combined_card(pair: &Pair, members: BTreeMap<String, String>) -> Card {
    let mut card = Card::new(pair, COMBINED, toml::Table::new(), "");
    card.set_state(Fingerprints { members });
    card
}

pub(super) struct Combined {
    weights: Weights,
    members: Vec<Box<dyn System>>,
}

impl Combined {
    pub fn load(run: &Path, card: &Card, context: &Context) -> Result<Self> {
        let weights = Weights::load(&run.join(WEIGHTS_FILE))?;
        let Fingerprints { members } = card.state(run)?;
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

    fn inputs(&self) -> Vec<PathBuf> {
        self.members.iter().flat_map(|member| member.inputs()).collect()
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
