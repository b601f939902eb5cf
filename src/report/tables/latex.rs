//! A float for a paper.

use super::table::{Cell, Marked, Table, one_line};

/// These give way to booktabs, and let the table compile without it.
const FALLBACK: &str = r"\providecommand\toprule{\hline}\providecommand\midrule{\hline}\providecommand\bottomrule{\hline}";

/// The number of characters that fit across a page, with the room between columns.
const WIDTH: usize = 76;

fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After `\\`, these would be read as its arguments.
        '[' | '*' => format!("{{{c}}}"),
        'λ' => r"$\lambda$".to_owned(),
        '†' => r"$\dagger$".to_owned(),
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '<' => r"\textless{}".to_owned(),
        '>' => r"\textgreater{}".to_owned(),
        '|' => r"\textbar{}".to_owned(),
        _ => c.to_string(),
    };
    one_line(text).chars().map(escape).collect()
}

fn show(marked: &Marked) -> String {
    let text = match (&marked.cell, marked.cell.show(escape)) {
        (Cell::Number(..), figure) => figure.replace('-', "$-$"),
        (_, text) => text,
    };
    let text = if marked.is_best { format!(r"\textbf{{{text}}}") } else { text };
    // The dagger takes no room, so that the digits stay in line.
    text + if marked.is_significant { r"\rlap{$^\dagger$}" } else { "" }
}

fn tabular(table: &Table, columns: &[usize]) -> String {
    let line = |row: &Vec<Marked>| {
        let cells: Vec<_> = columns.iter().map(|&at| show(&row[at])).collect();
        cells.join(" & ") + r" \\"
    };
    let mut lines: Vec<_> = table.rows.iter().map(line).collect();
    if table.totals > 0 {
        lines.insert(lines.len() - table.totals, r"\midrule".to_owned());
    }
    lines.insert(1, r"\midrule".to_owned());
    let sides: String = columns.iter().map(|&at| if at < table.stub { 'l' } else { 'r' }).collect();
    format!(
        "\\begin{{tabular}}{{{sides}}}\n\\toprule\n{}\n\\bottomrule\n\\end{{tabular}}\n",
        lines.join("\n")
    )
}

pub(super) fn latex(table: &Table) -> String {
    let width = |at: usize| {
        let cells = table.rows.iter().map(|row| row[at].cell.show(one_line).chars().count());
        3 + cells.max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..table.rows[0].len()).map(width).collect();
    let blocks: Vec<_> =
        table.blocks(&widths, WIDTH).iter().map(|block| tabular(table, block)).collect();
    let title = Some(format!("{}.", table.title)).filter(|_| !table.title.is_empty());
    let caption: Vec<_> =
        title.into_iter().chain(table.caption("in bold")).map(|part| escape(&part)).collect();
    let signature = table.signature.iter().map(|text| format!("% Signature: {}\n", one_line(text)));
    format!(
        "\\begin{{table}}\n\\centering\n{FALLBACK}\n{}\\caption{{{}}}\n{}\\end{{table}}\n",
        blocks.join("\\par\\medskip\n"),
        caption.join(" "),
        signature.collect::<String>()
    )
}
