//! The loop over seeds, epochs and steps, with its checks and checkpoints.

use std::borrow::Cow;
use std::sync::mpsc;

use pronomix_task::{Pair, Posteriors, Scores};

use super::checkpoint::{Checkpoints, Kept, Position};
use super::pace::Pace;
use super::step::{Collated, Collator, Trainer};
use super::{Plan, Schedule};
use crate::curve::{Check, DevScore};
use crate::device::{Parameters, Shapes, Store};
use crate::features::Dataset;
use crate::networks::Network;
use crate::networks::inference::Inference;
use crate::{Device, Event, Observer, Result};

/// The number of steps between two reads of a GPU's losses.
const REPORT_STEPS: usize = 100;
/// The number of batches that are collated ahead.
const PREFETCH: usize = 4;

/// What some weights make of the dev examples.
type OnDev = (Scores, Posteriors);

pub(crate) struct Session<'a> {
    pub network: &'a dyn Network,
    pub shapes: &'a Shapes,
    pub pair: &'a Pair,
    pub plan: Plan<'a>,
    pub schedule: Schedule<'a>,
    pub examples: &'a Dataset,
    pub dev: Option<&'a Dataset>,
    /// The first weights of each member, and whether they are a trained model's.
    pub first_weights: &'a (dyn Fn(usize) -> Parameters + Sync),
    pub is_continued: bool,
    /// With a hash of the settings and the examples, which tells this job's from another's.
    pub checkpoints: Option<(&'a Checkpoints, u64)>,
    pub device: Device,
}

pub(crate) struct Outcome {
    /// The weights kept for each seed.
    pub members: Vec<Parameters>,
    pub curve: Vec<Check>,
    /// One for each member, if there are dev examples.
    pub on_dev: Vec<OnDev>,
}

/// What changes as a session runs.
struct Progress<'a> {
    position: Position,
    kept: Kept,
    /// The mean loss as last reported.
    loss: f64,
    /// Of the weights that would be kept now, if this process has checked them.
    on_dev: Option<OnDev>,
    pace: Pace,
    observe: &'a mut Observer<'a>,
}

impl<'a> Session<'a> {
    pub fn run(&mut self, observe: &mut Observer<'_>) -> Result<Outcome> {
        self.choose_device(observe)?.run(|device| {
            self.device = device.clone();
            self.train(observe)
        })
    }

    fn train(&self, observe: &mut Observer<'_>) -> Result<Outcome> {
        let (position, mut resumed, kept) = self.resume(observe)?;
        let (pace, observe) = (Pace::new(self.shapes), &mut |event: Event<'_>| observe(event));
        let mut checked = vec![None; kept.finished.len()];
        let mut progress = Progress { position, kept, loss: 0.0, on_dev: None, pace, observe };
        for member in progress.kept.finished.len()..self.plan.training.seeds {
            let mut trainer = resumed
                .take()
                .unwrap_or_else(|| Trainer::new((self.first_weights)(member), &self.device));
            let collator = self.collator(member, self.device.clone());
            self.train_member(&collator, &mut trainer, &mut progress)?;
            let weights = trainer.into_weights();
            let last = || weights.to_host().map(|weights| weights.into_owned());
            progress.kept.finished.push(progress.kept.best.take().map_or_else(last, Ok)?);
            (progress.position.best_metric, progress.position.stale_checks) = (None, 0);
            checked.push(progress.on_dev.take());
        }
        let (members, mut on_dev) = (progress.kept.finished, Vec::new());
        for (member, known) in members.iter().zip(checked).filter(|_| self.dev.is_some()) {
            let weights = || Store::new(Cow::Borrowed(member), &self.device);
            let mut measure = || self.on_dev(&weights(), progress.observe);
            on_dev.extend(if known.is_some() { known } else { measure()? });
        }
        Ok(Outcome { members, curve: progress.position.curve, on_dev })
    }

    fn collator(&self, member: usize, device: Device) -> Collator<'a> {
        let class_weights = self.schedule.class_weights(self.pair.class_count());
        let seed = self.plan.training.seed.wrapping_add(member as u64);
        let mut collator = Collator::new(self.network, device, class_weights, seed);
        let factor = self.plan.training.logit_adjustment as f32;
        let offsets =
            self.schedule.log_prior(self.pair.class_count()).into_iter().map(|log| factor * log);
        (collator.batch, collator.offsets) =
            (self.plan.training.batch, (factor > 0.0).then(|| offsets.collect()));
        collator
    }

    fn collate(&self, collator: &Collator<'a>, batch: &[usize], step: usize) -> Collated<'a> {
        collator
            .collate(&batch.iter().map(|&index| self.examples.get(index)).collect::<Vec<_>>(), step)
    }

    /// The trial takes the first batch again and again, on weights that are then dropped.
    fn choose_device(&self, observe: &mut Observer<'_>) -> Result<Device> {
        let trial = |device: Device| {
            let batch = self.schedule.epoch(self.plan.training.seed, 0).swap_remove(0);
            let (mut trainer, collator) =
                (Trainer::new((self.first_weights)(0), &device), self.collator(0, device));
            move |steps| {
                (0..steps)
                    .for_each(|_| trainer.step(self.collate(&collator, &batch, 0), &self.plan));
                trainer.losses().map(drop)
            }
        };
        self.device.choose("training", self.plan.steps * self.plan.training.seeds, trial, observe)
    }

    fn resume(&self, observe: &mut Observer<'_>) -> Result<(Position, Option<Trainer>, Kept)> {
        let Some((checkpoints, fingerprint)) = self.checkpoints else {
            return Ok(Default::default());
        };
        let Some((position, state, kept)) =
            checkpoints.resume(self.shapes, fingerprint, &self.device, observe)?
        else {
            return Ok((Position { fingerprint, ..Position::default() }, None, Kept::default()));
        };
        let path = checkpoints.path.display();
        observe(Event::Note(&format!("resuming from {path} at step {}", state.steps)));
        Ok((position, Some(Trainer::resume(state, &self.device)), kept))
    }

    fn train_member(
        &self,
        collator: &Collator<'a>,
        trainer: &mut Trainer,
        progress: &mut Progress<'_>,
    ) -> Result<()> {
        let (first, per_epoch) = (trainer.state.steps, self.schedule.steps_per_epoch());
        // A model that is continued competes with its own continuation.
        if first == 0 && self.is_continued {
            self.check(collator.seed, trainer, progress)?;
        }
        let mut batches = (first / per_epoch..self.plan.training.epochs)
            .flat_map(|epoch| self.schedule.epoch(collator.seed, epoch))
            .skip(first % per_epoch)
            .zip(first..)
            .map(|(batch, step)| self.collate(collator, &batch, step));
        if self.device.is_cpu() && rayon::current_num_threads() == 1 {
            return self.take_steps(batches, collator.seed, trainer, progress);
        }
        std::thread::scope(|scope| {
            let (sender, collated) = mpsc::sync_channel(PREFETCH);
            scope.spawn(move || batches.all(|batch| sender.send(batch).is_ok()));
            self.take_steps(collated.into_iter(), collator.seed, trainer, progress)
        })
    }

    fn take_steps(
        &self,
        batches: impl Iterator<Item = Collated<'a>>,
        seed: u64,
        trainer: &mut Trainer,
        progress: &mut Progress<'_>,
    ) -> Result<()> {
        let (training, steps, first) =
            (self.plan.training, self.plan.steps, trainer.state.steps + 1);
        let between_checks = match training.check_every {
            0 => self.schedule.steps_per_epoch(),
            steps => steps,
        };
        let (behind, total) = (progress.kept.finished.len() * steps, training.seeds * steps);
        for (batch, step) in batches.zip(first..) {
            if training.patience > 0 && progress.position.stale_checks >= training.patience {
                let note =
                    format!("stopping early: no better model in {} checks", training.patience);
                (progress.observe)(Event::Note(&note));
                break;
            }
            trainer.step(batch, &self.plan);
            let checks = step.is_multiple_of(between_checks) || step == steps;
            let saves = self.checkpoints.filter(|(to, _)| progress.pace.is_due(to.interval));
            let reports = self.device.is_cpu() || step == first || step % REPORT_STEPS == 0;
            // A failure comes out here, before it can reach a checkpoint.
            if reports || checks || saves.is_some() {
                let (sum, count) = &mut progress.position.loss;
                for loss in trainer.losses()? {
                    (*sum, *count) = (*sum + loss, *count + 1);
                }
                progress.loss = *sum / *count as f64;
                if let Some(forecast) = progress.pace.forecast(behind + step, total) {
                    (progress.observe)(Event::Note(&forecast));
                }
            }
            (progress.observe)(Event::Step { done: behind + step, total, loss: progress.loss });
            if checks {
                self.check(seed, trainer, progress)?;
            }
            if let Some((to, _)) = saves {
                let Progress { position, kept, pace, .. } = progress;
                pace.time_checkpoint(|| to.save(self.shapes, position, &trainer.state, kept))?;
            }
        }
        Ok(())
    }

    fn check(&self, seed: u64, trainer: &Trainer, progress: &mut Progress<'_>) -> Result<()> {
        let (weights, step, position) =
            (trainer.state.weights(), trainer.state.steps, &mut progress.position);
        let on_dev = self.on_dev(weights, progress.observe)?;
        let dev = on_dev
            .as_ref()
            .map(|&(Scores { macro_recall, accuracy, .. }, _)| DevScore { macro_recall, accuracy });
        let metric = dev.and_then(|dev| self.plan.training.select.metric(dev));
        let is_best = metric > position.best_metric;
        if is_best || metric.is_none() {
            progress.on_dev = on_dev;
        }
        if is_best {
            (position.best_metric, position.stale_checks) = (metric, 0);
            progress.kept.best = Some(weights.to_host()?.into_owned());
        } else if metric.is_some() {
            position.stale_checks += 1;
        }
        let (sum, count) = std::mem::take(&mut position.loss);
        let epoch = step as f64 / self.schedule.steps_per_epoch() as f64;
        let loss = (count > 0).then(|| sum / count as f64);
        let check = Check { seed, step, epoch, loss, dev, is_best };
        (progress.observe)(Event::Checked(&check));
        position.curve.push(check);
        Ok(())
    }

    fn on_dev(&self, weights: &Store<'_>, observe: &mut Observer<'_>) -> Result<Option<OnDev>> {
        let Some(dev) = self.dev else { return Ok(None) };
        let inference = Inference::new(self.network, dev, self.pair.class_count());
        let posteriors =
            inference.predict(&[(weights, &Default::default())], &self.device, observe)?.posteriors;
        let gold: Vec<_> = dev.keys().filter_map(|(class, _)| class).collect();
        Ok(Some((Scores::new(self.pair, &gold, &posteriors.decide()), posteriors)))
    }
}
