//! A kind of system with all its settings, and training it into a folder.

use std::path::Path;

use pronomix_task::{Rereadable, Setting};
use toml::Table;

use super::{CheckedFiles, Family, System, Trainer, TrainingData};
use crate::error::ensure;
use crate::store::{self, Card, Files, SystemFolder};
use crate::{Context, Error, Result};

/// A kind of system with all its settings.
#[derive(Clone, Debug)]
pub struct Config(Box<dyn Trainer>);

impl<T: Trainer> From<T> for Config {
    fn from(settings: T) -> Self {
        Self(Box::new(settings))
    }
}

impl std::ops::Deref for Config {
    type Target = dyn Trainer;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Config {
    /// The settings as one flat table.
    pub fn to_table(&self) -> Table {
        self.settings()
            .into_iter()
            .map(|Setting { name, value, .. }| (name.to_owned(), value))
            .collect()
    }

    /// Changes some settings. Their names may have hyphens for underscores.
    pub fn with(mut self, changes: &Table) -> Result<Self> {
        let known = self.to_table();
        for (name, value) in changes {
            let name = name.replace('-', "_");
            if !known.contains_key(&name) {
                let (kind, names) =
                    (self.name(), known.keys().map(String::as_str).collect::<Vec<_>>());
                return Err(Error::Request(format!(
                    "`{kind}` has no setting `{name}`; it has {}",
                    names.join(", ")
                )));
            }
            self.0.set(&name, value).map_err(|error| {
                Error::Request(format!(
                    "the setting `{name}` cannot be {value}: {}",
                    error.message()
                ))
            })?;
        }
        Ok(self)
    }

    /// Makes the files and folders that the settings name start from `folder`. A name on the
    /// Hugging Face Hub stays.
    pub(crate) fn starting_from(self, folder: &Path) -> Result<Self> {
        let mut changes = self.to_table();
        changes.retain(|name, value| {
            let Some(given) = value.as_str().filter(|_| self.file_settings().contains(&name))
            else {
                return false;
            };
            let path = folder.join(given);
            let is_path = !given.is_empty() && (self.family() != Family::Network || path.is_dir());
            *value = path.to_string_lossy().as_ref().into();
            is_path
        });
        self.with(&changes)
    }

    /// See [`Trainer::treat_as_defaults`].
    pub(crate) fn treat_as_defaults(&mut self) {
        self.0.treat_as_defaults();
    }

    /// Declares the files that the settings name.
    pub(crate) fn declare_settings(&self, files: &mut Files) -> Result<()> {
        let table = self.to_table();
        let named = self.file_settings().iter().filter_map(|name| table.get(*name)?.as_str());
        for path in named.map(Path::new).filter(|path| path.is_file()) {
            files.record("setting", &Rereadable::new(path)?);
        }
        files.read(self.inputs());
        Ok(())
    }

    /// Declares all that training on `data` reads.
    pub(crate) fn declare(&self, data: TrainingData<'_>, files: &mut Files) -> Result<()> {
        files.read_task_files("train", data.train).read_task_files("dev", data.dev);
        files.read(data.text).read_models(data.model);
        self.declare_settings(files)
    }

    /// Trains the system into the folder `out`, which appears only once it is whole.
    ///
    /// Every line of every file is checked first. A network that was interrupted resumes from
    /// `<out>.checkpoint`.
    pub fn train_into(
        &self,
        out: &Path,
        data: TrainingData<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        self.train_guarding(Files::default(), out, data, context)
    }

    /// The same, for a job that has read some `files` already.
    pub(crate) fn train_guarding(
        &self,
        mut files: Files,
        out: &Path,
        data: TrainingData<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        self.check()?;
        self.check_fits(data)?;
        self.declare(data, &mut files)?;
        files.replace_system(out).check()?;
        let folder = SystemFolder::claim(out)?;
        let mut checked = CheckedFiles::new(data.pair, context);
        for file in data.train.iter().chain(data.dev) {
            checked.labelled(file)?;
        }
        checked.require_gaps(data.train)?;
        checked.warn_of_test_files(data.train);
        let overlap = data.dev.and_then(|dev| checked.overlap("dev", dev, data.train));
        overlap.iter().for_each(|overlap| context.progress.warn(overlap));
        if self.uses_documents() {
            checked.note_missing_documents();
        }
        if self.reads_parses() && data.model.is_none() {
            checked.parses(data.train, data.dev)?;
        }
        self.train_checked(&folder, data, "", context)
    }

    /// The same for files that have been checked. `fingerprint` is stored with the model.
    pub(crate) fn train_checked(
        &self,
        folder: &SystemFolder,
        data: TrainingData<'_>,
        fingerprint: &str,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        let kind = if self.family() == Family::Network { store::NETWORK } else { self.name() };
        let card = Card::new(data.pair, kind, self.to_table(), fingerprint);
        folder.fill(card, |folder| self.train(data, folder, context))
    }

    /// Refuses data that is missing, or that would be ignored.
    fn check_fits(&self, data: TrainingData<'_>) -> Result<()> {
        let (name, has_model) = (self.name(), data.model.is_some());
        let (is_ngram, text_suffices) = match self.family() {
            Family::Ngram { text_suffices } => (true, text_suffices && !data.text.is_empty()),
            _ => (false, false),
        };
        ensure!(
            !data.train.is_empty() || is_ngram && has_model || text_suffices,
            "there is nothing to learn from; give --train"
        );
        ensure!(
            data.text.is_empty() || is_ngram && !has_model,
            "plain text helps only an n-gram model that is estimated here; leave out --text"
        );
        ensure!(
            !has_model || self.family() != Family::Other,
            "`{name}` takes no model to start from; leave that out"
        );
        if is_ngram && has_model {
            let (own, default) = (self.to_table(), Self::named(name)?.to_table());
            for setting in ["order", "prune"] {
                ensure!(
                    own.get(setting) == default.get(setting),
                    "--lm gives a finished model, so `{setting}` would do nothing; leave one out"
                );
            }
        }
        Ok(())
    }
}
