//! Saving all that training has reached, so that it can go on after a kill.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pronomix_task::output::{AtomicFile, unfinished};
use pronomix_task::{Error as FileError, Problem};
use serde::{Deserialize, Serialize};

use super::optimiser::OptimiserState;
use crate::curve::Check;
use crate::device::archive::{self, Archive};
use crate::device::{Device, Parameters, Shapes, Store};
use crate::{Event, Observer, Result};

/// Where and how often progress is saved.
#[derive(Clone, Debug)]
pub struct Checkpoints {
    /// The file. It stays until [`Checkpoints::remove`] is called. Another job's is moved to
    /// `<path>.<its fingerprint in hex>`, from where that job takes it back.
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

    /// Removes this job's checkpoint. Call this once the model is saved.
    pub fn remove(&self) {
        // A checkpoint that stays only takes up room, which is no reason to fail a finished job.
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(unfinished(&self.path));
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
        let written = AtomicFile::create(&self.path).and_then(|(temporary, _)| {
            archive::write(temporary.path(), &(position, state.steps), shapes, &sets)?;
            temporary.commit()
        });
        Ok(written.map_err(FileError::writing(&self.path))?)
    }

    /// What the job of this fingerprint has reached. Afterwards, any file at `path` is that job's.
    pub(super) fn resume(
        &self,
        shapes: &Shapes,
        fingerprint: u64,
        device: &Device,
        observe: &mut Observer<'_>,
    ) -> Result<Option<(Position, OptimiserState, Kept)>> {
        let load = |path: &Path| {
            let archive = Archive::open(path).ok()?;
            let (position, steps): (Position, usize) = archive.description().ok()?;
            let mut sets = (position.fingerprint == fingerprint)
                .then(|| archive.sets(shapes))?
                .ok()?
                .into_iter();
            let state =
                OptimiserState::resume([sets.next()?, sets.next()?, sets.next()?], steps, device);
            let best = position.best_metric.and_then(|_| sets.next());
            Some((position, state, Kept { best, finished: sets.collect() }))
        };
        if let Some(found) = load(&self.path) {
            return Ok(Some(found));
        }
        if fs::metadata(&self.path).is_ok_and(|found| found.len() > 0) {
            self.set_aside(fingerprint, observe)?;
        }
        let earlier = self.aside(fingerprint);
        let Some(found) = load(&earlier) else { return Ok(None) };
        fs::rename(earlier, &self.path).map_err(FileError::writing(&self.path))?;
        Ok(Some(found))
    }

    fn aside(&self, fingerprint: u64) -> PathBuf {
        self.path.with_added_extension(format!("{fingerprint:016x}"))
    }

    /// A file that is damaged, or whose own name is taken, gets the next number that is free.
    fn set_aside(&self, own: u64, observe: &mut Observer<'_>) -> Result<()> {
        let stored =
            Archive::open(&self.path).and_then(|file| file.description::<(Position, usize)>());
        let other =
            stored.ok().map(|(position, _)| position.fingerprint).filter(|&other| other != own);
        let mut number = other.unwrap_or(own);
        while number == own || self.aside(number).symlink_metadata().is_ok() {
            number = number.wrapping_add(1);
        }
        let aside = self.aside(number);
        fs::rename(&self.path, &aside).map_err(FileError::writing(&aside))?;
        let (path, aside) = (self.path.display(), aside.display());
        observe(Event::Note(&match other {
            Some(_) => format!(
                "{path} is from other data or settings, and is kept as {aside}; its own command resumes from it, and `pronomix prune` removes it"
            ),
            None => {
                format!("{path} is damaged, and is kept as {aside}; `pronomix prune` removes it")
            }
        }));
        Ok(())
    }
}
