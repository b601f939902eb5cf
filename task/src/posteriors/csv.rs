//! The CSV form of a posterior table.

use std::path::Path;

use csv::{QuoteStyle, WriterBuilder};

use super::columns::Columns;
use super::records::{self, find_header};
use crate::input::Lines;
use crate::{Gaps, Pair, Posteriors, Problem, Result, limits};

/// More than any program spends on one number.
const CELL_BYTES: usize = 100;

const SAME_FILE: &str =
    "give the table that was made from that file, with line and gap counted from 1";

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
    #[doc(hidden)]
    pub fn is_table(lines: &mut Lines) -> bool {
        find_header(lines).is_some()
    }

    /// Like [`Posteriors::read`], for a file that is open.
    #[doc(hidden)]
    pub fn parse(mut lines: Lines, pair: &Pair, gaps: &Gaps) -> Result<Self> {
        let cells = gaps.ids().len() * (pair.class_count() + 2);
        let records = records::read(&mut lines, 16 * limits::LINE_BYTES + CELL_BYTES * cells)?;
        let path = lines.path();
        let mut rows: Vec<Option<Vec<f64>>> = vec![None; gaps.ids().len()];
        if let Some(((line, header), records)) = records.split_first() {
            let columns = Columns::new(header, records.iter().map(|(_, record)| record), pair)
                .map_err(|problem| problem.at_line(path, *line))?;
            for (line, record) in records {
                let blame = |problem: Problem| problem.at_line(path, *line);
                let (id, values) = columns.row(record).map_err(blame)?;
                let index = gaps.ids().binary_search(&id).map_err(|_| {
                    blame(Problem::new(format!("{} has no {id}", gaps.path().display()), SAME_FILE))
                })?;
                if rows[index].replace(values).is_some() {
                    let cause = format!("a second row for {id}");
                    return Err(blame(Problem::new(cause, "keep one row for each gap")));
                }
            }
        }
        let mut table = Self::new(pair.class_count());
        for (&id, row) in gaps.ids().iter().zip(rows) {
            let cause = || format!("no row for {id} of {}", gaps.path().display());
            table.push(id, &row.ok_or_else(|| Problem::new(cause(), SAME_FILE).in_file(path))?);
        }
        Ok(table)
    }
}
