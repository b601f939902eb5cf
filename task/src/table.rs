//! CSV files with the columns `line` and `gap`, as spreadsheets, pandas, NumPy and R write them.

mod records;

use std::path::Path;

use csv::StringRecord;

use crate::input::Lines;
use crate::table_header::{self, is_header};
use crate::{Error, GapId, Gaps, Problem};
use records::Record;

/// How pandas, R and spreadsheets write a missing value.
const MISSING: [&str; 6] = ["", "NA", "NaN", "nan", "<NA>", "#N/A"];
/// These and `MISSING` stand for a missing number in any letter case. As text they are labels.
const MISSING_NUMBER: [&str; 5] = ["-nan", "n/a", "#div/0!", "none", "null"];

pub(crate) const SAME_FILE: &str =
    "give the table that was made for that file, with lines and gaps counted from 1";

/// A header and its rows, without titles, comments, empty rows and repeats of the header.
pub(crate) struct Table<'a> {
    path: &'a Path,
    gaps: &'a Gaps,
    pub header: Vec<String>,
    header_line: usize,
    /// The columns of the line and the gap.
    pub id_columns: [usize; 2],
    /// The cells before those that the header names: 1 for R's row names.
    offset: usize,
    records: Vec<Record>,
}

/// One row of a [`Table`].
pub(crate) struct Row<'a> {
    table: &'a Table<'a>,
    cells: &'a StringRecord,
}

impl<'a> Table<'a> {
    /// Reads the file `path`, which is about `gaps`.
    pub fn read(path: &'a Path, gaps: &'a Gaps) -> crate::Result<Self> {
        Self::parse(&Lines::open(path)?.rest(crate::limits::TABLE_BYTES)?, path, gaps)
    }

    /// Like [`Table::read`], for the file's text.
    pub fn parse(text: &str, path: &'a Path, gaps: &'a Gaps) -> crate::Result<Self> {
        let no_header = || {
            let fix = "start the table with a header such as line,gap,…";
            Problem::new("no header has the columns `line` and `gap`", fix).in_file(path)
        };
        let (above, text, delimiter) = table_header::find(text).ok_or_else(no_header)?;
        let first = records::split(text, above + 1, delimiter, false).next();
        let first = first.ok_or_else(no_header)?;
        let header: Vec<_> = first.cells.iter().map(|name| name.trim().to_owned()).collect();
        let [line, gap] = ["line", "gap"].map(|name| find(&header, name));
        let id_columns = line.zip(gap).ok_or_else(no_header)?.into();
        let (header_line, records) = (first.line, Vec::new());
        let mut table = Self { path, gaps, header, header_line, id_columns, offset: 0, records };

        table.check_quotes(text, &first, delimiter)?;
        let (head, body) = text.split_at(first.bytes.end);
        table.read_rows(body, header_line + head.matches('\n').count(), delimiter)?;
        Ok(table)
    }

    fn read_rows(&mut self, body: &str, line: usize, delimiter: u8) -> crate::Result<()> {
        // NumPy does not give the header the rows' delimiter.
        let first_row = body.lines().find(|line| !line.starts_with('#') && !line.trim().is_empty());
        let is_used = |by: &u8| first_row.is_some_and(|row| row.as_bytes().contains(by));
        let delimiter =
            [delimiter, b';', b'\t', b',', b' '].into_iter().find(is_used).unwrap_or(delimiter);

        // A text or a spreadsheet's error in the first column may start with `#`. Such a row is no
        // comment if it can be the only one for a gap.
        let starts_with_text = !self.id_columns.contains(&0) && !self.is_index(0);
        let skips_comments = !starts_with_text && !body.lines().any(starts_with_error);
        let (marked, mut records): (Vec<_>, Vec<_>) =
            records::split(body, line, delimiter, skips_comments)
                .filter(|record| !record.cells.iter().map(str::trim).eq(&self.header))
                .partition(|record| body[record.bytes.clone()].starts_with('#'));
        self.offset = usize::from(self.has_row_names(&records));
        for record in records.iter().chain(&marked) {
            self.check_quotes(body, record, delimiter)?;
        }
        if !marked.is_empty() {
            let gap = |record: &Record| self.gap_of(&record.cells, self.offset);
            let mut has_row = vec![false; self.gaps.ids().len()];
            records.iter().filter_map(gap).for_each(|gap| has_row[gap] = true);
            let lacks_rows = has_row.contains(&false);
            records.extend(marked.into_iter().filter(|row| match gap(row) {
                Some(gap) => !has_row[gap],
                None => lacks_rows && starts_with_error(&row.cells[0]),
            }));
            records.sort_by_key(|record| record.line);
        }
        self.records = records;
        Ok(())
    }

    /// Refuses a record in which a quote is never closed, or only by a quote in a later row. A
    /// cell may have line breaks, so that shows in that two of its lines could each stand alone.
    fn check_quotes(&self, text: &str, record: &Record, delimiter: u8) -> crate::Result<()> {
        let text = &text[record.bytes.clone()];
        let stands_alone = |line: &&str| {
            let cells = line.split(char::from(delimiter)).map(|cell| cell.trim_matches('"'));
            let cells = cells.filter(|cell| delimiter != b' ' || !cell.is_empty()).collect();
            is_header(line) || self.gap_of(&cells, self.offset).is_some()
        };
        let has_rows =
            text.trim_end().contains('\n') && text.lines().filter(stands_alone).count() > 1;
        if has_rows || record.is_unclosed {
            let fix = "close it, or write the cell between quotes with its own quotes doubled";
            return Err(Problem::new("a cell opens a quote that its row does not close", fix)
                .at_line(self.path, record.line));
        }
        Ok(())
    }

    /// R gives the column of row names no title, so every row is one cell longer than the header.
    fn has_row_names(&self, records: &[Record]) -> bool {
        let rows = || records.iter().map(|record| &record.cells);
        let fits = |offset| rows().all(|cells| self.gap_of(cells, offset).is_some());
        rows().all(|cells| cells.len() > self.header.len())
            && rows().any(|cells| width(cells) > self.header.len())
            && (fits(1) || !fits(0))
    }

    /// The index of the gap that some cells name, if they name one.
    fn gap_of(&self, cells: &StringRecord, offset: usize) -> Option<usize> {
        let [line, gap] =
            self.id_columns.map(|column| position(cells.get(offset + column)?.trim()));
        self.gaps.ids().binary_search(&GapId { line: line?, gap: gap? }).ok()
    }

    /// The column called `name`, in any case and perhaps with spaces or hyphens for underscores.
    pub fn column(&self, name: &str) -> Option<usize> {
        find(&self.header, name)
    }

    /// Whether a column has no name, or the one that pandas gives to a saved index.
    pub fn is_index(&self, column: usize) -> bool {
        self.header[column].is_empty() || self.header[column].starts_with("Unnamed: ")
    }

    pub fn header_error(&self, problem: Problem) -> Error {
        problem.at_line(self.path, self.header_line)
    }

    /// Visits each row, and adds its line to any problem.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut(Row<'_>) -> Result<(), Problem>,
    ) -> crate::Result<()> {
        self.records.iter().try_for_each(|Record { line, cells, .. }| {
            visit(Row { table: self, cells }).map_err(|problem| problem.at_line(self.path, *line))
        })
    }

    /// Visits each row with the index of its gap, for a table that has at most one row for a gap.
    pub fn for_each_gap(
        &self,
        mut visit: impl FnMut(usize, Row<'_>) -> Result<(), Problem>,
    ) -> crate::Result<()> {
        let mut has_row = vec![false; self.gaps.ids().len()];
        self.for_each_row(|row| {
            row.check_width()?;
            let gap = row.gap()?;
            if std::mem::replace(&mut has_row[gap], true) {
                return Err(second_row(self.gaps.ids()[gap]));
            }
            visit(gap, row)
        })
    }
}

impl Row<'_> {
    /// A cell as it is written; empty if the row ends before it.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(self.table.offset + column).unwrap_or_default().trim()
    }

    /// A cell, unless its value is missing.
    pub fn label(&self, column: usize) -> Option<&str> {
        Some(self.text(column)).filter(|text| !MISSING.contains(text))
    }

    /// A number from 0 that is whole, though pandas may write it as `3.0`; `None` if it is missing.
    pub fn position(&self, column: usize) -> Result<Option<usize>, Problem> {
        let text = self.text(column);
        match position(text) {
            None if !is_missing_number(text) => {
                Err(Problem::new(format!("`{text}` is not a position"), "give a whole number"))
            }
            found => Ok(found),
        }
    }

    /// A finite number. `fix` is for a cell that has none.
    pub fn number(&self, column: usize, fix: &str) -> Result<f64, Problem> {
        number(self.text(column))
            .filter(|value| value.is_finite())
            .ok_or_else(|| self.no_number(column, fix))
    }

    fn no_number(&self, column: usize, fix: &str) -> Problem {
        let (text, title) = (self.text(column), &self.table.header[column]);
        let cause = match text {
            _ if self.table.offset + column >= self.cells.len() => {
                return self.wrong_width("is the row cut short? Give it all its cells");
            }
            "" => format!("the cell under `{title}` is empty"),
            _ if is_missing_number(text) => {
                format!("`{text}` under `{title}` marks a missing value")
            }
            _ => format!("`{text}` under `{title}` is not a number"),
        };
        Problem::new(cause, fix)
    }

    /// The index of the gap that the row is about.
    pub fn gap(&self) -> Result<usize, Problem> {
        let Table { gaps, id_columns, .. } = self.table;
        let [line, gap] = id_columns.map(|column| {
            self.position(column)?
                .ok_or_else(|| self.no_number(column, "count line and gap from 1"))
        });
        let id = GapId { line: line?, gap: gap? };
        let absent = |_| Problem::new(format!("{} has no {id}", gaps.path().display()), SAME_FILE);
        gaps.ids().binary_search(&id).map_err(absent)
    }

    /// Refuses cells that the header has no name for.
    pub fn check_width(&self) -> Result<(), Problem> {
        if width(self.cells) <= self.table.offset + self.table.header.len() {
            return Ok(());
        }
        Err(self.wrong_width(
            "name every column, write decimals with points, and quote text that has the delimiter",
        ))
    }

    fn wrong_width(&self, fix: &str) -> Problem {
        let (cells, names) = (self.cells.len(), self.table.header.len());
        Problem::new(format!("{cells} cells under a header of {names}"), fix)
    }
}

pub(crate) fn second_row(id: GapId) -> Problem {
    Problem::new(format!("a second row for {id}"), "keep one row for each gap")
}

fn find(header: &[String], name: &str) -> Option<usize> {
    header.iter().position(|title| title.replace([' ', '-'], "_").eq_ignore_ascii_case(name))
}

/// The number of cells, less the empty ones at the end.
fn width(cells: &StringRecord) -> usize {
    cells.len() - cells.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

fn starts_with_error(line: &str) -> bool {
    ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"]
        .iter()
        .any(|error| line.starts_with(error))
}

fn is_missing_number(text: &str) -> bool {
    MISSING.iter().chain(&MISSING_NUMBER).any(|missing| text.eq_ignore_ascii_case(missing))
}

/// A number with a decimal point or a decimal comma.
fn number(text: &str) -> Option<f64> {
    text.parse().or_else(|_| text.replace(',', ".").parse()).ok()
}

fn position(text: &str) -> Option<usize> {
    number(text).filter(|value| *value >= 0.0 && value.fract() == 0.0).map(|value| value as usize)
}
