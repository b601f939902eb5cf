//! The means of a job, which do not change its result.

use std::path::PathBuf;
#[cfg(feature = "networks")]
use std::sync::OnceLock;
use std::time::Duration;

use pronomix_lm::estimate;
use pronomix_models::DeviceChoice;
#[cfg(feature = "networks")]
use pronomix_models::Processor;

use crate::{Progress, Result};

/// Where a job runs, with how much memory, and whom it tells. Its threads are those of the
/// current rayon pool.
pub struct Context {
    /// Where notes and progress go.
    pub progress: Progress,
    /// The most bytes that estimating an n-gram model may use.
    pub memory: usize,
    /// The folder for what does not fit in that memory.
    pub spill_folder: PathBuf,
    /// The training time between two checkpoints of a network.
    pub checkpoint_interval: Duration,
    device: DeviceChoice,
    #[cfg(feature = "networks")]
    processor: OnceLock<Processor>,
}

impl Default for Context {
    /// Silent, without a memory bound, and on a GPU if there is one.
    fn default() -> Self {
        Self::new(DeviceChoice::Auto, Progress::silent())
    }
}

impl Context {
    /// A context without a memory bound.
    pub fn new(device: DeviceChoice, progress: Progress) -> Self {
        let estimate::Settings { memory, spill_folder, .. } = estimate::Settings::default();
        Self {
            progress,
            memory,
            spill_folder,
            checkpoint_interval: Duration::from_secs(30),
            device,
            #[cfg(feature = "networks")]
            processor: OnceLock::new(),
        }
    }

    /// Where networks run, in words.
    pub(crate) fn device_name(&self) -> Result<String> {
        #[cfg(feature = "networks")]
        return self.processor().map(ToString::to_string);
        #[cfg(not(feature = "networks"))]
        Ok(format!("{:?}", self.device))
    }

    /// The device for networks. The first call finds it and says which it is.
    #[cfg(feature = "networks")]
    pub fn processor(&self) -> Result<&Processor> {
        if let Some(processor) = self.processor.get() {
            return Ok(processor);
        }
        let processor = Processor::new(self.device)?;
        self.progress.note(format!("networks run on {processor}"));
        Ok(self.processor.get_or_init(|| processor))
    }
}
