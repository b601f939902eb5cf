//! `compare`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use pronomix_task::output;

use super::common::print;
use super::options::{DeviceOption, GoldOptions, PairOption};
use crate::Progress;
use crate::combine::{self, Objective, Weights};
use crate::compare::{Comparison, Entry, Resampling, system_names};
use crate::report::{Report, Section};
use crate::tables::{self, Style};

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Json,
    Latex,
}

/// Compare systems class by class, with intervals and significance tests
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix compare --gold test.en-fr.data.gz exp/test.lm.csv theirs=predictions.txt
  pronomix compare --gold test.en-fr.data.gz test.*.csv --format latex
  pronomix compare --gold test.en-fr.data.gz exp/models/* --html report.html")]
pub struct Compare {
    #[command(flatten)]
    pair: PairOption,
    #[command(flatten)]
    gold: GoldOptions,
    /// Posterior tables, prediction files or trained systems' folders; NAME=PATH names one
    #[arg(value_name = "SYSTEM", required = true)]
    systems: Vec<PathBuf>,
    /// Add the systems' mix with these weights, and measure what each adds to it
    #[arg(long)]
    weights: Option<PathBuf>,
    /// Also give macro-recall without this class; may be repeated [default: the thin classes]
    #[arg(long, value_name = "CLASS")]
    without: Vec<String>,
    /// How to print the tables
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Also write a self-contained page with plots and examples
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Where to save the plots as SVG [default: FILE.plots, with --html]
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    #[command(flatten)]
    resampling: Resampling,
    #[command(flatten)]
    device: DeviceOption,
}

impl Compare {
    pub fn run(self, progress: Progress) -> Result<()> {
        let systems = system_names(&self.systems);
        let paths = || systems.iter().map(|(_, path)| path);
        if let Some(html) = &self.html {
            let models: Vec<_> = paths().flat_map(|path| crate::systems::files(path)).collect();
            let inputs = models
                .iter()
                .chain(self.gold.paths())
                .chain(systems.iter().map(|(_, path)| path))
                .chain(&self.weights);
            output::check(html, inputs.chain(self.pair.path()))?;
        }
        let pair = self.pair.require(self.gold.paths().take(1).chain(paths()))?;
        let weights = self.weights.as_deref().map(Weights::load).transpose()?;
        let ((file, gaps), context) = (self.gold.read(&pair)?, self.device.context(progress));
        let load = |(name, path): &(String, PathBuf)| {
            Entry::load(name, path, &pair, &file, &gaps, &context)
        };
        let mut entries = systems.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let parts: Vec<_> = entries.iter().map(|entry| entry.table.clone()).collect();
        if let Some(weights) = &weights {
            ensure!(
                weights.pair().name() == pair.name(),
                "the weights are for {}; check --pair",
                weights.pair().name()
            );
            super::combine::warn_if_swapped(&systems, weights, progress);
            entries.push(Entry::new("mix", weights.apply(&parts)?));
        }
        let without = self
            .without
            .iter()
            .map(|name| pair.require_class(name))
            .collect::<Result<Vec<_>, _>>()?;
        let comparison = Comparison::leaving_out(
            &without,
            &pair,
            &gaps,
            &entries,
            weights.as_ref(),
            self.resampling,
        )?;

        if self.html.is_some() || self.plots.is_some() {
            let (gold, objective) = (gaps.gold()?, Objective::MacroRecall);
            let curve = parts[..]
                .try_into()
                .map_or(Ok(Vec::new()), |two| combine::curve(&pair, gold, two, objective, 0.05))?;
            let section = Section {
                name: "gold",
                file: &file,
                gaps: &gaps,
                entries: &entries,
                comparison: &comparison,
                curve: &curve,
            };
            let lambda = weights.as_ref().and_then(Weights::lambda);
            let page =
                Report { pair: &pair, sections: vec![section], objective, lambda, tuning: None }
                    .render()?;
            self.html.iter().try_for_each(|html| output::write(html, &page.html))?;
            let beside = self
                .html
                .as_ref()
                .filter(|html| html.is_file())
                .map(|html| html.with_extension("plots"));
            self.plots.or(beside).iter().try_for_each(|folder| page.save_plots(folder))?;
        }

        let style = match self.format {
            _ if self.json => None,
            Format::Json => None,
            Format::Text => Some(Style::Text),
            Format::Markdown => Some(Style::Markdown),
            Format::Csv => Some(Style::Csv),
            Format::Latex => Some(Style::Latex),
        };
        if style != Some(Style::Text) {
            comparison.warnings.iter().for_each(|warning| progress.warn(warning));
        }
        match style {
            Some(style) => print(tables::render(
                &[comparison.tables(), comparison.confusion_tables()].concat(),
                style,
            )),
            None => print(serde_json::to_string_pretty(&comparison)? + "\n"),
        }
    }
}
