//! Choosing between the CPU and a GPU.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use burn::tensor::Tensor;

use super::Batch;
#[cfg(feature = "wgpu")]
use super::{adapter, adapter::Adapter, cards::Visible};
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
    /// Why `auto` has found no GPU.
    no_gpu: Option<String>,
}

impl Device {
    /// The CPU, with the threads of the current rayon pool.
    pub fn cpu() -> Self {
        Self::default()
    }

    /// Follows the user's choice. A process that was forked after wgpu was used gets the CPU.
    pub fn new(choice: DeviceChoice) -> Result<Self> {
        let is_auto = choice == DeviceChoice::Auto;
        match Self::on_adapter(choice) {
            Err(Error::NoAdapter(why)) if is_auto => Ok(Self { no_gpu: Some(why), ..Self::cpu() }),
            found => found.map(|own| Self { is_auto, ..own }),
        }
    }

    #[cfg(not(feature = "wgpu"))]
    fn on_adapter(choice: DeviceChoice) -> Result<Self> {
        let why = || Error::NoAdapter("this pronomix was built without the feature `wgpu`".into());
        (choice == DeviceChoice::Cpu).then(Self::cpu).ok_or_else(why)
    }

    #[cfg(feature = "wgpu")]
    fn on_adapter(choice: DeviceChoice) -> Result<Self> {
        let Some(cards) = (choice != DeviceChoice::Cpu).then(Adapter::cards).flatten() else {
            return Ok(Self::cpu());
        };
        let place = match (choice, Visible::from_environment().first(cards)) {
            (DeviceChoice::Card(number), _) if number < cards.len() => number,
            (DeviceChoice::Card(number), _) if !cards.is_empty() => {
                let names: Vec<_> = cards
                    .iter()
                    .enumerate()
                    .map(|(at, card)| format!("wgpu:{at} is {}", card.name))
                    .collect();
                let cause = format!("there is no wgpu:{number}; {}", names.join(", "));
                return Err(Error::Settings(cause));
            }
            (DeviceChoice::Wgpu, Err(_))
                if cards.first().is_some_and(|card| card.is_software()) =>
            {
                0
            }
            (_, first) => first.map_err(Error::NoAdapter)?,
        };
        let adapter = Adapter::get(&cards[place], place).map_err(Error::NoAdapter)?;
        Ok(Self { adapter: Some(adapter), ..Self::cpu() })
    }

    /// Why `auto` runs on the CPU, if it has found no GPU that it may use.
    pub fn why_no_gpu(&self) -> Option<&str> {
        self.no_gpu.as_deref()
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
        let (all, gpu) = (cpu.mul_f64(batches as f64), || {
            catching(|| time_of_one(set_up(Self { is_auto: false, ..self.clone() }), false))
        });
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

    /// Does some `work` here. Under `auto`, the CPU does it again if one of a GPU's kernels panics,
    /// which may depend on the sizes of a batch.
    pub(crate) fn run<T>(&self, mut work: impl FnMut(&Self) -> Result<T>) -> Result<T> {
        if self.is_cpu() {
            return work(self);
        }
        match catching(|| Ok(work(self))) {
            Err(_) if self.is_auto => work(&Self::cpu()),
            outcome => outcome?,
        }
    }
}

/// Makes an error of a panic. Other unwinding goes on, for that is how a job is stopped.
fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        match message {
            Some(message) => Err(Error::Device(format!(
                "a kernel panicked: {}",
                message.lines().next().unwrap_or_default()
            ))),
            None => resume_unwind(payload),
        }
    })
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

#[cfg(all(test, feature = "wgpu"))]
mod tests {
    use super::*;

    #[test]
    fn under_auto_the_cpu_takes_over_from_a_kernel_that_panics() {
        let Some(wgpu) = crate::layers::tests::wgpu() else { return };
        let work = |device: &Device| if device.is_cpu() { Ok(7) } else { panic!("too many lanes") };
        assert!(
            wgpu.run(work).unwrap_err().to_string().contains("a kernel panicked: too many lanes")
        );
        let auto = wgpu.or_cpu();
        assert_eq!(auto.run(work).unwrap(), 7);
        let trial = |device: Device| move |_| work(&device).map(|_| std::thread::yield_now());
        let mut notes = String::new();
        let observe = &mut |event: Event<'_>| notes += &format!("{event:?}");
        assert!(auto.choose("it", 1 << 40, trial, observe).unwrap().is_cpu());
        assert!(notes.contains("too many lanes"), "{notes}");
        assert!(
            catch_unwind(AssertUnwindSafe(|| auto.run::<()>(|_| resume_unwind(Box::new(())))))
                .is_err()
        );
    }

    #[test]
    fn a_card_that_is_not_there_is_refused_with_those_that_are() {
        if crate::layers::tests::wgpu().is_some() {
            let refusal = Device::new("wgpu:99".parse().unwrap()).err().unwrap().to_string();
            assert!(refusal.contains("there is no wgpu:99; wgpu:0 is "), "{refusal}");
        }
    }
}
