//! A kind of system with all its settings, and training it into a folder.

use std::fmt;
use std::path::Path;

use pronomix_task::Setting;
use toml::Table;

use super::{Checked, Destination, Family, System, Trainer, TrainingData};
use crate::store::card::{self, Card};
use crate::{Context, Error, Result};

/// A kind of system with all its settings.
#[derive(Clone)]
pub struct Config(pub(crate) Box<dyn Trainer>);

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

/// The fingerprints in run folders are hashes of this form.
impl fmt::Debug for Config {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = self.name().to_owned();
        name.get_mut(..1).map(str::make_ascii_uppercase);
        match self.family() {
            Family::Network => self.0.fmt(formatter),
            _ => write!(formatter, "{name}({:?})", self.0),
        }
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
        self.check()?;
        self.check_fits(data)?;
        data.check_spared(out)?;
        Destination::new(out)?;
        let mut checked = Checked::new(data.pair, context);
        for file in data.train.iter().chain(data.dev) {
            checked.labelled(file)?;
        }
        checked.require_gaps(data.train)?;
        checked.warn_of_test_files(data.train);
        checked.warn_of_overlap(data.dev, data.train);
        if self.uses_documents() {
            checked.note_missing_documents();
        }
        if self.reads_parses() && data.model.is_none() {
            checked.parses(data.train, data.dev)?;
        }
        self.train_checked(out, data, "", context)
    }

    /// The same for files that have been checked. `fingerprint` is stored with the model.
    pub(crate) fn train_checked(
        &self,
        out: &Path,
        data: TrainingData<'_>,
        fingerprint: &str,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        let kind = if self.family() == Family::Network { card::NETWORK } else { self.name() };
        let card = Card::new(data.pair, kind, self.to_table(), fingerprint);
        Destination::new(out)?.fill(card, |folder| self.train(data, folder, context))
    }

    fn check_fits(&self, data: TrainingData<'_>) -> Result<()> {
        let (takes_ngrams, text_suffices) = match self.family() {
            Family::Ngram { text_suffices } => (true, text_suffices && !data.text.is_empty()),
            _ => (false, false),
        };
        let complaint = match data {
            TrainingData { train: [], model, .. }
                if !(takes_ngrams && model.is_some() || text_suffices) =>
            {
                "there is nothing to learn from; give --train"
            }
            TrainingData { text: [_, ..], model, .. } if !takes_ngrams || model.is_some() => {
                "plain text helps only an n-gram model that is estimated here; leave out --text"
            }
            _ => return Ok(()),
        };
        Err(Error::Request(complaint.to_owned()))
    }
}
