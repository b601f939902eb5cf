//! The loop over seeds, epochs and steps, with its checks and checkpoints.

use std::hash::{Hash, Hasher};
use std::time::Instant;

use pronomix_task::Scores;
use xxhash_rust::xxh3::Xxh3Default;

use super::checkpoint::{Kept, Position};
use super::optimiser::Learner;
use super::{Check, DevScore, Event, Job, Schedule, Start, Stepper};
use crate::features::Example;
use crate::parameters::Parameters;
use crate::{Model, Observer, Result};

pub(super) struct Session<'a> {
    job: Job<'a>,
    model: &'a Model,
    examples: &'a [Example],
    dev: Option<&'a [Example]>,
    schedule: Schedule<'a>,
}

/// What changes as a session runs.
struct State<'a> {
    position: Position,
    kept: Kept,
    last_checkpoint: Instant,
    observe: &'a mut Observer<'a>,
}

impl<'a> Session<'a> {
    pub fn new(
        job: Job<'a>,
        model: &'a Model,
        examples: &'a [Example],
        dev: Option<&'a [Example]>,
    ) -> Self {
        Self { job, model, examples, dev, schedule: Schedule::new(job.training, examples) }
    }

    /// Returns the weights kept for each seed, and the learning curve.
    pub fn run(&self, observe: &mut Observer<'_>) -> Result<(Vec<Parameters>, Vec<Check>)> {
        let (position, mut resumed, kept) = self.resume(observe);
        let mut state = State {
            position,
            kept,
            last_checkpoint: Instant::now(),
            observe: &mut |event| observe(event),
        };
        for member in state.kept.finished.len()..self.job.training.seeds {
            let seed = self.job.training.seed.wrapping_add(member as u64);
            let learner =
                resumed.take().unwrap_or_else(|| Learner::new(self.first_weights(member, seed)));
            let class_weights = self.schedule.class_weights(self.job.pair.class_count());
            let mut stepper = Stepper {
                model: self.model,
                processor: self.job.processor,
                class_weights,
                seed,
                learner,
            };
            self.train_member(&mut stepper, &mut state)?;
            state.kept.finished.push(state.kept.best.take().unwrap_or(stepper.learner.weights));
            (state.position.best_merit, state.position.stale_checks) = (None, 0);
        }
        Ok((state.kept.finished, state.position.curve))
    }

    fn resume(&self, observe: &mut Observer<'_>) -> (Position, Option<Learner>, Kept) {
        let Some(checkpoints) = self.job.checkpoints else { return Default::default() };
        let (path, fingerprint) = (checkpoints.path.display(), self.fingerprint());
        if let Some((position, learner, kept)) = checkpoints.load(&self.model.shapes, fingerprint) {
            observe(Event::Note(&format!("resuming from {path} at step {}", learner.steps)));
            return (position, Some(learner), kept);
        }
        if checkpoints.path.exists() {
            observe(Event::Note(&format!(
                "{path} is damaged, or from other data or settings: starting afresh"
            )));
        }
        (Position { fingerprint, ..Position::default() }, None, Kept::default())
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        format!(
            "{} {:?} {:?}",
            env!("CARGO_PKG_VERSION"),
            self.model.architecture(),
            self.job.training
        )
        .hash(&mut hasher);
        (self.examples, self.dev).hash(&mut hasher);
        if let Start::From(base) = self.job.start {
            for matrix in base.members.iter().flat_map(|member| &member.0) {
                hasher.write(bytemuck::cast_slice(&matrix.values));
            }
        }
        hasher.finish()
    }

    fn first_weights(&self, member: usize, seed: u64) -> Parameters {
        match self.job.start {
            Start::Fresh(_) => self.model.first_weights(seed),
            Start::From(base) => base.members[member % base.members.len()].clone(),
        }
    }

    fn train_member(&self, stepper: &mut Stepper<'_>, state: &mut State<'_>) -> Result<()> {
        let training = self.job.training;
        let per_epoch = self.schedule.steps_per_epoch();
        let steps = per_epoch * training.epochs;
        let between_checks =
            if training.check_every == 0 { per_epoch } else { training.check_every };
        // A model that is continued competes with its own continuation.
        if stepper.learner.steps == 0 && matches!(self.job.start, Start::From(_)) {
            self.check(stepper, state)?;
        }
        for epoch in stepper.learner.steps / per_epoch..training.epochs {
            for batch in
                &self.schedule.epoch(stepper.seed, epoch)[stepper.learner.steps % per_epoch..]
            {
                if training.patience > 0 && state.position.stale_checks >= training.patience {
                    (state.observe)(Event::Note(&format!(
                        "stopping early: no better model in {} checks",
                        training.patience
                    )));
                    return Ok(());
                }
                let loss = stepper
                    .step(&batch.iter().map(|&index| &self.examples[index]).collect::<Vec<_>>())?;
                let (sum, count) = (state.position.loss.0 + loss, state.position.loss.1 + 1);
                state.position.loss = (sum, count);
                let step = stepper.learner.steps;
                let done = state.kept.finished.len() * steps + step;
                (state.observe)(Event::Step {
                    done,
                    total: training.seeds * steps,
                    loss: sum / count as f64,
                });
                if step.is_multiple_of(between_checks) || step == steps {
                    self.check(stepper, state)?;
                }
                self.save_if_due(&stepper.learner, state)?;
            }
        }
        Ok(())
    }

    fn check(&self, stepper: &Stepper<'_>, state: &mut State<'_>) -> Result<()> {
        let Learner { weights, steps, .. } = &stepper.learner;
        let position = &mut state.position;
        let dev = self.dev_scores(weights)?.map(|scores| DevScore {
            macro_recall: scores.macro_recall,
            accuracy: scores.accuracy,
        });
        let merit = dev.and_then(|dev| self.job.training.select.merit(dev));
        let is_best = merit > position.best_merit;
        if is_best {
            (position.best_merit, position.stale_checks) = (merit, 0);
            state.kept.best = Some(weights.clone());
        } else if merit.is_some() {
            position.stale_checks += 1;
        }
        let (sum, count) = std::mem::take(&mut position.loss);
        let epoch = *steps as f64 / self.schedule.steps_per_epoch() as f64;
        let check = Check {
            seed: stepper.seed,
            step: *steps,
            epoch,
            loss: (count > 0).then(|| sum / count as f64),
            dev,
            is_best,
        };
        (state.observe)(Event::Checked(&check));
        position.curve.push(check);
        Ok(())
    }

    pub fn dev_scores(&self, weights: &Parameters) -> Result<Option<Scores>> {
        let Some(dev) = self.dev else { return Ok(None) };
        let prediction =
            self.model.predict_with(std::slice::from_ref(weights), dev, self.job.processor)?;
        let gold: Vec<_> = dev.iter().filter_map(|example| example.class).collect();
        Ok(Some(Scores::new(self.job.pair, &gold, &prediction.posteriors.decide())))
    }

    fn save_if_due(&self, learner: &Learner, state: &mut State<'_>) -> Result<()> {
        if let Some(checkpoints) = self.job.checkpoints
            && state.last_checkpoint.elapsed() >= checkpoints.interval
        {
            checkpoints.save(&self.model.shapes, &state.position, learner, &state.kept)?;
            state.last_checkpoint = Instant::now();
        }
        Ok(())
    }
}
