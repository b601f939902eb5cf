//! `score-mt`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::PairOption;
use super::tables::TableOptions;
use super::text::TextOptions;
use crate::Progress;
use crate::compare::{ReportFiles, Resampling};
use crate::jobs;
use crate::translations::Parser;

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
    /// translation, missing in the reference, and missing in both [default: 1,0.5,0,0,0,0]
    #[arg(long, value_name = "W,…", value_delimiter = ',')]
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
        let context = self.text.device.context(progress);
        let job = jobs::ScoreMt {
            pair: self.pair.pair,
            source: self.source,
            reference: self.reference,
            translations: self.translations,
            alignment: self.alignment,
            weights: self.weights,
            equivalent: self.equivalent,
            other_words: self.other_words,
            breakdown: self.breakdown,
            resampling: self.resampling,
            text: self.text.into(),
            outputs: ReportFiles { gaps: self.gaps, html: self.html, plots: None },
        };
        self.tables.check(&job.outputs)?;
        let compared = job.execute(parser, &context)?;
        let (report, mut usual) = (compared.report(), compared.report().tables()?);
        usual.retain(|table| PRINTED.contains(&&*table.name) || table.name.starts_with("by-"));
        let printed = self.tables.printed(report, &usual, format!("{:#}\n", report.to_json()?))?;
        Ok(compared.write(printed, progress)?)
    }
}
