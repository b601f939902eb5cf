//! Writing tables out. Whatever a name holds, it stays text.

use super::{Cell, Table};

/// A way to write tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Aligned columns for a terminal.
    Text,
    /// GitHub's tables.
    Markdown,
    /// One CSV for all tables, with the columns `table,row,column,value`.
    Csv,
    /// `tabular`s that need no package.
    Latex,
    /// A part of a page.
    Html,
}

/// Writes some tables one after another.
pub fn render(tables: &[Table], style: Style) -> String {
    let write = match style {
        Style::Text => text,
        Style::Markdown => markdown,
        Style::Latex => latex,
        Style::Html => html,
        Style::Csv => return csv(tables),
    };
    tables.iter().map(write).collect::<Vec<_>>().join("\n")
}

/// Replaces characters by what `special` gives for them, and control characters by spaces.
fn escape(text: &str, special: impl Fn(char) -> Option<String>) -> String {
    text.chars()
        .map(|c| {
            if c.is_control() {
                " ".to_owned()
            } else {
                special(c).unwrap_or_else(|| c.to_string())
            }
        })
        .collect()
}

fn one_line(text: &str) -> String {
    escape(text, |_| None)
}

pub(crate) fn escape_html(text: &str) -> String {
    escape(text, |c| "&<>\"'".contains(c).then(|| format!("&#{};", u32::from(c))))
}

fn escape_markdown(text: &str) -> String {
    escape(text, |c| "\\`*_[]<>|&#~$!".contains(c).then(|| format!("\\{c}")))
}

fn escape_latex(text: &str) -> String {
    escape(text, |c| {
        let command = match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => return Some(format!("\\{c}")),
            // After `\\`, these would be read as its arguments.
            '[' | '*' => return Some(format!("{{{c}}}")),
            'λ' => return Some("$\\lambda$".to_owned()),
            '\\' => "textbackslash",
            '~' => "textasciitilde",
            '^' => "textasciicircum",
            '<' => "textless",
            '>' => "textgreater",
            '|' => "textbar",
            _ => return None,
        };
        Some(format!("\\{command}{{}}"))
    })
}

/// A spreadsheet runs a cell that starts with one of these as a formula.
fn escape_csv(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

fn cells(table: &Table, escape: fn(&str) -> String) -> Vec<Vec<String>> {
    let show = |cell: &Cell| match cell {
        Cell::Text(text) => escape(text),
        Cell::Number(value, decimals) => format!("{value:.decimals$}"),
        Cell::Empty => String::new(),
    };
    table.rows.iter().map(|row| row.iter().map(show).collect()).collect()
}

fn title(table: &Table, wrap: impl Fn(&str) -> String) -> String {
    if table.title.is_empty() { String::new() } else { wrap(&table.title) }
}

fn text(table: &Table) -> String {
    let rows = cells(table, one_line);
    let widths: Vec<_> = (0..rows[0].len())
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0))
        .collect();
    let line = |row: &Vec<String>| {
        let rest = row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("{:<1$}{2}", row[0], widths[0], rest.collect::<String>()).trim_end().to_owned()
            + "\n"
    };
    let notes = table.notes.iter().map(|note| one_line(note) + "\n");
    title(table, |title| one_line(title) + "\n")
        + &rows.iter().map(line).chain(notes).collect::<String>()
}

fn markdown(table: &Table) -> String {
    let mut lines: Vec<_> = cells(table, escape_markdown)
        .iter()
        .map(|row| format!("| {} |\n", row.join(" | ")))
        .collect();
    lines.insert(1, format!("|---|{}\n", "--:|".repeat(table.rows[0].len() - 1)));
    lines.extend(table.notes.iter().map(|note| format!("\n{}\n", escape_markdown(note))));
    title(table, |title| format!("### {}\n\n", escape_markdown(title))) + &lines.concat()
}

fn latex(table: &Table) -> String {
    let mut lines: Vec<_> = cells(table, escape_latex)
        .iter()
        .map(|row| format!("{} \\\\\n", row.join(" & ")))
        .collect();
    lines.insert(1, "\\hline\n".to_owned());
    let caption: Vec<_> = [format!("{}.", table.title)]
        .iter()
        .chain(&table.notes)
        .map(|part| escape_latex(part))
        .collect();
    let (columns, body, caption) =
        ("r".repeat(table.rows[0].len() - 1), lines.concat(), caption.join(" "));
    format!(
        "\\begin{{table}}\n\\centering\n\\begin{{tabular}}{{l{columns}}}\n\\hline\n{body}\\hline\n\\end{{tabular}}\n\\caption{{{caption}}}\n\\end{{table}}\n"
    )
}

fn html(table: &Table) -> String {
    let row = |(index, row): (usize, &Vec<String>)| {
        let cell = |(column, cell)| {
            if index == 0 || column == 0 {
                format!("<th>{cell}</th>")
            } else {
                format!("<td>{cell}</td>")
            }
        };
        format!("<tr>{}</tr>\n", row.iter().enumerate().map(cell).collect::<String>())
    };
    let rows: String = cells(table, escape_html).iter().enumerate().map(row).collect();
    let notes: String = table
        .notes
        .iter()
        .map(|note| format!("<p class=\"note\">{}</p>\n", escape_html(note)))
        .collect();
    title(table, |title| format!("<h3>{}</h3>\n", escape_html(title)))
        + &format!("<div class=\"wide\"><table>\n{rows}</table></div>\n{notes}")
}

fn csv(tables: &[Table]) -> String {
    let quoted = |text: &str| {
        if text.contains([',', ';', '"']) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text.to_owned()
        }
    };
    let mut out = "table,row,column,value\n".to_owned();
    for table in tables {
        let (rows, title) = (cells(table, escape_csv), escape_csv(&table.title));
        for row in &rows[1..] {
            for (column, value) in
                rows[0].iter().zip(row).skip(1).filter(|(_, value)| !value.is_empty())
            {
                out +=
                    &([&title, &row[0], column, value].map(|cell| quoted(cell)).join(",") + "\n");
            }
        }
    }
    out
}
