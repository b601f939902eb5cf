//! Choosing between the CPU and a GPU.

use burn::tensor::Device;

use crate::{DeviceChoice, Error, Result};

/// The device that networks run on.
#[derive(Clone)]
pub struct Processor {
    pub(crate) device: Device,
    /// The adapter's name; `None` on the CPU.
    adapter: Option<String>,
    is_emulated: bool,
}

impl Processor {
    /// The CPU, with the threads of the current rayon pool.
    pub fn cpu() -> Self {
        Self { device: Device::flex(), adapter: None, is_emulated: false }
    }

    /// Follows the user's choice.
    pub fn new(choice: DeviceChoice) -> Result<Self> {
        match choice {
            DeviceChoice::Cpu => Ok(Self::cpu()),
            DeviceChoice::Wgpu => Self::wgpu().map_err(Error::NoAdapter),
            DeviceChoice::Auto => {
                Ok(Self::wgpu().ok().filter(|gpu| !gpu.is_emulated).unwrap_or_else(Self::cpu))
            }
        }
    }

    #[cfg(not(feature = "wgpu"))]
    fn wgpu() -> std::result::Result<Self, String> {
        Err("this pronomix was built without the feature `wgpu`".to_owned())
    }

    /// wgpu can be set up only once in a process.
    #[cfg(feature = "wgpu")]
    fn wgpu() -> std::result::Result<Self, String> {
        use std::sync::OnceLock;

        use burn::tensor::wgpu::wgpu::DeviceType;

        static ADAPTER: OnceLock<std::result::Result<Processor, String>> = OnceLock::new();
        let set_up = || {
            let (device, setup) =
                Device::wgpu_options().init_with_setup().map_err(|error| error.to_string())?;
            let info = setup.adapter.get_info();
            Ok(Self {
                device,
                adapter: Some(info.name),
                is_emulated: info.device_type == DeviceType::Cpu,
            })
        };
        ADAPTER.get_or_init(set_up).clone()
    }

    /// Whether this is the CPU itself, rather than wgpu.
    pub fn is_cpu(&self) -> bool {
        self.adapter.is_none()
    }
}

impl std::fmt::Display for Processor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.adapter {
            None => write!(formatter, "the CPU (threads: {})", rayon::current_num_threads()),
            Some(name) if self.is_emulated => {
                write!(formatter, "wgpu, with the software adapter {name}")
            }
            Some(name) => write!(formatter, "wgpu, with the GPU {name}"),
        }
    }
}
