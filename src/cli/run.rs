//! `run` and `demo`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use pronomix_task::Pair;

use super::common::print;
use super::options::{
    DeviceOption, DocumentOption, MemoryOptions, NetworkOptions, PairOption, SkipOption, toml_value,
};
use super::tables::{Format, TableOptions, text};
use crate::Progress;
use crate::jobs::demo;
use crate::jobs::run::{self, OfficialFiles, Outcome, Recipe, Study};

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
        // The sample is too repetitive for estimating discounts, which the user cannot fix.
        let context = self.device.context(progress.without_warnings());
        let outcome = demo::sample(&self.out)?.execute(&self.out, &context)?;
        let (folder, tables) = (self.out.display(), text(&outcome.displayed()));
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

Run again, it keeps the systems that are up to date and resumes an interrupted one.")]
pub struct Run {
    #[command(flatten)]
    pair: PairOption,
    /// A folder with the official files, for any of the next four flags that is left out
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The task files to learn from
    #[arg(long, value_name = "FILE", num_args = 1.., required_unless_present_any = ["data", "recipe"])]
    train: Vec<PathBuf>,
    /// The task files that networks learn from instead
    #[arg(long, value_name = "FILE", num_args = 1..)]
    nn_train: Vec<PathBuf>,
    /// The task file on which everything is chosen
    #[arg(long, value_name = "FILE", required_unless_present = "data")]
    dev: Option<PathBuf>,
    /// The task file to predict; it is scored too, unless it is blind
    #[arg(long, value_name = "FILE", required_unless_present = "data")]
    test: Option<PathBuf>,
    #[command(flatten)]
    documents: DocumentOption,
    #[command(flatten)]
    skip: SkipOption,
    /// The run folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// hardmeier, salience, kyoto, fast, ngrams; best, frozen or gpu, which download an encoder; or
    /// a recipe's TOML file
    #[arg(long, default_value = "hardmeier")]
    recipe: PathBuf,
    /// Change a setting of the recipe, such as epochs=5, lm.order=4 or combine.method=auto; see
    /// the help of `train <system>` and of `tune`
    #[arg(long, value_name = "[SYSTEM.]SETTING=VALUE")]
    set: Vec<String>,
    /// The weight of the recipe's first system, instead of tuning it
    #[arg(long, allow_negative_numbers = true)]
    lambda: Option<f64>,
    /// The seed of the networks [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Train each network so many times, and average them [default: 1]
    #[arg(long, value_name = "N")]
    seeds: Option<u32>,
    /// Run so many times with other seeds, and give each score's mean and standard deviation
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
        let pair = self
            .pair
            .require(self.train.iter().chain(&self.nn_train).chain(&self.dev).chain(&self.test))?;
        let mut recipe = self.recipe(&pair)?;
        self.tables.name().map(check_table).transpose()?;
        let context = self.memory.apply(self.network.context(progress))?;

        let found = self
            .data
            .as_deref()
            .map(|folder| OfficialFiles::find(folder, &pair))
            .transpose()?
            .unwrap_or_default();
        let nn_train = if recipe.networks_learn_from_talks
            && self.train.is_empty()
            && self.nn_train.is_empty()
        {
            found.nn_train
        } else {
            self.nn_train
        };
        let train = if self.train.is_empty() { found.train } else { self.train };
        let dev = self.dev.or(found.dev).context(
            "--data holds no TEDdev file for this pair; give --dev, or --pair en-fr-2015 for the files of 2015",
        )?;
        let test = self.test.or(found.test).context(
            "--data holds no WMT2016 file for this pair, nor one of DiscoMT; give --test",
        )?;
        let [train, nn_train, mut dev, mut test] =
            self.documents.open([&train, &nn_train, &[dev], &[test]])?;

        let [train, nn_train] = [train, nn_train].map(|files| self.skip.apply(files));
        for member in &mut recipe.members {
            member.train = self.skip.apply(std::mem::take(&mut member.train));
        }
        let run =
            run::Run { pair, recipe, train, nn_train, dev: dev.remove(0), test: test.remove(0) };
        if self.repeat.is_some() || !self.vary.is_empty() {
            let study =
                Study { run, varied: self.vary, repeats: self.repeat.map_or(1, usize::from) };
            let results = study.execute(&self.out, &context)?;
            progress.note(format!("the runs and the files study.* are in {}", self.out.display()));
            return print(match self.tables.format() {
                Format::Json => results.to_json(),
                _ => self.tables.render(&[results.table()]),
            });
        }
        let outcome = run.execute(&self.out, &context)?;
        progress.note(format!("the run is in {0}; open {0}/report.html", self.out.display()));
        print(printed(outcome, &self.tables)?)
    }

    fn recipe(&self, pair: &Pair) -> Result<Recipe> {
        let mut recipe = Recipe::load_for(&self.recipe, pair)?;
        recipe.tuning.lambda = self.lambda.or(recipe.tuning.lambda);
        for (setting, value) in [("seed", self.seed), ("seeds", self.seeds)] {
            value.map(|value| recipe.set(setting, value.into())).transpose()?;
        }
        for change in &self.set {
            let (key, value) = change
                .split_once('=')
                .with_context(|| format!("--set {change}: write it as SETTING=VALUE"))?;
            recipe.require(key, toml_value(value)).with_context(|| format!("--set {change}"))?;
        }
        Ok(recipe)
    }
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

/// `dev-scores` is the table `scores` of dev. A name without a set is of the last one scored.
fn split_set(name: &str) -> (Option<&str>, &str) {
    match name.split_once('-') {
        Some((set @ ("dev" | "test"), name)) => (Some(set), name),
        _ => (None, name),
    }
}

/// Refuses a name that no run has, before this one has trained for an hour.
fn check_table(name: &str) -> Result<()> {
    let known = [
        "scores",
        "f-scores",
        "classes",
        "differences",
        "class-differences",
        "contributions",
        "confusion",
        "lambda",
        "tuning",
        "by-pronoun",
        "by-length",
        "by-gaps-in-sentence",
        "by-document",
    ];
    let family = split_set(name).1.split(':').next().unwrap_or_default();
    ensure!(
        known.contains(&family),
        "there is no table `{name}`; choose from {}, with dev- in front for dev",
        known.join(", ")
    );
    Ok(())
}

fn printed(mut outcome: Outcome, options: &TableOptions) -> Result<String> {
    let Some((set, name)) = options.name().map(split_set) else {
        return Ok(match options.format() {
            Format::Text => text(&outcome.displayed()),
            Format::Json => outcome.to_json(),
            _ => options.render(&outcome.tables()),
        });
    };
    let mut tables = outcome.tables();
    tables.retain(|table| table.name != "f-scores");
    let analysis = outcome.sets.iter_mut().rfind(|one| set.is_none_or(|set| one.name == set));
    let analysis = analysis.context("the test file is blind, so it has no tables")?;
    name.strip_prefix("by-").map(|by| analysis.break_down(by)).transpose()?;
    tables.extend(analysis.tables().into_iter().chain([analysis.paper_table()]));
    Ok(options.render(&TableOptions::pick(name, tables)?))
}
