//! `score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pronomix_task::{Gaps, Scores, TaskFile, predictions};

use super::common::print;
use super::options::PairOption;
use super::tables::text;
use crate::compare::Signature;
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
        let file = TaskFile::with_ids(&self.gold, None)?;
        let gaps = Gaps::read(&file, &pair)?;
        let scores =
            Scores::new(&pair, gaps.gold()?, &predictions::read(&self.predictions, &pair, &gaps)?);
        let signature = Signature::new(&pair, &file)?;
        print(if self.json {
            format!("{:#}\n", signature.sign(&scores))
        } else {
            text(&tables::signed_scores(&scores, &signature.plain()))
        })
    }
}
