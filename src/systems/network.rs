//! The networks as systems, in their folders.

pub(crate) mod display;

use std::path::{Path, PathBuf};

use pronomix_models::curve::{self, Check};
use pronomix_models::train::{Checkpoints, Selection};
use pronomix_models::{Model, NetworkConfig, TrainingJob};
use pronomix_task::{Editable, Pair, Setting, TaskFile, output};

use super::{Config, Family, Prediction, Saved, Staging, System, Trainer, TrainingData};
use crate::store::names::{CURVE_FILE, NETWORK_FILE};
use crate::store::{Card, NETWORK, SystemFolder};
use crate::{Context, Error, Result};
use display::{Display, report_members};

impl System for Model {
    fn pair(&self) -> &Pair {
        Model::pair(self)
    }

    fn uses_documents(&self) -> bool {
        self.config().uses_documents()
    }

    fn inputs(&self) -> Vec<PathBuf> {
        self.encoder_files()
    }

    fn check_needs(&self, settings: &toml::Table, context: &Context) -> Result<()> {
        let mut display = Display::new(&context.progress);
        let name = settings.get("encoder").and_then(toml::Value::as_str);
        Ok(self.load_encoder(name, &mut |event| display.show(event))?)
    }

    fn predict(&self, file: &TaskFile, context: &Context) -> Result<Prediction> {
        let mut display = Display::new(&context.progress);
        Ok(Model::predict(self, file, context.device()?, &mut |event| display.show(event))?)
    }
}

pub(super) fn load(folder: &Path) -> Result<Model> {
    if Card::read(folder)?.contents.kind != NETWORK {
        return Err(Error::in_file(
            folder,
            "this system is not a network",
            "give the folder of one; a run's are under models/",
        ));
    }
    Ok(Model::load(&folder.join(NETWORK_FILE))?)
}

/// Writes a network that was made through [`pronomix_models`] as a system's folder.
pub fn save_network(model: &Model, out: &Path) -> Result<()> {
    let card = Card::new(model.pair(), NETWORK, toml::Table::new(), "");
    SystemFolder::claim(out)?.fill(card, |folder| save(model, &[], folder))
}

fn save(model: &Model, curve: &[Check], folder: &mut Staging<'_>) -> Result<()> {
    folder.card.settings = Config::from(model.config().clone()).to_table();
    model.save(&folder.path()?.join(NETWORK_FILE))?;
    Ok(output::write(&folder.path()?.join(CURVE_FILE), curve::to_csv(curve))?)
}

impl Trainer for NetworkConfig {
    fn name(&self) -> &'static str {
        self.about().name
    }

    fn summary(&self) -> &'static str {
        self.about().summary
    }

    fn example(&self) -> &'static str {
        self.about().example
    }

    fn family(&self) -> Family {
        Family::Network
    }

    fn file_settings(&self) -> &'static [&'static str] {
        &["encoder"]
    }

    fn inputs(&self) -> Vec<PathBuf> {
        self.encoder_files()
    }

    fn uses_dev(&self) -> bool {
        true
    }

    fn uses_documents(&self) -> bool {
        Self::uses_documents(self)
    }

    fn reads_parses(&self) -> bool {
        let is_on = |one: &Setting| one.name == "antecedents" && one.value.as_bool() == Some(true);
        self.name() == "anaphora" && self.settings().iter().any(is_on)
    }

    fn check(&self) -> Result<()> {
        Ok(Self::check(self)?)
    }

    fn treat_as_defaults(&mut self) {
        Self::treat_as_defaults(self);
    }

    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        let mut job = TrainingJob::new(self, data.pair, data.train, context.device()?);
        let (base, progress) = (data.model.map(load).transpose()?, &context.progress);
        if data.dev.is_none() && self.training.select != Selection::Last {
            progress.warn("without --dev there is no model selection and no early stopping: the last weights are kept");
        }
        folder.checkpoints =
            Some(Checkpoints { path: folder.checkpoint(), interval: context.checkpoint_interval });
        (job.dev, job.init, job.checkpoints) =
            (data.dev, base.as_ref(), folder.checkpoints.as_ref());
        job.memory = crate::memory::available();
        let mut display = Display::new(progress);
        let trained = job.run(&mut |event| display.show(event))?;
        drop(display);

        report_members(&trained.member_scores, &self.training, progress);
        save(&trained.model, &trained.curve, folder)?;
        Ok(Box::new(trained.model))
    }

    fn load(&self, saved: &Saved<'_>, _: &Context) -> Result<Box<dyn System>> {
        Ok(Box::new(load(saved.folder)?))
    }
}
