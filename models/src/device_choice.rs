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

/// The variable to set, with its value, so that the graphics driver prints nothing. Without a
/// desktop session, Mesa prints errors while it asks the display for its GPU.
///
/// A program sets it as it starts: that is not safe once other threads may read the environment.
pub fn quiet_driver_variable() -> Option<(&'static str, &'static str)> {
    let session = std::env::var_os("XDG_RUNTIME_DIR").map(std::path::PathBuf::from);
    let has_session = session.is_some_and(|folder| folder.is_absolute());
    (cfg!(target_os = "linux") && !has_session).then_some(("NODEVICE_SELECT", "1"))
}
