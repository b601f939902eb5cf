//! Aligned columns.

use comfy_table::{CellAlignment, ColumnConstraint, Width, presets};
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use super::table::{Cell, Marked, Table, one_line};

const GUTTER: u16 = 2;

/// Some text in lines of at most `width` characters.
pub(crate) fn paragraph(text: &str, width: Option<u16>) -> String {
    match width {
        Some(width) => {
            let options = Options::new(width.into()).word_splitter(WordSplitter::NoHyphenation);
            textwrap::fill(&one_line(text), options) + "\n"
        }
        None => one_line(text) + "\n",
    }
}

/// A table that is wider than `width` is cut into blocks of columns, so that no figure is broken.
pub(super) fn text(table: &Table, width: Option<u16>) -> String {
    let wrap = |text: &str| paragraph(text, width);
    let columns: Vec<_> = (0..table.rows[0].len()).collect();
    let body = match width {
        None => draw(table, &columns, None),
        Some(width) => {
            let widths = widths(table, usize::from(width));
            let padded: Vec<_> = widths.iter().map(|width| width + usize::from(GUTTER)).collect();
            let blocks = table.blocks(&padded, usize::from(width) + usize::from(GUTTER));
            blocks
                .iter()
                .map(|block| draw(table, block, Some(&widths)))
                .collect::<Vec<_>>()
                .join("\n")
        }
    };
    let title = Some(&table.title).filter(|title| !title.is_empty()).map(|title| wrap(title));
    title.into_iter().chain([body]).chain(table.footer("starred").map(|note| wrap(&note))).collect()
}

fn show(marked: &Marked) -> String {
    // A mark comes first, so that the digits stay in line.
    let mark = if marked.is_best {
        "*"
    } else if marked.is_significant {
        "†"
    } else {
        ""
    };
    mark.to_owned() + &marked.cell.show(one_line)
}

/// The width of each column. Names are wrapped where they would crowd out the figures.
fn widths(table: &Table, room: usize) -> Vec<usize> {
    let width = |column: usize| {
        let most = if column < table.stub { room / 2 / table.stub } else { room / 3 };
        let of = |row: &Vec<Marked>| match (&row[column].cell, display_width(&show(&row[column]))) {
            (Cell::Text(_), width) => width.min(most),
            (_, width) => width,
        };
        table.rows.iter().map(of).max().unwrap_or(0).max(1)
    };
    (0..table.rows[0].len()).map(width).collect()
}

fn draw(table: &Table, columns: &[usize], widths: Option<&[usize]>) -> String {
    let mut drawn = comfy_table::Table::new();
    drawn.load_style(presets::NOTHING);
    drawn.add_rows(table.rows.iter().map(|row| columns.iter().map(|&column| show(&row[column]))));
    for (drawn, &column) in drawn.column_iter_mut().zip(columns) {
        let gutter = if column == 0 { 0 } else { GUTTER };
        drawn.set_padding((gutter, 0));
        if column >= table.stub {
            drawn.set_cell_alignment(CellAlignment::Right);
        }
        if let Some(widths) = widths {
            let width = Width::Fixed((widths[column] as u16).saturating_add(gutter));
            drawn.set_constraint(ColumnConstraint::Absolute(width));
        }
    }
    drawn.trim_fmt() + "\n"
}
