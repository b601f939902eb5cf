//! Flags that several commands share.

mod inputs;
mod library;
mod resources;

pub use inputs::{DocumentOption, PairOption};
pub use resources::{DeviceOption, MemoryOptions, NetworkOptions, parse_size};

/// A value from the command line as TOML; what is not TOML is a string.
pub fn toml_value(text: &str) -> toml::Value {
    let number =
        || text.parse().ok().filter(|number: &f64| number.is_finite()).map(toml::Value::Float);
    text.parse().ok().or_else(number).unwrap_or_else(|| text.into())
}
