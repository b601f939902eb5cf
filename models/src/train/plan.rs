//! The learning rate of each weight at each step.

use super::Schedule;
use crate::device::Id;
use crate::hyperparameters::{Training, Updates};

/// All that decides how a gradient changes the weights.
pub(crate) struct Plan<'a> {
    pub training: &'a Training,
    pub updates: Updates,
    /// The matrices that learn at the head's rate.
    head: Vec<Id>,
    /// The steps of one seed.
    pub steps: usize,
}

impl<'a> Plan<'a> {
    pub fn new(
        training: &'a Training,
        updates: &Updates,
        head: Vec<Id>,
        schedule: &Schedule<'_>,
    ) -> Self {
        let steps = schedule.steps_per_epoch() * training.epochs;
        Self { training, updates: updates.clone(), head, steps }
    }

    pub fn constant(training: &'a Training) -> Self {
        Self { training, updates: Updates::default(), head: Vec::new(), steps: 0 }
    }

    /// The rate after so many steps, by the linear schedule of `transformers`.
    pub fn rate(&self, id: Id, done: usize) -> f64 {
        let Updates { warm_up, linear_decay, head_learning_rate, .. } = self.updates;
        let (done, steps) = (done as f64, self.steps as f64);
        let rising = (warm_up * steps).ceil();
        let share = match done < rising {
            true => done / rising,
            false if linear_decay => ((steps - done) / (steps - rising).max(1.0)).max(0.0),
            false => 1.0,
        };
        share
            * if self.head.contains(&id) { head_learning_rate } else { self.training.learning_rate }
    }
}
