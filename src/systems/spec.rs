//! Which system to train, and with what settings.

#[cfg(feature = "networks")]
use pronomix_models::networks::{Anaphora, Architecture, Attention, Encoder, Linear, Recurrent};
use pronomix_models::settings::Group;
#[cfg(feature = "networks")]
use pronomix_models::train::Training;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::{BaselineSettings, LmSettings};
use crate::{Error, Result};

/// A kind of system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The source-aware n-gram model of UU-Hardmeier
    Lm,
    /// The task's official baseline: a target-only n-gram model that tries fillers in each gap
    Baseline,
    /// The latent-anaphora network of UU-Hardmeier
    #[cfg(feature = "networks")]
    Anaphora,
    /// Kyoto's attention network
    #[cfg(feature = "networks")]
    Attention,
    /// TurkuNLP's stacked GRUs, which won the task
    #[cfg(feature = "networks")]
    Recurrent,
    /// A class-balanced log-linear model over the n-grams round the gap; trains in seconds
    #[cfg(feature = "networks")]
    Linear,
    /// A trained head on a pretrained multilingual encoder, which is downloaded once
    #[cfg(feature = "networks")]
    Encoder,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One setting of a system.
pub struct Setting {
    /// Its key in TOML. As a flag it has hyphens for underscores.
    pub name: &'static str,
    /// What it does.
    pub help: String,
    /// Its value.
    pub value: Value,
}

/// A kind of system with all its settings.
#[derive(Clone, Debug, PartialEq)]
pub enum Spec {
    /// The source-aware n-gram model.
    Lm(LmSettings),
    /// The official baseline.
    Baseline(BaselineSettings),
    /// Any of the networks.
    #[cfg(feature = "networks")]
    Network(Architecture, Training),
}

/// What every group of settings can do, whatever its type.
trait Editable {
    fn settings(&self) -> Vec<Setting>;
    fn set(&mut self, name: &str, value: &Value) -> std::result::Result<(), toml::de::Error>;
}

fn table_of(group: &impl Serialize) -> Table {
    Table::try_from(group).expect("settings are flat, and their integers came from TOML")
}

impl<G: Group> Editable for G {
    fn settings(&self) -> Vec<Setting> {
        let table = table_of(self);
        G::HELP
            .iter()
            .map(|&(name, help)| Setting {
                name,
                help: help.concat().trim().to_owned(),
                value: table[name].clone(),
            })
            .collect()
    }

    /// Does nothing if the setting is another group's.
    fn set(&mut self, name: &str, value: &Value) -> std::result::Result<(), toml::de::Error> {
        let mut table = table_of(self);
        if table.insert(name.to_owned(), value.clone()).is_some() {
            *self = table.try_into()?;
        }
        Ok(())
    }
}

impl Spec {
    /// A system as its authors ran it.
    pub fn default_for(kind: Kind) -> Self {
        match kind {
            Kind::Lm => Self::Lm(LmSettings::default()),
            Kind::Baseline => Self::Baseline(BaselineSettings::default()),
            #[cfg(feature = "networks")]
            Kind::Anaphora => Self::network(Architecture::Anaphora(Anaphora::default())),
            #[cfg(feature = "networks")]
            Kind::Attention => Self::network(Architecture::Attention(Attention::default())),
            #[cfg(feature = "networks")]
            Kind::Recurrent => Self::network(Architecture::Recurrent(Recurrent::default())),
            #[cfg(feature = "networks")]
            Kind::Linear => Self::network(Architecture::Linear(Linear::default())),
            #[cfg(feature = "networks")]
            Kind::Encoder => Self::network(Architecture::Encoder(Encoder::default())),
        }
    }

    #[cfg(feature = "networks")]
    fn network(architecture: Architecture) -> Self {
        let training = architecture.default_training();
        Self::Network(architecture, training)
    }

    /// The kind of system.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Lm(_) => Kind::Lm,
            Self::Baseline(_) => Kind::Baseline,
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Anaphora(_), _) => Kind::Anaphora,
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Attention(_), _) => Kind::Attention,
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Recurrent(_), _) => Kind::Recurrent,
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Linear(_), _) => Kind::Linear,
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Encoder(_), _) => Kind::Encoder,
        }
    }

    /// Whether it is trained by the networks' loop, rather than built on an n-gram model.
    pub fn is_network(&self) -> bool {
        !matches!(self, Self::Lm(_) | Self::Baseline(_))
    }

    /// Whether it reads earlier sentences, and so needs to know where documents start.
    pub fn uses_documents(&self) -> bool {
        match self {
            Self::Lm(_) | Self::Baseline(_) => false,
            #[cfg(feature = "networks")]
            Self::Network(architecture, _) => architecture.uses_documents(),
        }
    }

    fn groups(&mut self) -> Vec<&mut dyn Editable> {
        match self {
            Self::Lm(settings) => vec![settings],
            Self::Baseline(settings) => vec![settings],
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Anaphora(settings), training) => vec![settings, training],
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Attention(settings), training) => vec![settings, training],
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Recurrent(settings), training) => vec![settings, training],
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Linear(settings), training) => vec![settings, training],
            #[cfg(feature = "networks")]
            Self::Network(Architecture::Encoder(settings), training) => vec![settings, training],
        }
    }

    /// Every setting with its value.
    pub fn settings(&self) -> Vec<Setting> {
        self.clone().groups().iter().flat_map(|group| group.settings()).collect()
    }

    /// The settings as one flat table.
    pub fn to_table(&self) -> Table {
        self.settings()
            .into_iter()
            .map(|setting| (setting.name.to_owned(), setting.value))
            .collect()
    }

    /// Changes some settings. Their names may have hyphens for underscores.
    pub fn with(mut self, changes: &Table) -> Result<Self> {
        let (kind, known) = (self.kind(), self.to_table());
        for (name, value) in changes {
            let name = name.replace('-', "_");
            if !known.contains_key(&name) {
                let names: Vec<_> = known.keys().map(String::as_str).collect();
                return Err(Error::Request(format!(
                    "`{kind}` has no setting `{name}`; it has {}",
                    names.join(", ")
                )));
            }
            for group in self.groups() {
                let refuse = |error: toml::de::Error| {
                    format!("the setting `{name}` cannot be {value}: {}", error.message())
                };
                group.set(&name, value).map_err(refuse).map_err(Error::Request)?;
            }
        }
        Ok(self)
    }

    /// Refuses impossible values.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Lm(settings) => {
                Ok(super::decoding::estimator(settings.order, &settings.prune).check()?)
            }
            Self::Baseline(settings) => settings.check(),
            #[cfg(feature = "networks")]
            Self::Network(architecture, training) => {
                Ok(architecture.check().and(training.check())?)
            }
        }
    }
}
