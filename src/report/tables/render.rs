//! Writing tables out. Whatever a name holds, it stays text.

use std::collections::HashSet;

use serde_json::{Value, json};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use super::table::{Cell, Marked, Table, file_part, one_line};
use super::{csv, html, latex, text};

/// A way to write tables.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, EnumMessage,
)]
#[strum(serialize_all = "lowercase")]
pub enum Style {
    /// Aligned columns for a terminal
    #[default]
    Text,
    /// GitHub's tables
    #[strum(to_string = "markdown", serialize = "md")]
    Markdown,
    /// One CSV for all tables, with the columns table, row, column and value
    Csv,
    /// All figures as fractions, or a named table's rows as they are printed
    Json,
    /// Floats that fit a paper in two columns, with booktabs or without
    Latex,
    /// A part of a page
    Html,
}

/// Writes some tables one after another.
pub fn render(tables: &[Table], style: Style) -> String {
    render_within(tables, style, None)
}

/// Like [`render`], with text kept to a terminal's `width`.
pub(crate) fn render_within(tables: &[Table], style: Style, width: Option<u16>) -> String {
    // Floats and JSON objects each stand alone. Elsewhere, a warning is given once.
    let (mut tables, mut given) = (tables.to_vec(), HashSet::new());
    if ![Style::Latex, Style::Json].contains(&style) {
        tables.iter_mut().for_each(|table| table.overlap.retain(|one| given.insert(one.clone())));
    }
    let each =
        |write: &dyn Fn(&Table) -> String| tables.iter().map(write).collect::<Vec<_>>().join("\n");
    match style {
        Style::Text => each(&|table| text::text(table, width)),
        Style::Markdown => each(&markdown),
        Style::Latex => floats(&tables),
        Style::Html => each(&|table| html::linked_html(table, None)),
        Style::Csv => csv::long_csv(&tables),
        Style::Json => format!("{:#}\n", tables.iter().map(to_json).collect::<Value>()),
    }
}

/// Each has a label that the others lack.
fn floats(tables: &[Table]) -> String {
    let mut labels = HashSet::new();
    let float = |(index, table): (usize, &Table)| {
        let parts = [table.set.as_str()].into_iter().chain(table.name.split(':')).map(file_part);
        let mut label = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
        if !labels.insert(label.clone()) {
            label += &format!("-{index}");
        }
        latex::latex(table, &label)
    };
    tables.iter().enumerate().map(float).collect::<Vec<_>>().join("\n")
}

/// Text that Markdown shows as it is.
pub(crate) fn for_markdown(text: &str) -> String {
    let escape =
        |c: char| if "\\`*_[]<>|&#~$!".contains(c) { format!("\\{c}") } else { c.to_string() };
    one_line(text).chars().map(escape).collect()
}

fn markdown(table: &Table) -> String {
    let escape = for_markdown;
    let show = |marked: &Marked| {
        let bold = if marked.is_best { "**" } else { "" };
        let dagger = if marked.is_significant { "†" } else { "" };
        format!("{bold}{}{bold}{dagger}", marked.cell.show(escape))
    };
    let line = |row: &Vec<Marked>| row.iter().map(show).collect::<Vec<_>>().join(" | ");
    let mut lines: Vec<_> = table.rows.iter().map(|row| format!("| {} |\n", line(row))).collect();
    let figures = table.rows[0].len().saturating_sub(table.stub);
    lines.insert(1, format!("|{}{}\n", "---|".repeat(table.stub), "--:|".repeat(figures)));
    if !table.title.is_empty() {
        lines.insert(0, format!("### {}\n\n", escape(&table.title)));
    }
    lines.extend(table.footer("in bold").map(|note| format!("\n{}\n", escape(&note))));
    lines.concat()
}

/// A table with its figures as they are printed.
fn to_json(table: &Table) -> Value {
    let value = |marked: &Marked| match &marked.cell {
        Cell::Text(text) => json!(text),
        figure => figure.show(one_line).parse().unwrap_or(Value::Null),
    };
    let rows: Vec<Value> = table.rows.iter().map(|row| row.iter().map(value).collect()).collect();
    json!({
        "name": table.name, "title": table.title, "columns": rows[0], "rows": rows[1..],
        "notes": table.notes.iter().chain(&table.warnings).collect::<Vec<_>>(), "overlap": table.overlap, "signature": table.signature,
    })
}
