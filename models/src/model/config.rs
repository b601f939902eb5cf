//! A network by name, with all its settings.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use pronomix_task::{Editable, Setting};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Result;
use crate::hyperparameters::{Optimiser, Training, Updates};
use crate::networks::{self, About, NetworkKind};

/// A kind of network with its sizes, and how to train it.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NetworkConfig {
    #[serde(rename = "architecture")]
    pub(crate) kind: Box<dyn NetworkKind>,
    /// The settings of the training loop.
    pub training: Training,
    #[serde(default, skip_serializing_if = "Updates::is_default")]
    pub(crate) updates: Updates,
    /// The settings that were chosen, and so stay when their default changes with another setting.
    #[serde(skip)]
    chosen: BTreeSet<String>,
}

impl NetworkConfig {
    /// Every network, as its authors ran it.
    pub fn all() -> impl Iterator<Item = Self> {
        networks::all().into_iter().map(Self::defaults)
    }

    pub(crate) fn new(kind: Box<dyn NetworkKind>, training: Training) -> Self {
        Self { updates: kind.default_updates(), kind, training, chosen: BTreeSet::new() }
    }

    fn defaults(kind: Box<dyn NetworkKind>) -> Self {
        let training = kind.default_training();
        Self::new(kind, training)
    }

    /// Whether the first release has all that these settings ask for.
    #[doc(hidden)]
    pub fn fits_format_1(&self) -> bool {
        self.kind.fits_format_1() && self.updates.is_default()
    }

    /// Its name and its help.
    pub fn about(&self) -> About {
        self.kind.about()
    }

    /// Refuses impossible values.
    pub fn check(&self) -> Result<()> {
        self.kind.check().and(self.training.check()).and(self.updates.check())
    }

    /// Whether it reads earlier sentences, and so needs to know where documents start.
    pub fn uses_documents(&self) -> bool {
        self.kind.uses_documents()
    }
}

/// The released [`Optimiser`] cannot gain a variant, so AdamW is Adam with decoupled decay.
const ADAMW: &str = "adamw";

impl NetworkConfig {
    fn training_settings(&self) -> Vec<Setting> {
        let mut settings = self.training.settings();
        if self.updates.decoupled && self.training.optimiser == Optimiser::Adam {
            let optimiser = settings.iter_mut().filter(|setting| setting.name == "optimiser");
            optimiser.for_each(|setting| setting.value = ADAMW.into());
        }
        settings.extend(
            self.updates.settings().into_iter().filter(|setting| self.offers(setting.name)),
        );
        settings
    }

    fn offers(&self, name: &str) -> bool {
        name != "decoupled" && (self.kind.is_dense() || !Updates::DENSE.contains(&name))
    }

    fn set_training(
        &mut self,
        name: &str,
        value: &toml::Value,
    ) -> std::result::Result<(), toml::de::Error> {
        if name == "optimiser" {
            self.updates.decoupled = value.as_str() == Some(ADAMW);
            let value = if self.updates.decoupled { &"adam".into() } else { value };
            let refusal = |_| toml::de::Error::custom("choose adagrad, adam or adamw");
            return self.training.set(name, value).map_err(refusal);
        }
        self.training.set(name, value)?;
        if self.offers(name) { self.updates.set(name, value) } else { Ok(()) }
    }
}

impl Editable for NetworkConfig {
    fn settings(&self) -> Vec<Setting> {
        self.kind.settings().into_iter().chain(self.training_settings()).collect()
    }

    /// Fine-tuning has other defaults than a frozen encoder, whatever the order of the settings.
    fn set(&mut self, name: &str, value: &toml::Value) -> std::result::Result<(), toml::de::Error> {
        let defaults = |own: &Self| Self::defaults(own.kind.clone()).training_settings();
        let before = defaults(self);
        self.kind.set(name, value)?;
        self.set_training(name, value)?;
        self.chosen.insert(name.to_owned());
        for (old, new) in before.into_iter().zip(defaults(self)) {
            if old.value != new.value && !self.chosen.contains(new.name) {
                self.set_training(new.name, &new.value)?;
            }
        }
        Ok(())
    }
}

/// The fingerprints in checkpoints and run folders are hashes of this form.
impl fmt::Debug for NetworkConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Network({}, {})", self.architecture_text(), self.training_text())
    }
}

impl NetworkConfig {
    pub(super) fn architecture_text(&self) -> String {
        let settings = format!("{:?}", self.kind);
        format!("{}({settings})", settings.split(' ').next().unwrap_or_default())
    }

    pub(super) fn training_text(&self) -> String {
        match self.updates.is_default() {
            true => format!("{:?}", self.training),
            false => format!("{:?} {:?}", self.training, self.updates),
        }
    }
}

/// A saved model has the settings under the network's name.
impl Serialize for dyn NetworkKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map([(self.about().name, self.to_json())])
    }
}

impl<'de> Deserialize<'de> for Box<dyn NetworkKind> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let mut stored = BTreeMap::<String, _>::deserialize(deserializer)?;
        let found = networks::all()
            .into_iter()
            .find_map(|kind| Some((stored.remove(kind.about().name)?, kind)));
        let (settings, mut kind) = found.ok_or_else(|| D::Error::custom("an unknown network"))?;
        kind.read_json(settings).map(|()| kind).map_err(D::Error::custom)
    }
}
