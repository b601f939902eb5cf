//! The flags that say which tables are printed, and how.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::Value;

use crate::report::tables::{self, Style, Table};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Json,
    Latex,
}

#[derive(Args)]
pub struct TableOptions {
    /// How to print the tables
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print only this table: scores, f-scores (the paper's Table 1), classes, differences,
    /// class-differences, contributions, confusion or by-pronoun, among others
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
}

impl TableOptions {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    pub fn name(&self) -> Option<&str> {
        self.table.as_deref()
    }

    /// The tables of that name; `confusion` stands for `confusion:lm` and all its like.
    pub fn pick(name: &str, mut tables: Vec<Table>) -> Result<Vec<Table>> {
        let mut known: Vec<_> = tables.iter().map(|table| table.name.clone()).collect();
        known.dedup_by(|a, b| a.split(':').next() == b.split(':').next());
        let is_named = |table: &Table| {
            table
                .name
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
        };
        tables.retain(is_named);
        let known: Vec<_> = known.iter().filter_map(|name| name.split(':').next()).collect();
        ensure!(!tables.is_empty(), "there is no table `{name}`; choose from {}", known.join(", "));
        Ok(tables.into_iter().map(Table::with_booktabs).collect())
    }

    pub fn render(&self, tables: &[Table]) -> String {
        let style = match self.format() {
            Format::Text => return text(tables),
            Format::Json => {
                return format!("{:#}\n", tables.iter().map(tables::to_json).collect::<Value>());
            }
            Format::Markdown => Style::Markdown,
            Format::Csv => Style::Csv,
            Format::Latex => Style::Latex,
        };
        tables::render(tables, style)
    }
}

/// Tables for standard output. In a terminal they fit its width.
pub fn text(tables: &[Table]) -> String {
    let width = std::io::stdout().is_terminal().then(|| {
        let measured = terminal_size::terminal_size().map(|(width, _)| width.0);
        measured.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(80).max(20)
    });
    tables::render_within(tables, Style::Text, width)
}
