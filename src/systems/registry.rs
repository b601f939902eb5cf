//! The kinds of system, by name.

use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard};

use super::baseline::Baseline;
use super::command::Commands;
use super::source_lm::SourceLm;
use super::tables::Tables;
use super::{Config, Saved, System, Trainer};
use crate::store::{Card, NETWORK};
use crate::{Context, Error, Result};

/// A built-in system is one line here; a network, one in `models/src/networks.rs`.
fn builtin() -> Vec<Config> {
    let systems = [SourceLm::default().into(), Baseline::default().into()].into_iter();
    #[cfg(feature = "networks")]
    let systems = systems.chain(pronomix_models::NetworkConfig::all().map(Config::from));
    systems.chain([Commands::default().into(), Tables::default().into()]).collect()
}

fn registry() -> MutexGuard<'static, Vec<Config>> {
    static REGISTRY: LazyLock<Mutex<Vec<Config>>> = LazyLock::new(|| Mutex::new(builtin()));
    REGISTRY.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// Adds a kind of system with its default settings, in place of any other of its name. Recipes
/// can then name it, and [`load`](super::load) opens its folders.
pub fn register(defaults: impl Trainer) {
    let mut registry = registry();
    registry.retain(|other| other.name() != defaults.name());
    registry.push(defaults.into());
}

impl Config {
    /// Every kind of system, with its defaults.
    pub fn all() -> Vec<Self> {
        registry().clone()
    }

    /// The kind of system called `name`, with its defaults.
    pub fn named(name: &str) -> Result<Self> {
        Self::all().into_iter().find(|config| config.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::all().iter().map(|config| config.name()).collect();
            Error::Request(format!(
                "there is no system `{name}`; this pronomix has {}",
                names.join(", ")
            ))
        })
    }

    /// The kind and the settings of the system in a folder.
    pub(crate) fn stored(folder: &Path, card: &Card) -> Result<Self> {
        if card.contents.kind == NETWORK {
            #[cfg(feature = "networks")]
            return Ok(super::network::load(folder)?.config().clone().into());
            #[cfg(not(feature = "networks"))]
            return Err(Error::without_networks(folder));
        }
        let config =
            Self::named(&card.contents.kind).and_then(|config| config.with(&card.settings));
        let fix = "use the program that trained it, or train it again";
        config.map_err(|error| Error::in_file(folder, error.to_string(), fix))
    }
}

/// Loads a system that is not a mix.
pub(super) fn load(folder: &Path, card: Card, context: &Context) -> Result<Box<dyn System>> {
    card.check_ngrams(folder)?;
    #[cfg(feature = "networks")]
    if card.contents.kind == NETWORK {
        return Ok(Box::new(super::network::load(folder)?));
    }
    Config::stored(folder, &card)?.load(&Saved { folder, card }, context)
}
