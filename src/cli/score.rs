//! `score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::common::print;
use super::options::{DeviceOption, PairOption};
use super::tables::text;
use crate::Progress;
use crate::jobs::{self, Source};

/// Score predictions as the official scorer does
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix score --pair en-fr test.en-fr.data.gz exp/predictions.txt
  pronomix score dev.en-fr.data.gz antecedents.csv --coreference dev.en-fr.coreference.csv")]
pub struct Score {
    #[command(flatten)]
    pair: PairOption,
    /// The task file with the gold classes
    gold: PathBuf,
    /// One line for each of its lines, with the classes in the first column; or a posterior table
    predictions: PathBuf,
    /// Score antecedents against this gold table. PREDICTIONS is then the table of `predict --antecedents`
    #[arg(long, value_name = "GOLD")]
    coreference: Option<PathBuf>,
    /// Print JSON, with fractions rather than percentages
    #[arg(long)]
    json: bool,
}

impl Score {
    pub fn run(self, progress: Progress) -> Result<()> {
        let job = jobs::Score {
            gold: self.gold.into(),
            predictions: Source::Path(self.predictions),
            pair: self.pair.pair,
            coreference: self.coreference,
        };
        let found = job.execute(&DeviceOption::default().context(progress))?;
        print(if self.json { format!("{:#}\n", found.json) } else { text(&found.tables) })
    }
}
