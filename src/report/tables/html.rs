//! A table as a part of a page.

use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::table::{Filter, Marked, Table, one_line};

/// A table of more characters across is cut into blocks of columns, which fit a printed page.
const WIDTH: usize = 125;

/// With the name of a `set`, cells link to their gaps in it. It is empty on a page that has only one.
pub(crate) fn linked_html(table: &Table, set: Option<&str>) -> String {
    let link = |filter: &Filter| {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(Some(("set", set?)).filter(|(_, name)| !name.is_empty()));
        Some(query.extend_pairs(&filter.0).finish())
    };
    let cell = |marked: &Marked| {
        json!({
            "text": marked.cell.show(one_line), "link": marked.filter.as_ref().and_then(link),
            "best": marked.is_best, "significant": marked.is_significant,
            "shade": marked.shade.map(|shade| format!("{shade:.2}")),
        })
    };
    // A name wraps, and a figure does not.
    let width = |column: usize| {
        let most = if column < table.stub { 30 } else { 7 };
        let of = |row: &Vec<Marked>| row[column].cell.show(one_line).chars().count().min(most);
        2 + table.rows.iter().map(of).max().unwrap_or(0)
    };
    // A name that the next rows share is given once.
    let groups = table.rows[1..].chunk_by(|a, b| table.stub > 1 && a[0].cell == b[0].cell);
    let spans =
        groups.flat_map(|rows| (0..rows.len()).map(|at| if at == 0 { rows.len() } else { 0 }));
    let block = |columns: &Vec<usize>| -> Value {
        let row = |row: &Vec<Marked>| columns.iter().map(|&at| cell(&row[at])).collect::<Value>();
        table.rows.iter().map(row).collect()
    };
    let widths: Vec<_> = (0..table.rows[0].len()).map(width).collect();
    let context = json!({
        "title": one_line(&table.title), "stub": table.stub, "totals": table.totals,
        "spans": spans.collect::<Value>(),
        "blocks": table.blocks(&widths, WIDTH).iter().map(block).collect::<Value>(),
        "notes": table.footer("in bold").map(|note| one_line(&note)).collect::<Value>(),
    });
    Environment::new()
        .render_named_str("table.html", include_str!("table.html"), Serde(&context))
        .expect("the template fits its context")
}
