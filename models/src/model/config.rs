//! A network by name, with all its settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pronomix_task::{Editable, Setting};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::hyperparameters::{Balance, Training};
use crate::networks::{self, About, NetworkKind};
use crate::{Error, Result};

/// A kind of network with its sizes, and how to train it.
#[derive(Clone, Debug)]
pub struct NetworkConfig {
    pub(crate) kind: Box<dyn NetworkKind>,
    /// The settings of the training loop.
    pub training: Training,
    /// The settings that were chosen, and so stay when their default changes with another setting.
    /// Each is `true` if it must have an effect.
    chosen: BTreeMap<String, bool>,
}

impl NetworkConfig {
    /// Every network, as its authors ran it.
    pub fn all() -> impl Iterator<Item = Self> {
        let defaults = |kind: Box<dyn NetworkKind>| Self {
            training: kind.default_training(),
            kind,
            chosen: BTreeMap::new(),
        };
        networks::all().into_iter().map(defaults)
    }

    /// The network of this name, with its default settings.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|config| config.about().name == name)
    }

    /// Its name and its help.
    pub fn about(&self) -> About {
        self.kind.about()
    }

    /// Refuses impossible values, and chosen ones that would have no effect.
    pub fn check(&self) -> Result<()> {
        self.kind.check().and(self.training.check())?;
        self.refuse_ignored(|name| self.kind.ignores(name).or(self.training.ignores(name, true)))
    }

    /// Lets later choices leave the present ones without effect, as they may a built-in recipe's.
    pub fn treat_as_defaults(&mut self) {
        self.chosen.values_mut().for_each(|must_act| *must_act = false);
    }

    /// Refuses a chosen value that is not the default, if `ignores` says when it has no effect.
    pub(super) fn refuse_ignored(
        &self,
        ignores: impl Fn(&str) -> Option<&'static str>,
    ) -> Result<()> {
        let mut defaults = Self::named(self.about().name).expect("every network has a name");
        defaults.training = self.kind.default_training();
        for (Setting { name, value, .. }, default) in
            self.settings().into_iter().zip(defaults.settings())
        {
            let is_chosen = self.chosen.get(name) == Some(&true) && value != default.value;
            if let Some(condition) = ignores(name).filter(|_| is_chosen) {
                let kind = self.about().name;
                return Err(Error::Settings(format!(
                    "the setting `{name}` of `{kind}` has no effect {condition}; leave it out"
                )));
            }
        }
        Ok(())
    }

    /// Whether it reads earlier sentences, and so needs to know where documents start.
    pub fn uses_documents(&self) -> bool {
        self.kind.uses_documents()
    }

    /// The files on this machine that training loads the encoder from, if there is one.
    pub fn encoder_files(&self) -> Vec<PathBuf> {
        self.kind.encoder().map(crate::pretrained::files).unwrap_or_default()
    }

    fn offers(&self, name: &str) -> bool {
        self.kind.is_dense() || !Training::DENSE.contains(&name)
    }

    fn set_one(
        &mut self,
        name: &str,
        value: &toml::Value,
    ) -> std::result::Result<(), toml::de::Error> {
        self.kind.set(name, value)?;
        if self.offers(name) { self.training.set(name, value) } else { Ok(()) }
    }
}

impl Editable for NetworkConfig {
    fn settings(&self) -> Vec<Setting> {
        let all = self.kind.settings().into_iter().chain(self.training.settings());
        all.filter(|setting| self.offers(setting.name)).collect()
    }

    /// Fine-tuning has other defaults than a frozen encoder, whatever the order of the settings.
    fn set(&mut self, name: &str, value: &toml::Value) -> std::result::Result<(), toml::de::Error> {
        let before = self.kind.default_training().settings();
        self.set_one(name, value)?;
        self.chosen.insert(name.to_owned(), true);
        for (old, new) in before.into_iter().zip(self.kind.default_training().settings()) {
            if old.value != new.value && !self.chosen.contains_key(new.name) {
                self.training.set(new.name, &new.value)?;
            }
        }
        // Balanced classes have a uniform prior, which would leave nothing to adjust.
        let [adjusts, balances] =
            ["logit_adjustment", "balance"].map(|name| self.chosen.contains_key(name));
        if adjusts && !balances && self.training.logit_adjustment > 0.0 {
            self.training.balance = Balance::None;
        }
        Ok(())
    }
}

/// The stored form is the flat table of the settings, under the network's name.
impl Serialize for NetworkConfig {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let settings = self.settings().into_iter().map(|setting| (setting.name, setting.value));
        serializer.collect_map([(self.about().name, BTreeMap::from_iter(settings))])
    }
}

impl<'de> Deserialize<'de> for NetworkConfig {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let stored = BTreeMap::<String, toml::Table>::deserialize(deserializer)?;
        let found = stored.iter().find_map(|(name, settings)| Some((Self::named(name)?, settings)));
        let (mut config, settings) = found.ok_or_else(|| D::Error::custom("an unknown network"))?;
        for (name, value) in settings {
            config.set_one(name, value).map_err(D::Error::custom)?;
        }
        Ok(config)
    }
}
