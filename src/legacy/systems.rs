//! The closed list of systems, and the calls that took it.

use std::any::Any;
use std::path::Path;

#[cfg(feature = "networks")]
use pronomix_models::{NetworkConfig, networks::Architecture, train::Training};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::systems::{
    Baseline, BaselineSettings, Config, Family, LmSettings, Saved, SourceLm, Staging, System,
    Trainer, TrainingData,
};
use crate::{Context, Error, Result};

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

pub struct Setting {
    pub name: &'static str,
    pub help: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Spec {
    Lm(LmSettings),
    Baseline(BaselineSettings),
    #[cfg(feature = "networks")]
    Network(Architecture, Training),
}

impl Spec {
    pub(super) fn config(&self) -> Config {
        match self {
            Self::Lm(settings) => settings.clone().into(),
            Self::Baseline(settings) => settings.clone().into(),
            #[cfg(feature = "networks")]
            Self::Network(architecture, training) => architecture.to_config(training).into(),
        }
    }

    pub(super) fn of(config: &Config) -> Result<Self> {
        let settings: &dyn Any = &**config;
        let spec = settings.downcast_ref().cloned().map(Self::Lm);
        let spec = spec.or_else(|| settings.downcast_ref().cloned().map(Self::Baseline));
        let spec = spec.or_else(|| {
            let lm: &SourceLm = settings.downcast_ref()?;
            lm.awareness.source_pronoun.then(|| Self::Lm(lm.settings.clone()))
        });
        let spec = spec.or_else(|| {
            settings
                .downcast_ref()
                .map(|baseline: &Baseline| Self::Baseline(baseline.settings.clone()))
        });
        #[cfg(feature = "networks")]
        let spec = spec.or_else(|| {
            let network: &NetworkConfig =
                settings.downcast_ref().filter(|one| NetworkConfig::fits_format_1(one))?;
            Some(Self::Network(Architecture::of(network)?, network.training.clone()))
        });
        spec.ok_or_else(|| {
            Error::Request(format!("`{}` has no `Spec`; use `Config`", config.name()))
        })
    }

    pub fn default_for(kind: Kind) -> Self {
        Config::named(&kind.to_string())
            .and_then(|config| Self::of(&config))
            .expect("every kind is built in")
    }

    pub fn kind(&self) -> Kind {
        Value::from(self.config().name()).try_into().expect("every spec has a kind")
    }

    pub fn is_network(&self) -> bool {
        self.config().family() == Family::Network
    }

    pub fn uses_documents(&self) -> bool {
        self.config().uses_documents()
    }

    pub fn settings(&self) -> Vec<Setting> {
        let settings = self.config().settings().into_iter();
        settings.map(|one| Setting { name: one.name, help: one.help, value: one.value }).collect()
    }

    pub fn to_table(&self) -> Table {
        self.config().to_table()
    }

    pub fn with(self, changes: &Table) -> Result<Self> {
        Self::of(&self.config().with(changes)?)
    }

    pub fn check(&self) -> Result<()> {
        self.config().check()
    }
}

/// Makes released settings a system, which is today's with its later settings as they were then.
macro_rules! trainer {
    ($released:ty, $current:expr) => {
        impl Trainer for $released {
            fn name(&self) -> &'static str {
                $current(self.clone()).name()
            }

            fn summary(&self) -> &'static str {
                $current(self.clone()).summary()
            }

            fn family(&self) -> Family {
                $current(self.clone()).family()
            }

            fn uses_dev(&self) -> bool {
                $current(self.clone()).uses_dev()
            }

            fn check(&self) -> Result<()> {
                $current(self.clone()).check()
            }

            fn train(
                &self,
                data: TrainingData<'_>,
                folder: &mut Staging<'_>,
                context: &Context,
            ) -> Result<Box<dyn System>> {
                $current(self.clone()).train(data, folder, context)
            }

            fn load(&self, saved: &Saved<'_>, context: &Context) -> Result<Box<dyn System>> {
                $current(self.clone()).load(saved, context)
            }
        }
    };
}

trainer!(LmSettings, |settings| SourceLm { settings, ..SourceLm::default() });
trainer!(BaselineSettings, |settings| Baseline { settings, is_official: false });

pub fn train(
    spec: &Spec,
    data: TrainingData<'_>,
    out: &Path,
    context: &Context,
) -> Result<Box<dyn System>> {
    spec.config().train_into(out, data, context)
}

#[cfg(feature = "networks")]
pub fn network_spec(folder: &Path) -> Result<Spec> {
    Spec::of(&crate::systems::network::load(folder)?.config().clone().into())
}

#[cfg(feature = "networks")]
impl Context {
    #[doc(hidden)]
    pub fn processor(&self) -> Result<&pronomix_models::Device> {
        self.device()
    }
}
