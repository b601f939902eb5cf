//! `tune`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use pronomix_task::{Gaps, Posteriors, Tally, TaskFile, input, output};

use super::options::TuningOptions;
use super::systems::{SourceOptions, Sources, leave_out_mix};
use super::tables::text;
use crate::Progress;
use crate::combine::{self, Dev};
use crate::report::tables::{self, Scale};
use crate::store::Outputs;

/// Find the mix of some systems' posterior tables that does best on dev
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix tune exp --method auto --out weights.toml
  pronomix tune exp dev.mine.csv --method stacking --out weights.toml
  pronomix tune --gold dev.en-fr.data.gz dev.anaphora.csv dev.lm.csv --out weights.toml
  pronomix tune --gold dev.en-fr.data.gz dev.lm.csv --correction prior --out weights.toml

Two tables get the paper's λ·first + (1−λ)·second, with λ in steps of 0.1. Of tied values the one \
nearest 0.5 wins, and then the smaller.")]
pub struct Tune {
    #[command(flatten)]
    sources: SourceOptions,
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
    tuning: TuningOptions,
    /// How often the documents are dealt into folds [default: 10, and fewer for over 2,000 gaps]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeats: Option<u16>,
    /// Print the figures, the warnings and the weights as JSON
    #[arg(long)]
    json: bool,
}

impl Tune {
    pub fn run(self, progress: Progress) -> Result<()> {
        let sources = self.sources.open(&self.tables, Some("dev"))?;
        let (inputs, written) = (sources.inputs(), || self.out.iter().chain(&self.held_out));
        written()
            .try_for_each(|path| output::check(path, inputs.iter().chain(&self.prior_from)))?;
        output::check_distinct(
            self.out.as_deref(),
            self.held_out.as_deref(),
            "--out and --held-out",
        )?;
        let Sources { pair, gaps, mut systems, .. } = sources;
        leave_out_mix(&mut systems, progress);
        let (names, paths): (Vec<_>, Vec<_>) = systems.into_iter().unzip();
        let tuning = self.tuning.for_pair(&pair);
        tuning.check(paths.len())?;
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
        let dev = Dev { pair: &pair, gaps: &gaps, names: &names, tables: &tables, class_counts };
        let validated =
            combine::cross_validate(dev, &tuning, self.repeats.map(usize::from), progress)?;
        let (tuned, names) =
            (&validated.tuned, names.iter().map(String::as_str).collect::<Vec<_>>());

        let mut outputs = Outputs::default();
        if let Some(path) = &self.out {
            outputs.add(path, tuned.weights.to_toml(path)?);
        }
        if let Some(path) = &self.held_out {
            let table = tuned
                .held_out
                .as_ref()
                .context("--held-out needs two folds or more, and no --lambda")?;
            outputs.add(path, table.to_csv(&pair));
        }
        let has_stream = written().any(|path| input::is_standard_stream(path));
        if self.json {
            ensure!(!has_stream, "--json takes standard output; give --out and --held-out files");
            outputs.print(format!("{:#}\n", validated.to_json()?));
        } else if !has_stream {
            let mut shown = Vec::new();
            if let (Some(lambda), Ok(two)) = (tuned.weights.lambda(), tables[..].try_into()) {
                let curve = combine::curve(&pair, gaps.gold()?, two, tuned.objective, tuning.step)?;
                shown.push(tables::curves(&[("dev", &curve)], tuned.objective, Some(lambda)));
            }
            shown.push(tables::validation(Scale::Fraction, &validated, names[0]));
            outputs.print(text(&shown));
        }
        let outcome = outputs.write().map_err(Into::into);
        validated.warnings(&names).iter().for_each(|warning| progress.warn(warning));
        if self.out.is_none() {
            progress.note("the weights are not kept; give --out for that");
        }
        outcome
    }
}
