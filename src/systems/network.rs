//! The networks as systems, in their folders.

mod display;

use std::path::Path;

use pronomix_models::Model;
use pronomix_models::curve::{self, Check};
use pronomix_models::networks::Architecture;
use pronomix_models::train::{self, Checkpoints, Job, Selection, Start, Training};
use pronomix_task::{Pair, TaskFile, output};

use super::destination::Destination;
use super::folder::{CURVE_FILE, Card, Contents, NETWORK_FILE};
use super::{Prediction, Spec, System, TrainingData};
use crate::{Context, Error, Result};
use display::{Display, report_members};

impl System for Model {
    fn pair(&self) -> &Pair {
        Model::pair(self)
    }

    fn uses_documents(&self) -> bool {
        self.architecture().uses_documents()
    }

    fn check_needs(&self, context: &Context) -> Result<()> {
        let mut display = Display::new(&context.progress);
        Ok(self.load_encoder(&mut |event| display.show(event))?)
    }

    fn predict(&self, file: &TaskFile, context: &Context) -> Result<Prediction> {
        let mut display = Display::new(&context.progress);
        Ok(self.predict_observed(file, context.processor()?, &mut |event| display.show(event))?)
    }
}

pub(super) fn load(folder: &Path) -> Result<Model> {
    if !matches!(Card::read(folder)?.contents, Contents::Network) {
        return Err(Error::in_file(
            folder,
            "this system is not a network",
            "give the folder of one; a run's are under models/",
        ));
    }
    Ok(Model::load(&folder.join(NETWORK_FILE))?)
}

/// The settings of the network in `folder`, from which continued training starts.
pub fn network_spec(folder: &Path) -> Result<Spec> {
    let model = load(folder)?;
    Ok(Spec::Network(model.architecture().clone(), model.training().clone()))
}

/// Writes a network that was made through [`pronomix_models`] as a system's folder.
pub fn save_network(model: &Model, out: &Path) -> Result<()> {
    save(model, &[], &Destination::new(out)?, "")
}

fn save(
    model: &Model,
    curve: &[Check],
    destination: &Destination,
    fingerprint: &str,
) -> Result<()> {
    destination.fill(|staging| {
        model.save(&staging.path()?.join(NETWORK_FILE))?;
        output::write(&staging.path()?.join(CURVE_FILE), curve::to_csv(curve))?;
        let settings =
            Spec::Network(model.architecture().clone(), model.training().clone()).to_table();
        Ok(Card::new(model.pair(), Contents::Network, settings, fingerprint))
    })
}

pub(super) fn train(
    architecture: &Architecture,
    training: &Training,
    data: TrainingData<'_>,
    destination: &Destination,
    fingerprint: &str,
    context: &Context,
) -> Result<Model> {
    let (progress, processor) = (&context.progress, context.processor()?);
    let base = data.model.map(load).transpose()?;
    if base.as_ref().is_some_and(|base| base.architecture() != architecture) {
        return Err(Error::Request(
            "a network that is continued keeps its kind and sizes; change only how it is trained"
                .into(),
        ));
    }
    if data.dev.is_none() && training.select != Selection::Last {
        progress.warn("without --dev there is no model selection and no early stopping: the last weights are kept");
    }
    let checkpoints =
        Checkpoints { path: destination.checkpoint(), interval: context.checkpoint_interval };
    let start = base.as_ref().map_or(Start::Fresh(architecture), Start::From);
    let job = Job {
        pair: data.pair,
        start,
        training,
        train: data.train,
        dev: data.dev,
        checkpoints: Some(&checkpoints),
        processor,
    };
    let mut display = Display::new(progress);
    let trained = train::run(job, &mut |event| display.show(event))?;
    drop(display);

    report_members(&trained.member_scores, training, progress);
    save(&trained.model, &trained.curve, destination, fingerprint)?;
    checkpoints.remove();
    Ok(trained.model)
}
