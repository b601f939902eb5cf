//! `score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pronomix_task::{Resolution, Scores, TaskFile, predictions};

use super::common::print;
use super::options::{PairOption, read_gold};
use super::tables::text;
use crate::evaluate::Signature;
use crate::report::tables;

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
    /// One line for each of its lines, with the classes in the first column
    predictions: PathBuf,
    /// Score antecedents against this gold table. PREDICTIONS is then the table of `predict --antecedents`
    #[arg(long, value_name = "GOLD")]
    coreference: Option<PathBuf>,
    /// Print JSON, with fractions rather than percentages
    #[arg(long)]
    json: bool,
}

impl Score {
    pub fn run(self) -> Result<()> {
        let pair = self.pair.require([&self.gold, &self.predictions])?;
        if let Some(gold) = &self.coreference {
            let found =
                Resolution::read(&TaskFile::open(&self.gold)?, &pair, &self.predictions, gold)?;
            return print(match self.json {
                true => format!("{:#}\n", serde_json::json!(found)),
                false => text(&[tables::resolution(&found)]),
            });
        }
        let file = TaskFile::with_ids(&self.gold, None)?;
        let gaps = read_gold(&file, &pair)?;
        let (gold, predicted) = (gaps.gold()?, predictions::read(&self.predictions, &pair, &gaps)?);
        let (scores, coarse) =
            (Scores::new(&pair, gold, &predicted), Scores::coarse(&pair, gold, &predicted));
        let signature = Signature::new(&pair, &file)?;
        print(if self.json {
            let mut json = signature.sign(&scores);
            coarse.iter().for_each(|coarse| json["coarse"] = serde_json::json!(coarse));
            format!("{json:#}\n")
        } else {
            text(&tables::official(&scores, coarse.as_ref(), pair.measure(), &signature.plain()))
        })
    }
}
