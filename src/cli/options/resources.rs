//! The flags for a job's resources: its device, checkpoints and memory.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use pronomix_models::DeviceChoice;

use crate::{Context, Progress, memory};

#[derive(Args, Clone, Default)]
pub struct DeviceOption {
    /// Where networks run: auto (for each job, the faster of the CPU and a real GPU), cpu, wgpu
    /// (even an adapter in software), or a card such as wgpu:1
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
}

impl DeviceOption {
    pub fn context(&self, progress: Progress) -> Context {
        Context::new(self.device, progress)
    }
}

#[derive(Args)]
pub struct NetworkOptions {
    #[command(flatten)]
    device: DeviceOption,
    /// The seconds of training between two checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    checkpoint_every: u32,
}

impl NetworkOptions {
    pub fn context(&self, progress: Progress) -> Context {
        let mut context = self.device.context(progress);
        context.checkpoint_interval = Duration::from_secs(self.checkpoint_every.into());
        context
    }
}

#[derive(Args)]
pub struct MemoryOptions {
    /// The most memory for estimating an n-gram model, past which it spills to disk: such as 500M,
    /// 2G, or 40% of what this process may use; a bare number is in K [default: 50%]
    #[arg(short = 'S', long, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<usize>,
    /// The folder to spill to [default: the system's temporary folder]
    #[arg(short = 'T', long, alias = "temp_prefix", value_name = "DIR")]
    pub temp_dir: Option<PathBuf>,
}

impl MemoryOptions {
    pub fn apply(&self, mut context: Context) -> Result<Context> {
        (context.memory, context.spill_folder) =
            memory::limits(self.memory, self.temp_dir.as_deref())?;
        Ok(context)
    }
}

/// Sizes as lmplz and `sort` write them.
pub fn parse_size(text: &str) -> std::result::Result<usize, String> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let unit = match unit.trim().to_ascii_uppercase().as_str() {
        "%" => Some(memory::available() as f64 / 100.0),
        "B" => Some(1.0),
        "" => Some(1024.0),
        other => {
            let prefix = other.trim_end_matches('B').trim_end_matches('I');
            ["K", "M", "G", "T", "P", "E"]
                .iter()
                .zip(1..)
                .find(|(name, _)| **name == prefix)
                .map(|(_, power)| 1024f64.powi(power))
        }
    };
    let bytes = digits.parse::<f64>().ok().zip(unit).map(|(number, unit)| (number * unit) as usize);
    bytes
        .filter(|&bytes| bytes > 0)
        .ok_or_else(|| "write a size such as 500M, 2G or 40%".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_lmplz_reads_them() {
        for (text, bytes) in [
            ("100", 102_400),
            ("7b", 7),
            ("500M", 500 << 20),
            ("1.5g", 3 << 29),
            ("2GiB", 2 << 30),
            ("3 MB", 3 << 20),
        ] {
            assert_eq!(parse_size(text), Ok(bytes));
        }
        assert!(["", "0", "G", "-1G", "2X"].iter().all(|text| parse_size(text).is_err()));
    }
}
