//! `score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pronomix_task::{Gaps, Scores, TaskFile, predictions};

use super::common::print;
use super::options::PairOption;
use crate::tables;

/// Score predictions as the official scorer does
#[derive(Args)]
#[command(
    after_help = "Example:\n  pronomix score --pair en-fr test.en-fr.data.gz exp/predictions.txt"
)]
pub struct Score {
    #[command(flatten)]
    pair: PairOption,
    /// The task file with the gold classes
    gold: PathBuf,
    /// One line for each of its lines, with the classes in the first column
    predictions: PathBuf,
    /// Print JSON, with fractions rather than percentages
    #[arg(long)]
    json: bool,
}

impl Score {
    pub fn run(self) -> Result<()> {
        let pair = self.pair.require([&self.gold, &self.predictions])?;
        let gaps = Gaps::read(&TaskFile::with_ids(&self.gold, None)?, &pair)?;
        let scores =
            Scores::new(&pair, gaps.gold()?, &predictions::read(&self.predictions, &pair, &gaps)?);
        print(if self.json {
            serde_json::to_string_pretty(&scores)? + "\n"
        } else {
            tables::render(&tables::scores(&scores), tables::Style::Text)
        })
    }
}
