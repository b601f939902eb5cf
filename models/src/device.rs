//! The user's choice of a device.

/// Where the user wants networks to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A real GPU if there is one, and otherwise the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// Any adapter that wgpu finds, even one that is emulated in software.
    Wgpu,
}
