//! `tune`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use pronomix_task::input::is_standard_stream;

use super::options::DeviceOption;
use super::systems::GoldOptions;
use super::tables::text;
use crate::Progress;
use crate::combine::Tuning;
use crate::jobs::{self, Found};

/// Find the mix of some systems' posterior tables that does best on dev
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix tune exp --method auto --out weights.toml
  pronomix tune exp dev.mine.csv --out weights.toml
  pronomix tune --gold dev.en-fr.data.gz dev.anaphora.csv dev.lm.csv --out weights.toml
  pronomix tune --gold dev.en-fr.data.gz dev.lm.csv --correction prior --out weights.toml

Two tables get the paper's λ·first + (1−λ)·second, with λ in steps of 0.1. Of tied values the one \
nearest 0.5 wins, and then the smaller. For the best mix of two tables, give --method auto. A grid \
of over a million points, or of over 2·10¹⁰ points times systems times gaps, is refused.

With a weight w and a temperature T for each system's probabilities p, and a bias b for each class, a \
linear mix is in proportion to exp(b) · Σ w · q, where q is p^(1/T) scaled to sum to 1. A log-linear mix is \
exp(b + Σ w · ln(p) / T), where p is at least 1e-7. A class that dev lacks gets the systems' common \
weights and the mean bias.")]
pub struct Tune {
    #[command(flatten)]
    gold: GoldOptions,
    /// The systems' posterior tables for the gold file; NAME=CSV names one. Without --gold, a run
    /// folder comes first, and stands for its systems on dev
    #[arg(value_name = "CSV", required = true)]
    tables: Vec<PathBuf>,
    /// Where to write the weights [default: they are not kept]
    #[arg(long, value_name = "WEIGHTS")]
    out: Option<PathBuf>,
    /// Where to write the gold file's table in which each gap's mix is tuned without its document
    #[arg(long, value_name = "CSV")]
    held_out: Option<PathBuf>,
    /// A training file whose classes give the prior; may be repeated [default: the gold file]
    #[arg(long, value_name = "FILE")]
    prior_from: Vec<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
    /// Print the figures, the warnings and the weights as JSON
    #[arg(long)]
    json: bool,
}

impl Tune {
    pub fn run(self, progress: Progress) -> Result<()> {
        let Self { gold, tables, out, held_out, prior_from, tuning, json } = self;
        let has_stream = out.iter().chain(&held_out).any(|path| is_standard_stream(path));
        ensure!(
            !(json && has_stream),
            "--json takes standard output; give --out and --held-out files"
        );
        let job = jobs::Tune { scored: gold.with(&tables), tuning, prior_from, out, held_out };
        let Found { tables, json: figures, mut outputs, .. } =
            job.execute(&DeviceOption::default().context(progress))?;
        outputs.print(if json { format!("{figures:#}\n") } else { text(&tables) });
        outputs.write()?;
        if job.out.is_none() {
            progress.note("the weights are not kept; give --out for that");
        }
        Ok(())
    }
}
