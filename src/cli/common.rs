//! What several commands do alike.

use std::num::NonZeroU16;
use std::path::Path;

use anyhow::{Context as _, Result};

pub(super) use crate::progress::counted;

/// More threads than cores would only wait for each other.
pub fn use_threads(threads: NonZeroU16) -> Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(cores.min(threads.get().into()))
        .build_global()
        .context("cannot start the threads")
}

/// Prints a result. Unlike `print!`, this does not panic when the reader has gone.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    Ok(pronomix_task::output::write(Path::new("-"), text.to_string())?)
}
