//! `score-mt`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use clap::Args;
use pronomix_task::input::{self, Lines};
use pronomix_task::{Class, Pair, output};

use super::options::PairOption;
use super::tables::{Format, TableOptions};
use super::text::TextOptions;
use crate::Progress;
use crate::evaluate::{Analysis, AptRules, Options, Resampling, system_names};
use crate::jobs::{self, open_translation, text_pair};
use crate::report::Rendered;
use crate::store::Outputs;
use crate::translations::Parser;

/// The classes that may stand for each other, where a pair has both.
const EQUIVALENT: [[&str; 2]; 2] = [["ce", "il"], ["cela", "ça"]];
/// The tables that are printed unless one is named, with the breakdowns.
const PRINTED: [&str; 4] = ["apt", "cases", "apt-differences", "classes"];

/// Score the pronouns of translations against a reference, by APT's rules
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix score-mt --source doc.en --reference ref.fr a.fr b.fr
  pronomix score-mt --source doc.en --reference ref.fr ours=a.fr --html report.html

A text is CoNLL-U, or plain with a sentence on each line and an empty line between documents. \
Beside the tables of `compare`, there are apt, cases and apt-differences.")]
pub struct ScoreMt {
    #[command(flatten)]
    pair: PairOption,
    /// The source text
    #[arg(long, value_name = "TEXT")]
    source: PathBuf,
    /// Its reference translation
    #[arg(long, value_name = "TEXT")]
    reference: PathBuf,
    /// The translations to score; NAME=TEXT names one
    #[arg(value_name = "TEXT", required = true)]
    translations: Vec<PathBuf>,
    /// Your own links from the source: once for the reference, and then once for each translation.
    /// Plain text then counts as tokenised
    #[arg(long, value_name = "FILE")]
    alignment: Vec<PathBuf>,
    /// The credit for a pronoun that is identical, equivalent, different, missing in the
    /// translation, missing in the reference, and missing in both
    #[arg(long, value_name = "W,…", value_delimiter = ',', default_value = "1,0.5,0,0,0,0")]
    weights: Vec<f64>,
    /// The equivalent classes, or `none` [default: ce=il, and cela=ça where those are two]
    #[arg(long, value_name = "A=B,…", value_delimiter = ',')]
    equivalent: Vec<String>,
    /// Count the same word as identical even if it is none of the pair's pronouns
    #[arg(long)]
    other_words: bool,
    /// Break the classes' scores down by pronoun, length, gaps-in-sentence or document
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    breakdown: Vec<String>,
    #[command(flatten)]
    tables: TableOptions,
    /// Also write a row for each pronoun, with its text and each translation's class
    #[arg(long, value_name = "CSV")]
    gaps: Option<PathBuf>,
    /// Also write a self-contained page with plots and examples
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    resampling: Resampling,
    #[command(flatten)]
    text: TextOptions,
}

impl ScoreMt {
    pub fn run(self, parser: Option<&dyn Parser>, progress: Progress) -> Result<()> {
        let pair = text_pair(self.pair.pair.as_deref(), [], [&self.source, &self.reference])?;
        let (rules, systems) = (self.rules(&pair)?, self.systems());
        let texts = || [&self.reference].into_iter().chain(systems.iter().map(|(_, path)| path));
        ensure!(
            [0, texts().count()].contains(&self.alignment.len()),
            "give --alignment {} times: for the reference, and then for each translation",
            texts().count()
        );
        let inputs =
            || texts().chain(&self.alignment).chain([&self.source]).chain(self.pair.path());
        self.html
            .iter()
            .chain(&self.gaps)
            .try_for_each(|path| output::check_exactly(path, inputs()))?;
        output::check_distinct(self.html.as_deref(), self.gaps.as_deref(), "--html and --gaps")?;

        let context = self.text.device.context(progress);
        let text = jobs::TextOptions::from(self.text.clone());
        let mut preparation = text.preparation(&pair, parser, &context);
        preparation.aligns_all = false;
        let opened =
            texts().enumerate().map(|(at, path)| open_translation(path, self.alignment.get(at)));
        let bitexts = preparation
            .prepare(Lines::open(&self.source)?, opened.collect::<crate::Result<_>>()?)?;
        let tasks = bitexts.iter().map(|text| text.extract(&pair, true));
        let tasks = tasks.collect::<Result<Vec<_>, _>>()?;
        if tasks[0].sentences.iter().all(|sentence| sentence.gaps().is_empty()) {
            let cause = tasks[0].warnings.last().map_or("it has no pronoun", String::as_str);
            bail!("{}: there is nothing to score: {cause}", self.source.display());
        }
        // The encoder leaves out the sentences without pronouns, which would look like a problem.
        let warnings =
            tasks.iter().flat_map(|task| &task.warnings).filter(|_| !self.alignment.is_empty());
        warnings.for_each(|warning| progress.warn(warning));

        let names = systems.iter().map(|(name, _)| name.clone());
        let translations: Vec<_> =
            names.zip(tasks[1..].iter().map(|task| &task.sentences[..])).collect();
        let aligner = if self.alignment.is_empty() { text.encoder() } else { "given" };
        let options = Options { resampling: self.resampling, ..Options::default() };
        let reference = (&tasks[0].file, &tasks[0].sentences[..]);
        self.write(Analysis::of_translations(
            &pair,
            reference,
            &translations,
            &rules,
            aligner,
            options,
        )?)
    }

    /// A translation is called as it was typed, for `a.fr` and `b.fr` end alike.
    fn systems(&self) -> Vec<(String, PathBuf)> {
        let mut systems = system_names(&self.translations);
        for ((name, path), typed) in systems.iter_mut().zip(&self.translations) {
            if path == typed
                && self.translations.iter().filter(|other| *other == typed).count() == 1
            {
                *name = path.display().to_string();
            }
        }
        systems
    }

    fn rules(&self, pair: &Pair) -> Result<AptRules> {
        let weights = self.weights[..].try_into().ok();
        let weights = weights.filter(|all: &[f64; 6]| all.iter().all(|w| (0.0..=1.0).contains(w)));
        let classes = |text: &String| -> Result<[Class; 2]> {
            let (one, other) = text.split_once('=').context("write --equivalent as in ce=il")?;
            Ok([pair.require_class(one)?, pair.require_class(other)?])
        };
        let usual = EQUIVALENT.iter().filter_map(|[a, b]| Some([pair.class(a)?, pair.class(b)?]));
        Ok(AptRules {
            weights: weights
                .context("--weights takes six numbers from 0 to 1, as in 1,0.5,0,0,0,0")?,
            equivalent: match &self.equivalent[..] {
                [] => usual.filter(|[a, b]| a != b).collect(),
                [none] if none == "none" => Vec::new(),
                given => given.iter().map(classes).collect::<Result<_>>()?,
            },
            credits_other_words: self.other_words,
        })
    }

    fn write(&self, mut analysis: Analysis) -> Result<()> {
        let asked = self.tables.name().and_then(|name| name.strip_prefix("by-"));
        for name in self.breakdown.iter().map(|name| name.trim()).chain(asked) {
            analysis.break_down(name)?;
        }
        let (mut outputs, mut tables) = (Outputs::default(), analysis.tables());
        let printed = match self.tables.name() {
            Some(name) => {
                tables.push(analysis.paper_table());
                self.tables.render(&TableOptions::pick(name, tables)?)
            }
            None if self.tables.format() == Format::Json => format!("{:#}\n", analysis.to_json()),
            None => {
                tables.retain(|table| {
                    PRINTED.contains(&&*table.name) || table.name.starts_with("by-")
                });
                self.tables.render(&tables)
            }
        };
        if let Some(path) = &self.gaps {
            outputs.add(path, analysis.gaps_to_csv()?);
        }
        if let Some(path) = &self.html {
            outputs.add(path, Rendered::new(&[analysis], None)?.html);
        }
        if !self.gaps.iter().chain(&self.html).any(|path| input::is_standard_stream(path)) {
            outputs.print(printed);
        }
        Ok(outputs.write()?)
    }
}
