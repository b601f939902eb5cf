//! `combine`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::DeviceOption;
use super::predict::PredictionOutputs;
use crate::Progress;
use crate::jobs::{self, Named, Source};

/// Mix posterior tables with tuned weights, and predict
#[derive(Args)]
#[command(after_help = "\
Example:
  pronomix combine --weights weights.toml --input test.en-fr.data.gz \\
      test.anaphora.csv test.lm.csv --out predictions.txt")]
pub struct Combine {
    /// The file that `tune` wrote
    #[arg(long)]
    weights: PathBuf,
    /// The task file that the tables were made from
    #[arg(long, value_name = "FILE")]
    input: PathBuf,
    /// The posterior tables; NAME=CSV names one. Those with a name that `tune` had get its weight,
    /// and the others the remaining weights in order
    #[arg(value_name = "CSV", required = true)]
    tables: Vec<PathBuf>,
    #[command(flatten)]
    outputs: PredictionOutputs,
}

impl Combine {
    pub fn run(self, progress: Progress) -> Result<()> {
        let job = jobs::Combine {
            input: self.input.into(),
            systems: Named::from_arguments(&self.tables),
            weights: Source::Path(self.weights),
            outputs: Some(self.outputs.into()),
        };
        job.execute(&DeviceOption::default().context(progress))?;
        Ok(())
    }
}
