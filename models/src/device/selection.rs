//! Choosing between the CPU and a GPU.

use std::time::{Duration, Instant};

use burn::tensor::Tensor;

use super::Batch;
#[cfg(feature = "wgpu")]
use super::adapter::{self, Adapter};
use crate::{DeviceChoice, Error, Event, Observer, Result};

/// `auto` does not try the GPU for a job that the CPU does in this time, as the GPU must first
/// compile its kernels.
const SHORT_JOB: Duration = Duration::from_secs(5);

/// The device that networks run on.
#[derive(Clone, Default)]
pub struct Device {
    #[cfg(feature = "wgpu")]
    pub(crate) adapter: Option<&'static Adapter>,
    /// Whether a job stays on the CPU where that is faster.
    is_auto: bool,
}

impl Device {
    /// The CPU, with the threads of the current rayon pool.
    pub fn cpu() -> Self {
        Self::default()
    }

    /// Follows the user's choice. A process that was forked after wgpu was used gets the CPU.
    pub fn new(choice: DeviceChoice) -> Result<Self> {
        #[cfg(feature = "wgpu")]
        let adapter = match choice {
            DeviceChoice::Cpu => None,
            DeviceChoice::Wgpu => Adapter::get().map_err(Error::NoAdapter)?,
            DeviceChoice::Auto => {
                Adapter::get().ok().flatten().filter(|adapter| !adapter.is_software)
            }
        };
        if cfg!(not(feature = "wgpu")) && choice == DeviceChoice::Wgpu {
            return Err(Error::NoAdapter(
                "this pronomix was built without the feature `wgpu`".into(),
            ));
        }
        Ok(Self {
            #[cfg(feature = "wgpu")]
            adapter,
            is_auto: choice == DeviceChoice::Auto,
        })
    }

    /// The same device, with the CPU taking each job at which it is faster.
    pub fn or_cpu(mut self) -> Self {
        self.is_auto = true;
        self
    }

    /// Whether this is the CPU itself, rather than wgpu.
    pub fn is_cpu(&self) -> bool {
        cfg_select! {
            feature = "wgpu" => self.adapter.is_none(),
            _ => true,
        }
    }

    /// Whether this is a GPU that computes in f16.
    #[cfg(feature = "wgpu")]
    pub fn has_f16(&self) -> bool {
        self.adapter.is_some_and(|adapter| adapter.has_f16)
    }

    pub(crate) fn batch(&self, is_training: bool) -> Batch {
        #[cfg(feature = "wgpu")]
        if let Some(adapter) = self.adapter {
            return Batch::new(adapter.alignment.div_ceil(size_of::<u32>()), is_training);
        }
        Batch::new(1, is_training && !self.is_cpu())
    }

    /// The values of some tensors. A GPU is waited for once.
    pub(crate) fn read(&self, tensors: Vec<Tensor<2>>) -> Result<Vec<Vec<f32>>> {
        #[cfg(feature = "wgpu")]
        if let Some(gpu) = self.adapter.filter(|_| !tensors.is_empty()) {
            return gpu.read(tensors.into_iter().map(adapter::buffer).collect());
        }
        Ok(tensors.into_iter().map(host_values).collect())
    }

    /// The kernel launches, blocking reads and uploaded bytes so far, for benchmarks.
    pub fn counts(&self) -> [usize; 3] {
        cfg_select! {
            feature = "wgpu" => self.adapter.map(Adapter::counts).unwrap_or_default(),
            _ => [0; 3],
        }
    }

    /// The devices that `choose` may return.
    pub(crate) fn candidates(&self) -> Vec<Self> {
        let cpu = (self.is_auto && !self.is_cpu()).then(Self::cpu);
        [self.clone()].into_iter().chain(cpu).collect()
    }

    /// The device for a `job` of some `batches`. Under `auto`, that is the one on which a batch
    /// is faster. `set_up` gives what runs some batches on a device, and waits for them.
    pub(crate) fn choose<R: FnMut(u32) -> Result<()>>(
        &self,
        job: &str,
        batches: usize,
        set_up: impl Fn(Self) -> R,
        observe: &mut Observer<'_>,
    ) -> Result<Self> {
        if !self.is_auto || self.is_cpu() {
            return Ok(self.clone());
        }
        // Timing one batch would cost more than the job.
        if batches <= 1 {
            return Ok(Self::cpu());
        }
        let cpu = time_of_one(set_up(Self::cpu()), true)?;
        let (all, gpu) = (cpu.mul_f64(batches as f64), || time_of_one(set_up(self.clone()), false));
        let (is_gpu, why) = match (all >= SHORT_JOB).then(gpu) {
            None => (false, format!("it takes about {all:.1?} there, too short to repay a GPU")),
            Some(Err(error)) => (false, format!("on the GPU, {error}")),
            Some(Ok(gpu)) => {
                (gpu < cpu, format!("a batch takes {cpu:.1?} on the CPU and {gpu:.1?} on the GPU"))
            }
        };
        let place = if is_gpu { "goes to the GPU" } else { "stays on the CPU" };
        observe(Event::Note(&format!("{job} {place}: {why}; --device overrides this")));
        Ok(if is_gpu { self.clone() } else { Self::cpu() })
    }
}

/// The first batch is a warm-up, unless it is long and on the CPU, which compiles nothing.
fn time_of_one(mut run: impl FnMut(u32) -> Result<()>, is_cpu: bool) -> Result<Duration> {
    let mut time = |batches: u32| {
        let start = Instant::now();
        run(batches).map(|()| start.elapsed() / batches)
    };
    let first = time(1)?;
    if is_cpu && first > Duration::from_secs(1) {
        return Ok(first);
    }
    let second = time(1)?;
    match (0.1 / second.as_secs_f64()) as u32 {
        0 | 1 => Ok(second),
        batches => time(batches.min(50)),
    }
}

/// The values of a tensor on the CPU.
pub(crate) fn host_values(tensor: Tensor<2>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("the CPU holds its floats in memory")
}

impl std::fmt::Display for Device {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        #[cfg(feature = "wgpu")]
        if let Some(Adapter { name, is_software, .. }) = self.adapter {
            let kind = if *is_software { "software adapter" } else { "GPU" };
            return write!(formatter, "wgpu, with the {kind} {name}");
        }
        write!(formatter, "the CPU (threads: {})", rayon::current_num_threads())
    }
}
