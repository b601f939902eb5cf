//! The one training loop that serves every network.
//!
//! All randomness comes from the seed and the step's number, never from what came before. So a
//! checkpoint needs no generator state, and a resumed run reaches the model of an unbroken one.

mod checkpoint;
mod optimiser;
mod schedule;
mod session;
mod settings;
mod step;

use pronomix_task::{Fault, Pair, Scores, TaskFile};

pub use checkpoint::Checkpoints;
pub use schedule::Schedule;
pub(crate) use schedule::{Draw, generator};
pub use settings::{Balance, Optimiser, Selection, Training};
pub use step::Stepper;
#[cfg(test)]
pub(crate) use step::loss;

use crate::curve::{Check, DevScore};
use crate::features::Example;
use crate::model::Gaps;
use crate::networks::Architecture;
use crate::{Error, Event, Model, Observer, Processor, Result};

/// The weights that training starts from.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// Random ones, with lexicons chosen from the training files.
    Fresh(&'a Architecture),
    /// A trained model's, with its sizes and lexicons: to continue on in-domain files.
    From(&'a Model),
}

/// What to train, on what, and where.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The language pair of all the files.
    pub pair: &'a Pair,
    /// The first weights.
    pub start: Start<'a>,
    /// How to train.
    pub training: &'a Training,
    /// The files to learn from.
    pub train: &'a [TaskFile],
    /// The file to check on. Without one, the last weights are kept.
    pub dev: Option<&'a TaskFile>,
    /// Where to save progress, and to resume it from.
    pub checkpoints: Option<&'a Checkpoints>,
    /// The device.
    pub processor: &'a Processor,
}

/// The result of a job.
pub struct Trained {
    /// The model, with one member for each seed.
    pub model: Model,
    /// Every check of every seed.
    pub curve: Vec<Check>,
    /// Each member's own scores on the dev file, if there was one.
    pub member_scores: Vec<Scores>,
}

/// Trains a model, and tells `observe` how it goes.
pub fn run(job: Job<'_>, observe: &mut Observer<'_>) -> Result<Trained> {
    job.training.check()?;
    job.checkpoints.map(Checkpoints::check).transpose()?;
    let (mut model, examples) = match job.start {
        Start::Fresh(architecture) => {
            Model::fresh(job.pair, architecture, job.training, job.train, job.processor, observe)?
        }
        Start::From(base) if base.pair() != job.pair => {
            let pairs = (base.pair().name(), job.pair.name());
            return Err(Error::Settings(format!(
                "the model to continue is for {}, not {}; check --pair",
                pairs.0, pairs.1
            )));
        }
        Start::From(base) => (
            base.continued(job.training),
            base.read(job.train, Gaps::ToLearnFrom, job.processor, observe)?,
        ),
    };
    require_classes(&examples, job.train)?;
    let dev = job.dev.map(|file| {
        let examples = model.read(std::slice::from_ref(file), Gaps::All, job.processor, observe)?;
        require_classes(&examples, std::slice::from_ref(file)).map(|()| examples)
    });
    let dev = dev.transpose()?;

    let session = session::Session::new(job, &model, &examples, dev.as_deref());
    let (members, curve) = session.run(observe)?;
    let scores = members.iter().filter_map(|member| session.dev_scores(member).transpose());
    let member_scores = scores.collect::<Result<_>>()?;
    model.members = members;
    Ok(Trained { model, curve, member_scores })
}

fn require_classes(examples: &[Example], files: &[TaskFile]) -> Result<()> {
    if !examples.is_empty() && examples.iter().all(|example| example.class.is_some()) {
        return Ok(());
    }
    let names: Vec<_> = files.iter().map(|file| file.path().display().to_string()).collect();
    let fault = Fault::new(
        "a network needs gaps, all with gold classes",
        "give task files with column 1 filled",
    );
    Err(fault.in_file(names.join(", ").as_ref()).into())
}
