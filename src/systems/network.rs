//! The networks as systems: their folders, and their progress as the user sees it.

use std::path::Path;

use indicatif::{HumanDuration, ProgressBar};
use pronomix_models::Model;
use pronomix_models::networks::Architecture;
use pronomix_models::train::{self, Check, Checkpoints, Event, Job, Selection, Start, Training};
use pronomix_task::{Pair, Scores, TaskFile, output};

use super::folder::{CURVE_FILE, Card, Contents, Destination, NETWORK_FILE};
use super::{Prediction, Spec, System, TrainingData};
use crate::{Context, Error, Progress, Result};

impl System for Model {
    fn pair(&self) -> &Pair {
        Model::pair(self)
    }

    fn uses_documents(&self) -> bool {
        self.architecture().uses_documents()
    }

    fn predict(&self, file: &TaskFile, context: &Context) -> Result<Prediction> {
        Ok(Model::predict(self, file, context.processor()?)?)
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

pub(super) fn save(
    model: &Model,
    curve: &[Check],
    destination: &Destination,
    fingerprint: String,
) -> Result<()> {
    destination.fill(|staging| {
        model.save(&staging.path()?.join(NETWORK_FILE))?;
        output::write(&staging.path()?.join(CURVE_FILE), train::curve_to_csv(curve))?;
        let settings =
            Spec::Network(model.architecture().clone(), model.training().clone()).to_table();
        Ok(Card { fingerprint, contents: Contents::Network, settings, pair: model.pair().clone() })
    })
}

pub(super) fn train(
    architecture: &Architecture,
    training: &Training,
    data: TrainingData<'_>,
    destination: &Destination,
    fingerprint: String,
    context: &Context,
) -> Result<()> {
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
    let mut display = Display { progress, bar: progress.bar("training"), last_dev: String::new() };
    let trained = train::run(job, &mut |event| display.show(event))?;
    drop(display);

    report_members(&trained.member_scores, training, progress);
    save(&trained.model, &trained.curve, destination, fingerprint)?;
    checkpoints.remove();
    Ok(())
}

/// A bar on a terminal, and a line for each check elsewhere.
struct Display<'a> {
    progress: &'a Progress,
    bar: ProgressBar,
    last_dev: String,
}

impl Display<'_> {
    fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Note(note) => self.bar.suspend(|| self.progress.note(note)),
            Event::Step { done, total, loss } => {
                // The first step, and the first after early stopping, say nothing of the pace.
                let jumped = self.bar.length().is_none() || done as u64 != self.bar.position() + 1;
                self.bar.set_length(total as u64);
                self.bar.set_position(done as u64);
                if jumped {
                    self.bar.reset_eta();
                }
                self.bar.set_message(format!("loss {loss:.3}{}", self.last_dev));
            }
            Event::Checked(Check { step, epoch, loss, dev, is_best, .. }) => {
                let dev = dev.map(|dev| {
                    format!(
                        "  dev macro-R {:.2}  accuracy {:.2}",
                        100.0 * dev.macro_recall,
                        100.0 * dev.accuracy
                    )
                });
                self.last_dev = dev.unwrap_or_default();
                if self.bar.is_hidden() {
                    let loss = loss.map(|loss| format!("  loss {loss:.3}")).unwrap_or_default();
                    let (best, left) =
                        (if *is_best { "*" } else { " " }, HumanDuration(self.bar.eta()));
                    self.progress.note(format!(
                        "epoch {epoch:>5.2}  step {step:>6}{loss}{} {best} {left:#} left",
                        self.last_dev
                    ));
                }
            }
        }
    }
}

/// Each seed's dev scores and, for several, their mean and sample standard deviation.
fn report_members(scores: &[Scores], training: &Training, progress: &Progress) {
    let figures: Vec<_> = scores
        .iter()
        .map(|scores| [100.0 * scores.macro_recall, 100.0 * scores.accuracy])
        .collect();
    for ([recall, accuracy], member) in figures.iter().zip(0..) {
        progress.note(format!(
            "seed {}: dev macro-R {recall:.2}, accuracy {accuracy:.2}",
            training.seed.wrapping_add(member)
        ));
    }
    if figures.len() > 1 {
        let count = figures.len() as f64;
        let [recall, accuracy] = [0, 1].map(|column| {
            let mean = figures.iter().map(|row| row[column]).sum::<f64>() / count;
            let variance =
                figures.iter().map(|row| (row[column] - mean).powi(2)).sum::<f64>() / (count - 1.0);
            format!("{mean:.2} ± {:.2}", variance.sqrt())
        });
        progress.note(format!(
            "mean ± deviation over {count} seeds: dev macro-R {recall}, accuracy {accuracy}"
        ));
    }
}
