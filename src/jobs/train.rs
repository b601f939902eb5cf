//! Training one system.

use std::path::PathBuf;

use pronomix_task::input;

use super::predict::Model;
use super::{Input, SideFiles, require_pair};
use crate::error::ensure;
use crate::store::{Card, Files};
use crate::systems::{Config, Family, TrainingData};
use crate::{Context, Error, Result};

/// The options of `train`.
#[derive(Clone, Default)]
pub struct Train {
    /// The kind of system, such as `lm`.
    pub kind: String,
    /// A built-in pair or a TOML file; by default the files tell it.
    pub pair: Option<PathBuf>,
    /// The files to learn from.
    pub train: Vec<Input>,
    /// The file on which a network's weights or the baseline's NONE penalty are chosen.
    pub dev: Option<Input>,
    /// The document ids and parses of those, in that order.
    pub side_files: SideFiles,
    /// Whether the bad lines of the files to learn from are passed over.
    pub skip_bad_lines: bool,
    /// For an n-gram system, more target lemmas as plain text.
    pub text: Vec<PathBuf>,
    /// For an n-gram system, a finished model.
    pub lm: Option<PathBuf>,
    /// For a network, a trained one to continue from. Its settings become the defaults.
    pub init: Option<PathBuf>,
    /// A TOML file of settings.
    pub settings_file: Option<PathBuf>,
    /// Settings that override those.
    pub settings: toml::Table,
    /// The folder for the trained system.
    pub out: PathBuf,
}

impl Train {
    /// Trains the system into its folder.
    pub fn execute(self, context: &Context) -> Result<Model> {
        let config = self.config()?;
        let pair = require_pair(self.pair.as_deref(), self.train.iter().chain(&self.dev))?;
        let [mut train, dev] = self.side_files.open(&pair, [&self.train, self.dev.as_slice()])?;
        if self.skip_bad_lines {
            train = train.into_iter().map(|file| file.skipping_bad_lines()).collect();
        }
        let (dev, model) = (dev.first(), self.lm.as_deref().or(self.init.as_deref()));
        let data =
            TrainingData { dev, text: &self.text, model, ..TrainingData::new(&pair, &train) };
        let mut files = Files::default();
        files.read(&self.pair).read(&self.settings_file);
        let system = config.train_guarding(files, &self.out, data, context)?;
        Ok(Model::new(self.out, system))
    }

    fn config(&self) -> Result<Config> {
        let (mut config, kind) = (Config::named(&self.kind)?, &self.kind);
        let is_ngram = matches!(config.family(), Family::Ngram { .. });
        ensure!(is_ngram || self.lm.is_none(), "`{kind}` takes no n-gram model; leave out --lm");
        if let Some(base) = &self.init {
            ensure!(config.family() == Family::Network, "`{kind}` is no network; leave out --init");
            config = Config::stored(base, &Card::read(base)?)?;
            let stored = config.name();
            ensure!(stored == kind, "--init names another kind of system; use `train {stored}`");
        }
        if let Some(path) = &self.settings_file {
            let table = input::parse_toml(path, &input::read_text(path)?, "settings")?;
            let blame = |error| Error::Request(format!("{}: {error}", path.display()));
            config = config.with(&table).map_err(blame)?;
        }
        config.with(&self.settings)
    }
}
