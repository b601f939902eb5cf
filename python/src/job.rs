//! Long calls: they run without the GIL, and Ctrl-C stops them.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pronomix::{Context, Progress};
use pyo3::prelude::*;

use crate::error::{InputError, exception};

const POLL: Duration = Duration::from_millis(50);
/// How long Ctrl-C waits for a job to stop. After that, the job is left to stop unwatched.
const PATIENCE: Duration = Duration::from_secs(2);
/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// The device, the threads, and whether to be quiet. A call that has no `quiet` only warns.
#[derive(FromPyObject)]
pub struct Resources(String, Option<usize>, Option<bool>);

impl Default for Resources {
    fn default() -> Self {
        Self("cpu".to_owned(), Some(1), None)
    }
}

impl Resources {
    /// Runs `work` on threads of its own: a pool that outlived the call would hang after a fork.
    pub fn run<T: Send + 'static>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Context) -> anyhow::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let Self(device, threads, quiet) = self;
        let device = device.parse().map_err(InputError::new_err)?;
        let progress = match quiet {
            Some(true) => Progress::silent(),
            _ => Progress::standard_error(quiet.is_none()),
        };
        // One byte a call, for which `Progress` stays `Copy`.
        let stop: &AtomicBool = Box::leak(Box::default());
        let context = Context::new(device, progress.stopped_by(stop));

        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = threads.unwrap_or(cores).clamp(1, cores);
        let (sender, receiver) = mpsc::channel();
        // The pool's threads have ended before the call returns, so none holds a lock at a fork.
        let job = move || {
            let attempt = |pool: &rayon::ThreadPool| {
                catch_unwind(AssertUnwindSafe(|| pool.install(|| work(&context))))
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
            let outcome = pool.build_scoped(rayon::ThreadBuilder::run, attempt);
            // Nobody is listening after Ctrl-C.
            _ = sender.send(outcome.unwrap_or_else(|error| Ok(Err(error.into()))));
        };
        std::thread::Builder::new().spawn(job).map_err(exception)?;
        py.detach(move || {
            loop {
                let outcome = receiver.recv_timeout(POLL);
                if let Err(signal) = Python::attach(|py| py.check_signals()) {
                    stop.store(true, Ordering::Relaxed);
                    _ = receiver.recv_timeout(PATIENCE);
                    return Err(signal);
                }
                match outcome {
                    Ok(Ok(result)) => return result.map_err(exception),
                    Ok(Err(panic)) => resume_unwind(panic),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(lost) => return Err(exception(lost)),
                }
            }
        })
    }
}
