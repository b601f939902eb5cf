//! `compare`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use pronomix_task::{Error as FileError, Posteriors, input, output};

use super::options::DeviceOption;
use super::systems::{Named, SourceOptions, Sources, arrange, take_mix};
use super::tables::{Format, TableOptions};
use crate::combine::Weights;
use crate::evaluate::{Analysis, Entry, Options, Resampling};
use crate::report::Rendered;
use crate::store::Outputs;
use crate::store::StalePlots;
use crate::{Context, Progress, systems};

/// A column of more labels than these is printed only if it is named.
const MOST_LABELS: usize = 50;

#[derive(Clone, Copy, ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Set {
    Dev,
    Test,
}

/// Compare systems class by class, with intervals, significance tests and breakdowns
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix compare exp --breakdown pronoun,length --gaps gaps.csv
  pronomix compare exp theirs=predictions.txt --labels coreference.csv --html report.html
  pronomix compare exp --table f-scores --format latex
  pronomix compare --gold test.en-fr.data.gz exp/test.lm.csv theirs=predictions.txt")]
pub struct Compare {
    #[command(flatten)]
    sources: SourceOptions,
    /// Posterior tables, prediction files or trained systems' folders; NAME=PATH names one.
    /// Without --gold, a run folder comes first, and stands for its systems and their mix
    #[arg(value_name = "SYSTEM", required = true)]
    systems: Vec<PathBuf>,
    /// Which of the run folder's files to compare on [default: test, unless it is blind]
    #[arg(long, value_enum, conflicts_with = "gold")]
    set: Option<Set>,
    /// Add the systems' mix with these weights, and measure what each adds to it
    #[arg(long)]
    weights: Option<PathBuf>,
    /// Also give macro-recall without this class; may be repeated [default: the thin classes]
    #[arg(long, value_name = "CLASS")]
    without: Vec<String>,
    /// Break the scores down by pronoun, length, gaps-in-sentence, document, antecedent-distance or
    /// a column of --labels. Unless one of those columns is named, all are
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    breakdown: Vec<String>,
    /// Your own labels for gaps: a CSV with the columns line, gap and any others; may be repeated
    #[arg(long, value_name = "CSV")]
    labels: Vec<PathBuf>,
    #[command(flatten)]
    tables: TableOptions,
    /// Also write a row for each gap, with its text and each system's choice and probability
    #[arg(long, value_name = "CSV")]
    gaps: Option<PathBuf>,
    /// Also write a self-contained page with plots and examples
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Where to save the plots as SVG, and their numbers as CSV [default: FILE.plots, with --html]
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    #[command(flatten)]
    resampling: Resampling,
    #[command(flatten)]
    device: DeviceOption,
}

impl Compare {
    pub fn run(mut self, progress: Progress) -> Result<()> {
        // No breakdown is named like a file, so that is one of labels.
        let files =
            self.breakdown.extract_if(.., |name| name.contains('.') && Path::new(name).is_file());
        self.labels.extend(files.map(PathBuf::from));
        let sources = self.sources.open(&self.systems, self.set.map(Into::into))?;
        let mut inputs = sources.inputs();
        inputs.extend(self.weights.iter().chain(&self.labels).cloned());
        self.html.iter().chain(&self.gaps).try_for_each(|path| output::check(path, &inputs))?;
        output::check_distinct(self.html.as_deref(), self.gaps.as_deref(), "--html and --gaps")?;

        let analysis = self.analyse(sources, &self.device.context(progress))?;
        let mut outputs = Outputs::default();
        let printed = self.printed(&analysis, progress)?;
        if let Some(path) = &self.gaps {
            outputs.add(path, analysis.gaps_to_csv()?);
        }
        let beside = self.html.as_ref().filter(|html| !output::is_stream(html));
        let folder = self.plots.clone().or(beside.map(|html| html.with_extension("plots")));
        let mut plots = Vec::new();
        if self.html.is_some() || folder.is_some() {
            let report = Rendered::new(&[analysis], None)?;
            self.html.iter().for_each(|path| outputs.add(path, report.html.as_str()));
            plots = report.plots;
        }
        let stale = StalePlots::find(folder.as_deref(), &plots);
        let is_new = folder.as_ref().is_some_and(|folder| !folder.exists());
        let write = || -> Result<()> {
            if let Some(folder) = &folder {
                fs::create_dir_all(folder).map_err(FileError::writing(folder))?;
                for (name, contents) in plots {
                    output::check(&folder.join(&name), &inputs)?;
                    outputs.add(folder.join(name), contents);
                }
            }
            if !self.gaps.as_deref().is_some_and(input::is_standard_stream) {
                outputs.print(printed);
            }
            Ok(outputs.write()?)
        };
        let outcome = write();
        match &outcome {
            Err(error) if !output::is_closed_pipe(error.as_ref()) => {
                // This removes only a folder that was left empty.
                drop(folder.iter().filter(|_| is_new).try_for_each(fs::remove_dir))
            }
            _ if self.plots.is_some() => stale.mention(progress),
            _ => stale.remove()?,
        }
        outcome
    }

    fn analyse(&self, mut sources: Sources, context: &Context) -> Result<Analysis> {
        let mut options = Options { resampling: self.resampling, ..Options::default() };
        for name in &self.without {
            options.without.push(sources.pair.require_class(name)?);
        }
        self.labels.iter().try_for_each(|path| options.labels.read(path, &sources.gaps))?;
        let entries = self.load(&mut sources, &mut options, context)?;
        let Sources { set, pair, file, gaps, .. } = &sources;
        let mut analysis = Analysis::new(set, pair, file, gaps, entries, options)?;
        if let (Some(run), [(_, own)]) = (&sources.run, &analysis.curves[..]) {
            let dev = run.curve("dev").filter(|dev| *set == "test" && dev.len() == own.len());
            analysis.curves.splice(..0, dev.map(|curve| ("dev".to_owned(), curve)));
        }
        let (mut names, labelled) = (self.breakdown.clone(), analysis.labelled(MOST_LABELS));
        if !names.iter().any(|name| labelled.contains(name)) {
            names.extend(labelled);
        }
        names.extend(
            self.tables.name().and_then(|name| name.strip_prefix("by-")).map(str::to_owned),
        );
        names.iter().try_for_each(|name| analysis.break_down(name.trim()))?;
        Ok(analysis)
    }

    /// The single systems. Their mix goes into `options`.
    fn load(
        &self,
        sources: &mut Sources,
        options: &mut Options,
        context: &Context,
    ) -> Result<Vec<Entry>> {
        let Sources { pair, file, gaps, set, systems, run, .. } = sources;
        let load = |(name, path): &Named| Entry::load(name, path, pair, file, gaps, context);
        let weights = self.weights.as_deref().map(Weights::load).transpose()?;
        let mut mix = None;
        if let Some(run) = run.as_ref() {
            mix = run.mix(set);
            options.weights = mix.as_ref().map(|_| run.weights.clone());
            options.tuning = Some(run.tuning());
            let held_out = run.held_out().filter(|_| *set == "dev" && weights.is_none());
            options.held_out =
                held_out.map(|table| Posteriors::read(&table, pair, gaps)).transpose()?;
        } else if weights.as_ref().is_none_or(|weights| weights.names().len() != systems.len())
            && let Some((named, run, set)) = take_mix(systems)
        {
            // The weights are those of the first systems.
            let part = |path: &Path| {
                run.weights.names().find(|name| output::is_same(&run.table(set, name), path))
            };
            systems.sort_by_key(|(_, path)| part(path).is_none());
            let parts: Vec<_> = systems.iter().filter_map(|(_, path)| part(path)).collect();
            (mix, options.weights) = (Some(named), run.weights.in_order_of(&parts));
        }
        let mut entries = systems.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        if let Some(weights) = weights {
            ensure!(
                weights.pair().name() == pair.name(),
                "the weights are for {}; check --pair",
                weights.pair().name()
            );
            let weights = arrange(weights, systems, context.progress);
            let parts: Vec<_> = entries.iter().map(|entry| entry.table.clone()).collect();
            (options.mix, options.weights) =
                (Some(Entry::new("mix", weights.apply(&parts)?)), Some(weights));
        } else {
            options.mix = mix.as_ref().map(load).transpose()?;
        }
        let Some(run) = run else { return Ok(entries) };
        for (name, entry) in run.weights.names().zip(&mut entries) {
            let model = run.model(name);
            (entry.name, entry.curve) = (run.label(name), systems::learning_curve(&model));
            // A table has no candidates, so the page asks the network for them.
            if self.html.is_some() && run.has_candidates(name) {
                match load(&(name.to_owned(), model)) {
                    Ok(trained) => entry.focus = trained.focus,
                    Err(error) => context
                        .progress
                        .warn(format!("the page lacks the candidates of {name}: {error}")),
                }
            }
        }
        Ok(entries)
    }

    fn printed(&self, analysis: &Analysis, progress: Progress) -> Result<String> {
        let (format, mut tables) = (self.tables.format(), analysis.tables());
        if format != Format::Text || self.tables.name().is_some_and(|name| name != "scores") {
            analysis.warnings().iter().for_each(|warning| progress.warn(warning));
        }
        if format == Format::Latex || self.tables.name().is_some() {
            tables.push(analysis.paper_table());
        }
        Ok(match self.tables.name() {
            Some(name) => {
                tables.extend(Analysis::lambda_table(std::slice::from_ref(analysis)));
                self.tables.render(&TableOptions::pick(name, tables)?)
            }
            None if format == Format::Json => format!("{:#}\n", analysis.to_json()),
            None => self.tables.render(&tables),
        })
    }
}
