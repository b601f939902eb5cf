//! A run folder or an ensemble as one system: its members, mixed with its weights.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pronomix_task::{Gaps, Pair, TaskFile};
use serde::{Deserialize, Serialize};

use super::{Prediction, System, registry};
use crate::mix::Weights;
use crate::store::names::{COMBINED, ENSEMBLE, MODEL_FILE, WEIGHTS_FILE, member_folder};
use crate::store::{Card, SystemFolder, model_files};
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

/// Saves a copy of each of the models in `members`, which are in the order of the `weights`.
pub(crate) fn save_ensemble(to: &SystemFolder, members: &[&Path], weights: &Weights) -> Result<()> {
    to.fill(Card::new(weights.pair(), ENSEMBLE, toml::Table::new(), ""), |staging| {
        let model = staging.model_file()?;
        for (member, copy) in members.iter().zip(numbered(&model)) {
            model_files::copy(member, &copy)?;
        }
        weights.save(&model.join(WEIGHTS_FILE))
    })
}

/// An ensemble's members go by number, as their names may be any text.
fn numbered(model: &Path) -> impl Iterator<Item = PathBuf> {
    (1_usize..).map(|number| model.join(number.to_string()))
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

    pub fn load_ensemble(
        folder: &Path,
        load: impl Fn(&Path) -> Result<Box<dyn System>>,
    ) -> Result<Self> {
        let model = folder.join(MODEL_FILE);
        let weights = Weights::load(&model.join(WEIGHTS_FILE))?;
        let members = numbered(&model).take(weights.names().len());
        let members = members.map(|member| load(&member)).collect::<Result<_>>()?;
        Ok(Self { members, weights })
    }
}

impl System for Combined {
    fn pair(&self) -> &Pair {
        self.weights.pair()
    }

    fn uses_documents(&self) -> bool {
        self.weights.uses_documents() || self.members.iter().any(|member| member.uses_documents())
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
        let mixed = Prediction::from(match self.weights.uses_documents() {
            true => self.weights.apply_to(&Gaps::read(file, self.pair())?, &tables)?,
            false => self.weights.apply(&tables)?,
        });
        Ok(Prediction { focus: first_focus.unwrap_or(mixed.focus), ..mixed })
    }
}
