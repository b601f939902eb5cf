//! `ensemble`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::DeviceOption;
use crate::Progress;
use crate::jobs::{self, Model, Source, system_names};

/// Save trained systems and their tuned weights as one model
#[derive(Args)]
#[command(after_help = "\
Example:
  pronomix tune --gold dev.en-fr.data.gz lm linear --method auto --out weights.toml
  pronomix ensemble --weights weights.toml lm linear --out mix
  pronomix predict --model mix test.en-fr.data.gz")]
pub struct Ensemble {
    /// The file that `tune` wrote
    #[arg(long)]
    weights: PathBuf,
    /// The folders of the trained systems or runs; NAME=DIR names one. Those with a name that
    /// `tune` had get its weight, and the others the remaining weights in order
    #[arg(value_name = "DIR", required = true)]
    systems: Vec<PathBuf>,
    /// The folder for the model, which holds a copy of each system
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Ensemble {
    pub fn run(self, progress: Progress) -> Result<()> {
        let (context, named) =
            (DeviceOption::default().context(progress), system_names(&self.systems));
        let models = named.iter().map(|(_, folder)| Model::load(folder, &context));
        let models = models.collect::<crate::Result<Vec<_>>>()?;
        let members: Vec<_> = named.iter().map(|(name, _)| name.as_str()).zip(&models).collect();
        jobs::ensemble(&members, &Source::Path(self.weights), &self.out, &context)?;
        Ok(())
    }
}
