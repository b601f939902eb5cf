//! Saving all that training has reached, so that it can go on after a kill.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use pronomix_task::{Error as FileError, Problem};
use serde::{Deserialize, Serialize};

use super::optimiser::OptimiserState;
use crate::Result;
use crate::curve::Check;
use crate::device::archive::{self, Archive};
use crate::device::{Device, Parameters, Shapes, Store};

/// Where and how often progress is saved.
#[derive(Clone, Debug)]
pub struct Checkpoints {
    /// The file. It stays until [`Checkpoints::remove`] is called.
    pub path: PathBuf,
    /// The time spent training between two checkpoints.
    pub interval: Duration,
}

/// How far a job has come, weights aside.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Position {
    /// A hash of the settings and the examples, which tells whether this is the same job.
    pub fingerprint: u64,
    pub curve: Vec<Check>,
    /// The current seed's best metric, and the checks since then.
    pub best_metric: Option<f64>,
    pub stale_checks: usize,
    /// The sum of the losses since the last check, and their number.
    pub loss: (f64, usize),
}

/// The weights of a job, besides those that are learning.
#[derive(Default)]
pub(super) struct Kept {
    /// The current seed's best; there is one exactly when there is a best metric.
    pub best: Option<Parameters>,
    pub finished: Vec<Parameters>,
}

impl Checkpoints {
    /// A fixed name, so that writes cut short by kills do not pile up.
    fn unfinished(&self) -> PathBuf {
        self.path.with_added_extension("unfinished")
    }

    /// Refuses to write over something that is no checkpoint. An empty file has nothing to lose.
    pub(crate) fn check(&self) -> Result<()> {
        if fs::metadata(&self.path).is_ok_and(|found| found.len() > 0)
            && !archive::is_ours(&self.path)
        {
            let problem = Problem::new(
                "this exists, and is not a checkpoint of pronomix",
                "move it, or choose another --out",
            );
            return Err(problem.in_file(&self.path).into());
        }
        Ok(())
    }

    /// Removes the checkpoint. Call this once the model is saved.
    pub fn remove(&self) {
        // A checkpoint that stays only takes up room, which is no reason to fail a finished job.
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(self.unfinished());
    }

    pub(super) fn save(
        &self,
        shapes: &Shapes,
        position: &Position,
        state: &OptimiserState,
        kept: &Kept,
    ) -> Result<()> {
        let learning: Vec<_> = state.stores.iter().map(Store::to_host).collect::<Result<_>>()?;
        let sets: Vec<_> =
            learning.iter().map(|set| &**set).chain(&kept.best).chain(&kept.finished).collect();
        let written = archive::write(&self.unfinished(), &(position, state.steps), shapes, &sets)
            .and_then(|()| fs::rename(self.unfinished(), &self.path))
            .inspect_err(|_| _ = fs::remove_file(self.unfinished()));
        Ok(written.map_err(FileError::writing(&self.path))?)
    }

    /// `None` if the file is damaged or belongs to another job.
    pub(super) fn load(
        &self,
        shapes: &Shapes,
        fingerprint: u64,
        device: &Device,
    ) -> Option<(Position, OptimiserState, Kept)> {
        let archive = Archive::open(&self.path).ok()?;
        let (position, steps): (Position, usize) = archive.description().ok()?;
        let mut sets =
            (position.fingerprint == fingerprint).then(|| archive.sets(shapes))?.ok()?.into_iter();
        let state =
            OptimiserState::resume([sets.next()?, sets.next()?, sets.next()?], steps, device);
        let best = position.best_metric.and_then(|_| sets.next());
        Some((position, state, Kept { best, finished: sets.collect() }))
    }
}
