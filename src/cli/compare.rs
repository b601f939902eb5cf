//! `compare`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::DeviceOption;
use super::systems::GoldOptions;
use super::tables::TableOptions;
use crate::Progress;
use crate::jobs::Source;
use crate::jobs::compare::{self, ReportFiles, Resampling, Set};
use crate::report::tables::Style;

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
    gold: GoldOptions,
    /// Posterior tables, prediction files or trained systems' folders; NAME=PATH names one.
    /// Without --gold, a run folder comes first, and stands for its systems and their mix
    #[arg(value_name = "SYSTEM", required = true)]
    systems: Vec<PathBuf>,
    /// Which of the run folder's files to compare on [default: test, unless it is blind]
    #[arg(long)]
    set: Option<Set>,
    /// Add the systems' mix with these weights, and measure what each adds to it
    #[arg(long)]
    weights: Option<PathBuf>,
    /// Also give the official mean without this class; may be repeated [default: the thin classes]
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
    /// Where to save the plots as SVG and PDF, and their numbers as CSV [default: NAME.plots, with --html NAME.html]
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    #[command(flatten)]
    resampling: Resampling,
    #[command(flatten)]
    device: DeviceOption,
}

impl Compare {
    pub fn run(self, progress: Progress) -> Result<()> {
        let Self { set, without, breakdown, labels, gaps, html, plots, resampling, .. } = self;
        let job = compare::Compare {
            scored: self.gold.with(&self.systems),
            weights: self.weights.map(Source::Path),
            outputs: ReportFiles { gaps, html, plots },
            set,
            without,
            breakdown,
            labels,
            resampling,
        };
        self.tables.check(&job.outputs)?;
        let compared = job.execute(&self.device.context(progress))?;
        let (analysis, style) = (&compared.analysis, self.tables.style());
        // Only the table of scores shows these.
        if style != Style::Text || self.tables.table.as_ref().is_some_and(|name| name != "scores") {
            analysis.warnings().iter().for_each(|warning| progress.warn(warning));
        }
        let mut usual = analysis.tables();
        usual.extend((style == Style::Latex).then(|| analysis.paper_table()));
        let json = format!("{:#}\n", compared.report().to_json()?);
        Ok(compared.write(self.tables.printed(compared.report(), &usual, json)?, progress)?)
    }
}
