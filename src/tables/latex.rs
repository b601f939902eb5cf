//! A float for a paper.

use super::table::{Marked, Table, one_line};

const BOOKTABS: [&str; 3] = [r"\toprule", r"\midrule", r"\bottomrule"];
/// These give way to booktabs, and let the table compile without it.
const FALLBACK: &str = r"\providecommand\toprule{\hline}\providecommand\midrule{\hline}\providecommand\bottomrule{\hline}";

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
    let text = marked.cell.show(escape);
    let text = if marked.is_best { format!(r"\textbf{{{text}}}") } else { text };
    // The dagger takes no room, so that the digits stay in line.
    text + if marked.is_significant { r"\rlap{$^\dagger$}" } else { "" }
}

pub(super) fn latex(table: &Table) -> String {
    let line = |row: &Vec<Marked>| row.iter().map(show).collect::<Vec<_>>().join(" & ") + r" \\";
    let mut lines: Vec<_> = table.rows.iter().map(line).collect();
    let [top, middle, bottom] = if table.is_booktabs { BOOKTABS } else { [r"\hline"; 3] };
    let fallback = if table.is_booktabs { format!("{FALLBACK}\n") } else { String::new() };
    if table.totals > 0 {
        lines.insert(lines.len() - table.totals, middle.to_owned());
    }
    lines.insert(1, middle.to_owned());
    let figures = table.rows[0].len().saturating_sub(table.stub);
    let columns = "l".repeat(table.stub) + &"r".repeat(figures);
    let title = Some(format!("{}.", table.title)).filter(|_| !table.title.is_empty());
    let caption: Vec<_> =
        title.into_iter().chain(table.caption("in bold")).map(|part| escape(&part)).collect();
    let signature = table.signature.iter().map(|text| format!("% Signature: {}\n", one_line(text)));
    format!(
        "\\begin{{table}}\n\\centering\n{fallback}\\begin{{tabular}}{{{columns}}}\n{top}\n{}\n\
         {bottom}\n\\end{{tabular}}\n\\caption{{{}}}\n{}\\end{{table}}\n",
        lines.join("\n"),
        caption.join(" "),
        signature.collect::<String>()
    )
}
