//! The clock of a session: how long it will take, and when a checkpoint is due.

use std::time::{Duration, Instant};

use crate::device::Shapes;

/// The least ratio of training time to checkpoint time, which keeps checkpoints under 2%.
const TRAINING_PER_CHECKPOINT: u32 = 60;
/// What the first checkpoint is expected to be written at.
const BYTES_PER_SECOND: f64 = 300e6;
/// How long the speed is measured before the remaining time is estimated.
const TRIAL: Duration = Duration::from_secs(10);

pub(super) struct Pace {
    last_checkpoint: Instant,
    checkpoint_time: Duration,
    /// The first step that was waited for, which pays for setting up.
    first: Option<(Instant, usize)>,
    has_told: bool,
}

impl Pace {
    pub fn new(shapes: &Shapes) -> Self {
        let weights: usize = shapes.0.iter().map(|shape| shape.rows * shape.columns).sum();
        let bytes = 3 * size_of::<f32>() * weights;
        let checkpoint_time = Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND);
        Self { last_checkpoint: Instant::now(), checkpoint_time, first: None, has_told: false }
    }

    /// An interval under a second asks for checkpoints whatever they cost.
    pub fn is_due(&self, interval: Duration) -> bool {
        let least =
            TRAINING_PER_CHECKPOINT * self.checkpoint_time * interval.as_secs().min(1) as u32;
        self.last_checkpoint.elapsed() >= interval.max(least)
    }

    pub fn time_checkpoint<R>(&mut self, save: impl FnOnce() -> R) -> R {
        let (start, saved) = (Instant::now(), save());
        (self.checkpoint_time, self.last_checkpoint) = (start.elapsed(), Instant::now());
        saved
    }

    /// Once in a long session, what to tell the user of its length.
    pub fn forecast(&mut self, done: usize, total: usize) -> Option<String> {
        let (start, first) = *self.first.get_or_insert((Instant::now(), done));
        if start.elapsed() < TRIAL || std::mem::replace(&mut self.has_told, true) {
            return None;
        }
        let minutes =
            start.elapsed().as_secs_f64() / 60.0 * (total - done) as f64 / (done - first) as f64;
        (minutes >= 1.5).then(|| {
            format!("{} more steps will take about {minutes:.0} minutes; the same command resumes an interrupted job", total - done)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_checkpoint_puts_off_the_next_unless_every_step_is_to_be_saved() {
        let mut pace = Pace::new(&Shapes::default());
        pace.last_checkpoint -= Duration::from_secs(31);
        assert!(pace.is_due(Duration::from_secs(30)) && !pace.is_due(Duration::from_secs(90)));
        pace.checkpoint_time = Duration::from_secs(2);
        assert!(!pace.is_due(Duration::from_secs(30)) && pace.is_due(Duration::ZERO));
    }
}
