//! `score-mt`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::DeviceOption;
use super::tables::TableOptions;
use super::text::SourceOptions;
use crate::Progress;
use crate::compare::{ReportFiles, Resampling};
use crate::jobs;
use crate::report::tables::Style;

/// The tables that are printed unless one is named, with the breakdowns.
const PRINTED: [&str; 7] =
    ["correct", "verdicts", "correct-differences", "apt", "cases", "apt-differences", "classes"];

/// Score the pronouns of translations against a reference, and list the errors
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix score-mt --source doc.en --reference ref.fr a.fr b.fr
  pronomix score-mt --source doc.en --reference ref.fr ours=a.fr --html report.html

A text is CoNLL-U, or plain with a sentence or a paragraph on each line. Beside the tables of \
`compare`, there are correct, verdicts, correct-differences, errors, apt, cases and apt-differences.")]
pub struct ScoreMt {
    #[command(flatten)]
    source: SourceOptions,
    /// Its reference translation
    #[arg(long, value_name = "TEXT")]
    reference: PathBuf,
    /// The translations to score; NAME=TEXT names one
    #[arg(value_name = "TEXT", required = true)]
    translations: Vec<PathBuf>,
    /// The credit for a pronoun that is identical, equivalent, different, missing in the
    /// translation, missing in the reference, and missing in both [default: 1,0.5,0,0,0,0]
    #[arg(long, value_name = "W,…", value_delimiter = ',')]
    weights: Vec<f64>,
    /// The equivalent classes, or `none` [default: ce=il, and cela=ça where those are two]
    #[arg(long, value_name = "A=B,…", value_delimiter = ',')]
    equivalent: Vec<String>,
    /// Count the same word as identical even if it is no pronoun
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
    /// Also write a self-contained page with the scores and every pronoun
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    resampling: Resampling,
    /// The multilingual encoder that aligns words and finds antecedents [default:
    /// FacebookAI/xlm-roberta-base, or none with --alignment]
    #[arg(long, value_name = "NAME|DIR")]
    encoder: Option<String>,
    #[command(flatten)]
    device: DeviceOption,
}

impl ScoreMt {
    pub fn run(self, progress: Progress) -> Result<()> {
        let context = self.device.context(progress);
        let job = jobs::ScoreMt {
            texts: self.source.with(&self.translations, Some(self.reference)),
            weights: self.weights,
            equivalent: self.equivalent,
            other_words: self.other_words,
            breakdown: self.breakdown,
            resampling: self.resampling,
            encoder: self.encoder,
            outputs: ReportFiles { gaps: self.gaps, html: self.html, plots: None },
        };
        self.tables.check(&job.outputs)?;
        let compared = job.execute(&context)?;
        let (report, mut usual) = (compared.report(), compared.report().tables()?);
        usual.retain(|table| {
            PRINTED.contains(&&*table.name)
                || table.name.trim_start_matches("differences-").starts_with("by-")
        });
        let mut printed =
            self.tables.printed(report, &usual, format!("{:#}\n", report.to_json()?))?;
        if self.tables.style() == Style::Text && self.tables.table.is_none() {
            printed.insert_str(0, &report.errors_as_text());
        }
        Ok(compared.write(printed, progress)?)
    }
}
