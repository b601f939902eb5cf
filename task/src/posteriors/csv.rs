//! The CSV form of a posterior table.

use std::path::Path;

use csv::{QuoteStyle, WriterBuilder};

use super::check_sum;
use crate::input::Lines;
use crate::table::{SAME_FILE, Table};
use crate::table_header::{TITLE_LINES, is_header};
use crate::{Class, Gaps, Pair, Posteriors, Problem, Result, limits};

/// More than any program spends on one number.
const CELL_BYTES: usize = 100;

impl Posteriors {
    /// Formats the table with the header `line,gap,<class>,…`, to the precision of an `f32`.
    pub fn to_csv(&self, pair: &Pair) -> Vec<u8> {
        const IN_MEMORY: &str = "rows of equal length are written to memory";
        let names = || pair.classes().map(|class| pair.class_name(class));
        // A spreadsheet that splits at semicolons must not find a formula inside a name.
        let has_semicolon = names().any(|name| name.contains(';'));
        let style = if has_semicolon { QuoteStyle::NonNumeric } else { QuoteStyle::Necessary };
        let mut writer = WriterBuilder::new().quote_style(style).from_writer(Vec::new());
        writer.write_record(["line", "gap"].into_iter().chain(names())).expect(IN_MEMORY);
        for (id, row) in self.ids.iter().zip(self.rows()) {
            let values: Vec<f32> = row.iter().map(|&value| value as f32).collect();
            writer.serialize((id.line, id.gap, values)).expect(IN_MEMORY);
        }
        writer.into_inner().expect(IN_MEMORY)
    }

    /// Reads a table that must have one row for each of `gaps`.
    ///
    /// Rows and columns may come in any order, other columns are passed over, and rounded rows are
    /// scaled to sum to one. Where commas do not separate the cells, decimal commas are read too.
    pub fn read(path: &Path, pair: &Pair, gaps: &Gaps) -> Result<Self> {
        Self::parse(Lines::open(path)?, pair, gaps)
    }

    /// Whether a file has the header of a table, which no prediction file has.
    pub fn is_table(lines: &mut Lines) -> bool {
        (0..TITLE_LINES).any(|above| lines.peek(above).is_some_and(is_header))
    }

    /// Like [`Posteriors::read`], for a file that is open.
    pub fn parse(mut lines: Lines, pair: &Pair, gaps: &Gaps) -> Result<Self> {
        let cells = gaps.ids().len() * (pair.class_count() + 2);
        let text = lines.rest(16 * limits::LINE_BYTES + CELL_BYTES * cells)?;
        let mut rows = vec![None; gaps.ids().len()];
        if !text.trim().is_empty() {
            read_rows(&Table::parse(&text, lines.path(), gaps)?, pair, &mut rows)?;
        }
        let mut table = Self::new(pair.class_count());
        for (&id, row) in gaps.ids().iter().zip(rows) {
            let cause = || format!("no row for {id} of {}", gaps.path().display());
            table.push(
                id,
                &row.ok_or_else(|| Problem::new(cause(), SAME_FILE).in_file(lines.path()))?,
            );
        }
        Ok(table)
    }
}

fn read_rows(table: &Table<'_>, pair: &Pair, rows: &mut [Option<Vec<f64>>]) -> Result<()> {
    const FIX: &str = "find out why the system gave no number there, or write 0 if that is meant";
    let (columns, others) =
        class_columns(table, pair).map_err(|problem| table.header_error(problem))?;
    table.for_each_gap(|gap, row| {
        let probability = |&column: &usize| match row.number(column, FIX)? {
            value if value >= 0.0 => Ok(value),
            _ => Err(Problem::new(
                format!(
                    "`{}` under `{}` is not a probability",
                    row.text(column),
                    table.header[column]
                ),
                "give numbers from 0 to 1, not logarithms",
            )),
        };
        let values = columns.iter().map(probability).collect::<std::result::Result<Vec<_>, _>>()?;
        check_sum(&values, "the row").map_err(|mut problem| {
            if !others.is_empty() {
                problem.cause +=
                    &format!(" without `{}`, which the pair has no class for", others.join("`, `"));
            }
            problem
        })?;
        rows[gap] = Some(values);
        Ok(())
    })
}

/// The column of each class, and the titles that name no class.
fn class_columns<'a>(
    table: &'a Table<'_>,
    pair: &Pair,
) -> std::result::Result<(Vec<usize>, Vec<&'a str>), Problem> {
    let (mut columns, mut others) = (vec![None; pair.class_count()], Vec::new());
    for (column, name) in table.header.iter().enumerate() {
        match pair.class(name) {
            _ if table.id_columns.contains(&column) || table.is_index(column) => {}
            None => others.push(name.as_str()),
            Some(class) if columns[class.0].is_some() => {
                let cause = format!("two columns for the class `{}`", pair.class_name(class));
                return Err(Problem::new(cause, "add them up"));
            }
            Some(class) => columns[class.0] = Some(column),
        }
    }
    let Some(absent) = columns.iter().position(Option::is_none) else {
        return Ok((columns.into_iter().flatten().collect(), others));
    };
    let cause = format!("the header has no column `{}`", pair.class_name(Class(absent)));
    Err(match others.last().and_then(|name| pair.require_class(name).err()) {
        Some(other) => Problem::new(format!("{cause}, and {}", other.cause), other.fix),
        None => Problem::new(cause, "start the table with the header line,gap,<class>,…"),
    })
}
