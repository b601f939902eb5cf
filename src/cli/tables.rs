//! The flags that say which tables are printed, and how.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use clap::Args;
use pronomix_task::input::is_standard_stream;

use crate::compare::ReportFiles;
use crate::report::Report;
use crate::report::tables::{self, Style, Table};

#[derive(Args)]
pub struct TableOptions {
    /// How to print the tables
    #[arg(long, value_enum, default_value_t)]
    format: Style,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print only this table: scores, f-scores (the paper's Table 1), classes, differences,
    /// class-differences[:A:B], contributions, confusion[:A], lambda, tuning, by-NAME or
    /// differences-by-NAME for a breakdown. With `run`, dev-NAME is that of dev
    #[arg(long, value_name = "NAME")]
    pub table: Option<String>,
}

impl TableOptions {
    pub fn style(&self) -> Style {
        if self.json { Style::Json } else { self.format }
    }

    /// Refuses these flags if one of the `files` is printed in place of the tables.
    pub fn check(&self, files: &ReportFiles) -> Result<()> {
        let is_taken = files.gaps.iter().chain(&files.html).any(|path| is_standard_stream(path));
        ensure!(
            !is_taken || (self.table.is_none() && self.style() == Style::Text),
            "--table, --format and --json take standard output; give --gaps and --html files"
        );
        Ok(())
    }

    /// What is printed: the table of `report` that is named, or else the `usual` ones and
    /// its verdict, or the `json`.
    pub fn printed(&self, report: Report<'_>, usual: &[Table], json: String) -> Result<String> {
        let named = self.table.as_ref().map(|name| report.find(name)).transpose()?;
        let shown = named.as_deref().unwrap_or(usual);
        let verdict = if named.is_some() { Vec::new() } else { report.verdict() };
        Ok(match self.style() {
            Style::Json if named.is_none() => json,
            Style::Text => text_with(shown, &verdict),
            Style::Markdown => {
                let verdict =
                    verdict.iter().map(|one| format!("\n{}\n", tables::for_markdown(one)));
                tables::render(shown, Style::Markdown) + &verdict.collect::<String>()
            }
            style => tables::render(shown, style),
        })
    }
}

/// Tables for standard output. In a terminal they fit its width.
pub fn text(tables: &[Table]) -> String {
    text_with(tables, &[])
}

/// The same, with some sentences at the end.
pub fn text_with(tables: &[Table], sentences: &[String]) -> String {
    let width = std::io::stdout().is_terminal().then(|| {
        let measured = terminal_size::terminal_size().map(|(width, _)| width.0);
        measured.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(80).max(20)
    });
    let end: String = sentences.iter().map(|one| tables::paragraph(one, width)).collect();
    tables::render_within(tables, Style::Text, width)
        + if end.is_empty() { "" } else { "\n" }
        + &end
}
