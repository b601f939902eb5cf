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
    /// The adapter with this number. Discrete cards come first, in the order of the PCI bus.
    Card(usize),
}

impl std::str::FromStr for DeviceChoice {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match (name, name.strip_prefix("wgpu:").and_then(|number| number.parse().ok())) {
            ("auto", _) => Ok(Self::Auto),
            ("cpu", _) => Ok(Self::Cpu),
            ("wgpu", _) => Ok(Self::Wgpu),
            (_, Some(number)) => Ok(Self::Card(number)),
            _ => Err(format!(
                "there is no device `{name}`; choose auto, cpu, wgpu, or a card such as wgpu:0"
            )),
        }
    }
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
