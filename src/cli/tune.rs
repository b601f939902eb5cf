//! `tune`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use pronomix::combine::{self, Weights};
use pronomix::tables;
use pronomix::task::{Gaps, Posteriors, TaskFile, output};

use super::options::PairOption;
use super::print;

/// Find the λ for which λ·FIRST + (1−λ)·SECOND has the best macro-recall
#[derive(Args)]
#[command(after_help = "\
Example:
  pronomix tune --gold dev.en-fr.data.gz dev.anaphora.csv dev.lm.csv --out weights.toml

λ is tried in steps of 0.1. Of tied values the one nearest 0.5 wins, and then the smaller.")]
pub struct Tune {
    #[command(flatten)]
    pair: PairOption,
    /// The task file that the tables were made from
    #[arg(long, value_name = "DEV")]
    gold: PathBuf,
    /// The first system's posterior table
    first: PathBuf,
    /// The second system's
    second: PathBuf,
    /// Where to write the weights
    #[arg(long, value_name = "WEIGHTS")]
    out: PathBuf,
    /// Take this λ, whatever the curve says
    #[arg(long, allow_negative_numbers = true)]
    lambda: Option<f64>,
}

/// `dev.en-fr.lm.csv` holds the system `lm`.
pub fn system_name(table: &Path) -> String {
    let name = table.file_name().unwrap_or_default().to_string_lossy();
    name.trim_end_matches(".gz")
        .trim_end_matches(".csv")
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .to_owned()
}

impl Tune {
    pub fn run(self) -> Result<()> {
        let inputs = [&self.gold, &self.first, &self.second];
        output::check(&self.out, inputs.map(PathBuf::as_path))?;
        let pair = self.pair.require(inputs)?;
        let gaps = Gaps::read(&TaskFile::with_ids(&self.gold, None)?, &pair)?;
        let gold = gaps.gold()?;
        let tables = [
            Posteriors::read(&self.first, &pair, &gaps)?,
            Posteriors::read(&self.second, &pair, &gaps)?,
        ];
        let (best, curve) = combine::tune(&pair, gold, &tables)?;
        let (lambda, first) = (self.lambda.unwrap_or(best), system_name(&self.first));
        Weights::interpolate(&pair, [&first, &system_name(&self.second)], lambda)?
            .save(&self.out)?;
        print(format!(
            "{}\nλ = {lambda} (the weight of {first})\n",
            tables::curves(&[("dev", &curve)], lambda)
        ))
    }
}
