//! The resources of a job, which do not change its result.

use std::path::PathBuf;
#[cfg(feature = "networks")]
use std::sync::OnceLock;
use std::time::Duration;

#[cfg(feature = "networks")]
use pronomix_models::Device;
use pronomix_models::DeviceChoice;

use crate::{Progress, Result};

/// Where a job runs, with how much memory, and whom it tells. Its threads are those of the
/// current rayon pool.
pub struct Context {
    /// Where notes and progress go.
    pub progress: Progress,
    /// The most bytes that estimating an n-gram model may use. A run also keeps its task files in
    /// memory, up to a quarter as much.
    pub memory: usize,
    /// The folder for what does not fit in that memory.
    pub spill_folder: PathBuf,
    /// The training time between two checkpoints of a network.
    pub checkpoint_interval: Duration,
    choice: DeviceChoice,
    #[cfg(feature = "networks")]
    device: OnceLock<Device>,
}

impl Default for Context {
    /// Silent, and on a GPU where that is faster.
    fn default() -> Self {
        Self::new(DeviceChoice::Auto, Progress::silent())
    }
}

impl Context {
    /// A context with half the memory that this process may use.
    pub fn new(device: DeviceChoice, progress: Progress) -> Self {
        Self {
            progress,
            memory: crate::memory::available() / 2,
            spill_folder: std::env::temp_dir(),
            checkpoint_interval: Duration::from_secs(30),
            choice: device,
            #[cfg(feature = "networks")]
            device: OnceLock::new(),
        }
    }

    /// Where networks run, in words.
    pub(crate) fn device_name(&self) -> Result<String> {
        #[cfg(feature = "networks")]
        return self.device().map(ToString::to_string);
        #[cfg(not(feature = "networks"))]
        Ok(format!("{:?}", self.choice))
    }

    /// The device for networks. The first call finds it and says which it is.
    #[cfg(feature = "networks")]
    pub(crate) fn device(&self) -> Result<&Device> {
        if let Some(device) = self.device.get() {
            return Ok(device);
        }
        let device = Device::new(self.choice)?;
        let why = device.why_no_gpu().map_or(String::new(), |why| format!(", as {why}"));
        self.progress.note(format!("networks run on {device}{why}"));
        Ok(self.device.get_or_init(|| device))
    }
}
