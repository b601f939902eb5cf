//! A network by name, with all its settings.

use std::collections::BTreeMap;
use std::fmt;

use pronomix_task::{Editable, Setting};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Result;
use crate::hyperparameters::Training;
use crate::networks::{self, About, NetworkKind};

/// A kind of network with its sizes, and how to train it.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NetworkConfig {
    #[serde(rename = "architecture")]
    pub(crate) kind: Box<dyn NetworkKind>,
    /// The settings of the training loop.
    pub training: Training,
}

impl NetworkConfig {
    /// Every network, as its authors ran it.
    pub fn all() -> impl Iterator<Item = Self> {
        networks::all().into_iter().map(|kind| Self { training: kind.default_training(), kind })
    }

    /// Its name and its help.
    pub fn about(&self) -> About {
        self.kind.about()
    }

    /// Refuses impossible values.
    pub fn check(&self) -> Result<()> {
        self.kind.check().and(self.training.check())
    }

    /// Whether it reads earlier sentences, and so needs to know where documents start.
    pub fn uses_documents(&self) -> bool {
        self.kind.uses_documents()
    }
}

impl Editable for NetworkConfig {
    fn settings(&self) -> Vec<Setting> {
        self.kind.settings().into_iter().chain(self.training.settings()).collect()
    }

    fn set(&mut self, name: &str, value: &toml::Value) -> std::result::Result<(), toml::de::Error> {
        self.kind.set(name, value).and_then(|()| self.training.set(name, value))
    }
}

/// The fingerprints in checkpoints and run folders are hashes of this form.
impl fmt::Debug for NetworkConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Network({}, {:?})", self.architecture_text(), self.training)
    }
}

impl NetworkConfig {
    pub(super) fn architecture_text(&self) -> String {
        let settings = format!("{:?}", self.kind);
        format!("{}({settings})", settings.split(' ').next().unwrap_or_default())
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
