//! CSV in which a spreadsheet finds no formula.

use super::table::{Cell, Table, one_line};

/// A spreadsheet runs a cell that starts with one of these as a formula.
pub(crate) fn for_spreadsheet(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// Writes some rows of one length.
pub(crate) fn csv_of(rows: impl IntoIterator<Item = Vec<Cell>>) -> String {
    write_csv(rows, for_spreadsheet)
}

/// The same with text changed by `escape`.
pub(crate) fn write_csv(
    rows: impl IntoIterator<Item = Vec<Cell>>,
    escape: fn(&str) -> String,
) -> String {
    const IN_MEMORY: &str = "rows of text are written to memory";
    // Some spreadsheets split at semicolons, and the writer quotes the cells with a comment mark.
    let mut writer = csv::WriterBuilder::new().comment(Some(b';')).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|cell| cell.show(escape))).expect(IN_MEMORY);
    }
    String::from_utf8(writer.into_inner().expect(IN_MEMORY)).expect(IN_MEMORY)
}

/// One table in its own rows and columns.
pub(crate) fn to_csv(table: &Table) -> String {
    let rows = table.rows.iter().map(|row| row.iter().map(|marked| marked.cell.clone()).collect());
    let padded =
        |warning| [vec![Cell::text(warning)], vec![Cell::Empty; table.rows[0].len() - 1]].concat();
    csv_of(rows.chain(table.overlap.iter().map(padded)))
}

/// Several tables, with a row for each figure, and last any overlap and their signatures.
pub(super) fn long_csv(tables: &[Table]) -> String {
    let mut rows = vec![["table", "row", "column", "value"].map(Cell::text)];
    for table in tables {
        for row in &table.rows[1..] {
            let stub: Vec<_> =
                row[..table.stub].iter().map(|one| one.cell.show(one_line)).collect();
            for (column, value) in table.rows[0].iter().zip(row).skip(table.stub) {
                if !value.cell.show(one_line).is_empty() {
                    let [title, name] = [&table.title, &stub.join(": ")].map(Cell::text);
                    rows.push([title, name, column.cell.clone(), value.cell.clone()]);
                }
            }
        }
    }
    for table in tables {
        let row = |warning: &String| ["Warning", &table.title, "overlap", warning].map(Cell::text);
        rows.extend(table.overlap.iter().map(row));
    }
    for table in tables.iter().filter(|_| tables.len() > 1) {
        let row = |signature| ["Signature", &table.title, "signature", signature].map(Cell::text);
        rows.extend(table.signature.as_deref().map(row));
    }
    csv_of(rows.into_iter().map(Vec::from))
}
