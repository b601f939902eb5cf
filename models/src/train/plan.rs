//! The learning rate of each weight at each step.

use crate::device::Id;
use crate::hyperparameters::Training;

/// All that decides how a gradient changes the weights.
pub(crate) struct Plan<'a> {
    pub training: &'a Training,
    /// The matrices that learn at the head's rate.
    pub head: Vec<Id>,
    /// The steps of one seed.
    pub steps: usize,
}

impl Plan<'_> {
    /// The rate after `done` steps, by the linear schedule of `transformers`.
    pub fn rate(&self, id: Id, done: usize) -> f64 {
        let Training { learning_rate, head_learning_rate, warm_up, linear_decay, .. } =
            *self.training;
        let (done, steps) = (done as f64, self.steps as f64);
        let rising = (warm_up * steps).ceil();
        let factor = match done < rising {
            true => done / rising,
            false if linear_decay => ((steps - done) / (steps - rising).max(1.0)).max(0.0),
            false => 1.0,
        };
        factor * if self.head.contains(&id) { head_learning_rate } else { learning_rate }
    }
}
