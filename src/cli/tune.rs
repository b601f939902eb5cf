//! `tune`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::Args;
use pronomix_task::{Gaps, Posteriors, Tally, TaskFile, input, output};

use super::common::print;
use super::options::{GoldOptions, PairOption};
use crate::combine::{self, Dev, Tuning};
use crate::compare::system_names;
use crate::tables::{self, Style};

/// Find the mix of some systems' posterior tables that does best on dev
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix tune --gold dev.en-fr.data.gz dev.anaphora.csv dev.lm.csv --out weights.toml
  pronomix tune --gold dev.en-fr.data.gz dev.*.csv --method auto --out weights.toml
  pronomix tune --gold dev.en-fr.data.gz dev.lm.csv --correction prior --out weights.toml

Two tables get the paper's λ·first + (1−λ)·second, with λ in steps of 0.1. Of tied values the one \
nearest 0.5 wins, and then the smaller.")]
pub struct Tune {
    #[command(flatten)]
    pair: PairOption,
    #[command(flatten)]
    gold: GoldOptions,
    /// The systems' posterior tables for the gold file; NAME=CSV names one
    #[arg(value_name = "CSV", required = true)]
    tables: Vec<PathBuf>,
    /// Where to write the weights
    #[arg(long, value_name = "WEIGHTS")]
    out: PathBuf,
    /// Where to write the gold file's table in which each gap's mix is tuned without its document
    #[arg(long, value_name = "CSV")]
    held_out: Option<PathBuf>,
    /// A training file whose classes give the prior; may be repeated [default: the gold file]
    #[arg(long, value_name = "FILE")]
    prior_from: Vec<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
}

impl Tune {
    pub fn run(self) -> Result<()> {
        let (names, paths): (Vec<_>, Vec<_>) = system_names(&self.tables).into_iter().unzip();
        for path in self.held_out.iter().chain([&self.out]) {
            output::check(
                path,
                self.gold.paths().chain(&paths).chain(&self.prior_from).chain(self.pair.path()),
            )?;
        }
        output::check_distinct(Some(&self.out), self.held_out.as_deref(), "--out and --held-out")?;
        self.tuning.check(paths.len())?;
        let pair = self.pair.require(self.gold.paths().take(1).chain(&paths))?;
        let (_, gaps) = self.gold.read(&pair)?;
        let tables = paths
            .iter()
            .map(|path| Posteriors::read(path, &pair, &gaps))
            .collect::<Result<Vec<_>, _>>()?;
        let mut seen = Vec::new();
        for path in &self.prior_from {
            seen.extend_from_slice(Gaps::read(&TaskFile::with_ids(path, None)?, &pair)?.gold()?);
        }
        let counts = Tally::support_of(pair.class_count(), &seen);

        let class_counts = (!self.prior_from.is_empty()).then_some(&counts[..]);
        let tuned = combine::tune(
            Dev { pair: &pair, gaps: &gaps, names: &names, tables: &tables, class_counts },
            &self.tuning,
        )?;
        let held_out = self.held_out.as_ref().map(|path| {
            let table = tuned
                .held_out
                .as_ref()
                .context("--held-out needs two folds or more, and no --lambda");
            table.map(|table| (path, table.to_csv(&pair)))
        });
        let held_out = held_out.transpose()?;
        tuned.weights.save(&self.out)?;
        held_out.map(|(path, table)| output::write(path, table)).transpose()?;
        let mut shown = Vec::new();
        if let (Some(lambda), Ok(two)) = (tuned.weights.lambda(), tables[..].try_into()) {
            let curve =
                combine::curve(&pair, gaps.gold()?, two, tuned.objective, self.tuning.step)?;
            shown.push(tables::curves(&[("dev", &curve)], tuned.objective, Some(lambda)));
        }
        shown.push(tables::trials(&tuned));
        if self.held_out.iter().chain([&self.out]).any(|path| input::is_standard_stream(path)) {
            Ok(())
        } else {
            print(tables::render(&shown, Style::Text))
        }
    }
}
