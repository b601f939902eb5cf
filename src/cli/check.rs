//! `check`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use pronomix_task::FileReport;

use super::common::{counted, print};
use super::options::{DocumentOption, PairOption};
use crate::jobs;
use crate::report::tables::{self, Cell, Style, Table};

/// Validate task files, and count their sentences, documents, gaps and classes
#[derive(Args)]
#[command(after_help = "\
Example:
  pronomix check train.en-fr.data.gz dev.en-fr.data.gz

The status is 2 if any file has a problem. A warning says if a parser or an aligner seems to have failed: nine \
gaps in ten are OTHER, most words have no links, or most have no tag.")]
pub struct Check {
    /// The task files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    pair: PairOption,
    #[command(flatten)]
    documents: DocumentOption,
    /// The most problems to list for each file
    #[arg(long, value_name = "N", default_value_t = 100)]
    max_problems: usize,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let (mut bad, mut printed, side_files) = (0, Ok(()), self.documents.into());
        let pair = self.pair.pair.as_deref();
        let reports = jobs::check(&self.files, pair, &side_files, self.max_problems)?;
        for ((index, path), report) in self.files.iter().enumerate().zip(reports) {
            bad += usize::from(!report.as_ref().is_ok_and(|report| report.problem_count == 0));
            let report = match report {
                Ok(report) => describe(&path.display().to_string(), report),
                Err(error) => format!("{:#}\n", anyhow::Error::from(error)),
            };
            // A reader that has left must not turn a problem into success.
            printed = printed
                .and_then(|()| print(if index == 0 { report } else { format!("\n{report}") }));
        }
        let files = counted(self.files.len(), "file");
        ensure!(bad == 0, "there are problems in {bad} of {files}");
        printed
    }
}

fn describe(name: &str, report: FileReport) -> String {
    let unlisted = report.problem_count - report.problems.len();
    let mut lines: Vec<_> = report
        .problems
        .into_iter()
        .map(|error| format!("{:#}", anyhow::Error::from(error)))
        .collect();
    if unlisted > 0 {
        lines.push(format!("and {unlisted} more; --max-problems lists them"));
    }
    lines.extend(report.warnings.iter().map(|warning| format!("warning: {warning}")));
    let documents =
        report.documents.map_or("no document ids".to_owned(), |count| counted(count, "document"));
    let blind = if report.gaps > 0 && report.classes.is_empty() { " without classes" } else { "" };
    lines.push(format!(
        "{name}: {}, {documents}, {}{blind}, {}\n",
        counted(report.sentences, "sentence"),
        counted(report.gaps, "gap"),
        counted(report.problem_count, "problem")
    ));
    let mut table = Table::new("", ["class", "gaps", "%"]);
    for (class, count) in &report.classes {
        table.push(class, [Cell::count(*count), Cell::percent(*count as f64 / report.gaps as f64)]);
    }
    lines.join("\n")
        + &if table.is_empty() { String::new() } else { tables::render(&[table], Style::Text) }
}
