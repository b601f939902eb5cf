//! `combine`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pronomix_task::{Posteriors, TaskFile};

use super::predict::PredictionOutputs;
use super::systems::{arrange, leave_out_mix};
use crate::Progress;
use crate::combine::Weights;
use crate::evaluate::system_names;
use crate::jobs::{Corpus, Destinations};
use crate::store::Files;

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
        let (outputs, mut files) = (Destinations::from(self.outputs), Files::default());
        let file = TaskFile::with_ids(&self.input, None)?;
        outputs.declare(&mut files);
        files.read(systems.iter().map(|(_, path)| path)).read([&self.weights]);
        files.read_task_files("input", [&file]).check()?;
        let weights = Weights::load(&self.weights)?;
        if systems.len() != weights.names().len() {
            leave_out_mix(&mut systems, progress);
        }
        let weights = arrange(weights, &systems, progress);
        let pair = weights.pair();
        let corpus = Corpus::new(file, pair, progress)?;
        let tables = systems
            .iter()
            .map(|(_, path)| Posteriors::read(path, pair, &corpus.gaps))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(outputs.outputs(&corpus, &weights.apply(&tables)?).write()?)
    }
}
