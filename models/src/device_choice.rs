//! The user's choice of a device.

/// Where the user wants networks to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// For each job, the faster of the CPU and a real GPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// Any adapter that wgpu finds, even one that is emulated in software.
    Wgpu,
}
