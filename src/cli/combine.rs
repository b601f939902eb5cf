//! `combine`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pronomix_task::{Gaps, Posteriors, TaskFile};

use super::options::PredictionOutputs;
use super::systems::{arrange, leave_out_mix};
use crate::Progress;
use crate::combine::Weights;
use crate::evaluate::system_names;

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
    /// The posterior tables: under the names that `tune` had, or else in its order; NAME=CSV names one
    #[arg(value_name = "CSV", required = true)]
    tables: Vec<PathBuf>,
    #[command(flatten)]
    outputs: PredictionOutputs,
}

impl Combine {
    pub fn run(self, progress: Progress) -> Result<()> {
        let mut systems = system_names(&self.tables);
        self.outputs
            .check(systems.iter().map(|(_, path)| path).chain([&self.weights, &self.input]))?;
        let weights = Weights::load(&self.weights)?;
        if systems.len() != weights.names().len() {
            leave_out_mix(&mut systems, progress);
        }
        let weights = arrange(weights, &systems, progress);
        let pair = weights.pair();
        let gaps = Gaps::read(&TaskFile::with_ids(&self.input, None)?, pair)?;
        let tables = systems
            .iter()
            .map(|(_, path)| Posteriors::read(path, pair, &gaps))
            .collect::<Result<Vec<_>, _>>()?;
        self.outputs.write(pair, &gaps, &weights.apply(&tables)?)
    }
}
