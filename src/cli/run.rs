//! `run` and `demo`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use clap::Args;

use super::common::print;
use super::options::{
    DeviceOption, DocumentOption, MemoryOptions, NetworkOptions, PairOption, toml_value,
};
use super::tables::{TableOptions, text_with};
use crate::Progress;
use crate::jobs::run::{RunOptions, Study};
use crate::jobs::{Input, demo};
use crate::report::Report;

/// Run the whole job on a small built-in sample
#[derive(Args)]
#[command(after_help = "Example:\n  pronomix demo --out /tmp/demo")]
pub struct Demo {
    /// The run folder, which gets the sample's files too
    #[arg(long, value_name = "DIR", default_value = "pronomix-demo")]
    out: PathBuf,
    #[command(flatten)]
    device: DeviceOption,
}

impl Demo {
    pub fn run(self, progress: Progress) -> Result<()> {
        // The sample is too repetitive for estimating discounts, which the user cannot change.
        let context = self.device.context(progress.without_warnings());
        let outcome = demo::sample(&self.out)?.execute(&self.out, &context)?;
        let (folder, tables) =
            (self.out.display(), text_with(&outcome.tables(), &outcome.report().verdict()));
        print(format!(
            "{tables}\nThe sample is model-written, so these scores are only illustrative. Open {folder}/report.html for more.\n"
        ))
    }
}

/// Train a recipe's systems, tune their mix on dev, and score dev and test
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix run --pair en-fr --data wmt16 --out exp
  pronomix run --train {ted,news}.en-fr.data.gz --nn-train ted.en-fr.data.gz \\
      --dev dev.en-fr.data.gz --test test.en-fr.data.gz --out exp
  pronomix run --pair de-en --data wmt16 --recipe kyoto --set balance=loss --out kyoto
  pronomix run --pair en-fr-2015 --data discomt2015 --vary lm.order=2,3,6 --repeat 5 --out orders

Run again, it keeps the systems that are up to date and resumes an interrupted one. Those \
that it no longer uses stay until `pronomix prune`.")]
pub struct Run {
    #[command(flatten)]
    pair: PairOption,
    /// A folder with the official files, for any of the next four flags that is left out
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The task files to learn from
    #[arg(long, value_name = "FILE", num_args = 1..)]
    train: Vec<Input>,
    /// The task files that networks learn from instead
    #[arg(long, value_name = "FILE", num_args = 1..)]
    nn_train: Vec<Input>,
    /// The task file on which everything is chosen
    #[arg(long, value_name = "FILE")]
    dev: Option<Input>,
    /// The task file to predict; it is scored too, unless it is blind
    #[arg(long, value_name = "FILE")]
    test: Option<Input>,
    #[command(flatten)]
    documents: DocumentOption,
    /// Pass over the bad lines of the files to learn from, and count them
    #[arg(long)]
    skip_bad_lines: bool,
    /// Go on even if a tenth or more of dev or test is in the training text, or of test in dev
    #[arg(long)]
    allow_overlap: bool,
    /// The run folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// hardmeier, salience, kyoto, fast, ngrams; best, frozen or gpu, which download an encoder; or
    /// a recipe's TOML file [default: hardmeier]
    #[arg(long)]
    recipe: Option<PathBuf>,
    /// Change a setting of the recipe, such as epochs=5, lm.order=4 or combine.method=auto; see
    /// the help of `train <system>` and of `tune`
    #[arg(long, value_name = "[SYSTEM.]SETTING=VALUE", value_parser = change)]
    set: Vec<(String, toml::Value)>,
    /// The weight of the recipe's first system, instead of tuning it
    #[arg(long, allow_negative_numbers = true)]
    lambda: Option<f64>,
    /// The seed of the networks [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Train each network N times, and average them [default: 1]
    #[arg(long, value_name = "N")]
    seeds: Option<u32>,
    /// Run N times with other seeds, and give each score's mean and standard deviation
    #[arg(long, value_name = "N", conflicts_with = "table", value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeat: Option<u16>,
    /// Run with each of these values, such as lm.order=2,3,6, and give one table and one plot; if
    /// it is given again, with every combination
    #[arg(long, value_name = "[SYSTEM.]SETTING=VALUE,…", conflicts_with = "table", value_parser = variation)]
    vary: Vec<(String, Vec<toml::Value>)>,
    #[command(flatten)]
    network: NetworkOptions,
    #[command(flatten)]
    memory: MemoryOptions,
    #[command(flatten)]
    tables: TableOptions,
}

impl Run {
    pub fn run(self, progress: Progress) -> Result<()> {
        self.tables.table.as_deref().map(Report::check_run_table).transpose()?;
        let context = self.memory.apply(self.network.context(progress))?;
        let short = [
            ("combine.lambda", self.lambda.map(Into::into)),
            ("seed", self.seed.map(Into::into)),
            ("seeds", self.seeds.map(Into::into)),
        ];
        let short = short.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        let options = RunOptions {
            recipe: self.recipe,
            settings: short.chain(self.set).collect(),
            pair: self.pair.pair,
            data: self.data,
            train: self.train,
            nn_train: self.nn_train,
            dev: self.dev,
            test: self.test,
            side_files: self.documents.into(),
            skip_bad_lines: self.skip_bad_lines,
            allow_overlap: self.allow_overlap,
        };
        let run = options.open(progress)?;
        if self.repeat.is_some() || !self.vary.is_empty() {
            let study =
                Study { run, varied: self.vary, repeats: self.repeat.map_or(1, usize::from) };
            let results = study.execute(&self.out, &context)?;
            progress.note(format!("the runs and the files study.* are in {}", self.out.display()));
            return print(self.tables.printed(
                Report::default(),
                &[results.table()],
                results.to_json(),
            )?);
        }
        let outcome = run.execute(&self.out, &context)?;
        progress.note(format!("the run is in {0}; open {0}/report.html", self.out.display()));
        print(self.tables.printed(outcome.report(), &outcome.tables(), outcome.to_json())?)
    }
}

fn change(text: &str) -> Result<(String, toml::Value)> {
    let (key, value) = text.split_once('=').context("write it as SETTING=VALUE")?;
    Ok((key.to_owned(), toml_value(value)))
}

/// A setting and its values. The commas inside a list, as in `prune=[0,0,1],[0,1]`, separate none.
fn variation(text: &str) -> Result<(String, Vec<toml::Value>)> {
    let (key, list) = text.split_once('=').context("write it as SETTING=VALUE,VALUE")?;
    let mut depth = 0;
    let is_between = |c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    };
    let values: Vec<_> = list.split(is_between).map(str::trim).collect();
    ensure!(!values.contains(&""), "a value is missing; write it as SETTING=VALUE,VALUE");
    Ok((key.to_owned(), values.into_iter().map(toml_value).collect()))
}
