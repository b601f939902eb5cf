//! The CSV form of a posterior table.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim, Writer};

use crate::file::saved::is_table_header;
use crate::input::Lines;
use crate::{Fault, GapId, Gaps, Pair, Posteriors, Result, limits};

/// How far a row's sum may lie from one, for each class: what rounding to two decimals can do.
const ROUNDING_PER_CLASS: f64 = 0.005;
/// More than any program spends on one number.
const CELL_BYTES: usize = 100;

impl Posteriors {
    /// Formats the table with the header `line,gap,<class>,…`, to the precision of an `f32`.
    pub fn to_csv(&self, pair: &Pair) -> Vec<u8> {
        const IN_MEMORY: &str = "rows of equal length are written to memory";
        let mut writer = Writer::from_writer(Vec::new());
        let header =
            ["line", "gap"].into_iter().chain(pair.classes().map(|class| pair.class_name(class)));
        writer.write_record(header).expect(IN_MEMORY);
        for (id, row) in self.ids.iter().zip(self.rows()) {
            let values: Vec<f32> = row.iter().map(|&value| value as f32).collect();
            writer.serialize((id.line, id.gap, values)).expect(IN_MEMORY);
        }
        writer.into_inner().expect(IN_MEMORY)
    }

    /// Reads a table that must have one row for each of `gaps`.
    ///
    /// Rows and columns may come in any order, and rounded rows are scaled to sum to one. Where
    /// semicolons or tabs separate the cells, decimal commas are read too.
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
        let above = find_header(&mut lines).unwrap_or(0);
        let header = lines.peek(above).unwrap_or_default();
        let delimiter = header.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let cells = gaps.ids().len() * (pair.class_count() + 2);
        let text = lines.rest(16 * limits::LINE_BYTES + CELL_BYTES * cells)?;
        let path = lines.path();
        let mut reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(Trim::All)
            .from_reader(text.as_bytes());
        let mut columns = None;
        let mut rows: Vec<Option<Vec<f64>>> = vec![None; gaps.ids().len()];
        for record in reader.records() {
            let record = record
                .map_err(|error| Fault::new(error.to_string(), "save it as CSV").in_file(path))?;
            // The reader's position lies before any empty lines that it skipped.
            let skipped = |start: u64| {
                text.as_bytes()[start as usize..].iter().take_while(|&&byte| byte == b'\n').count()
            };
            let line = record
                .position()
                .map_or(1, |position| position.line() as usize + skipped(position.byte()));
            let blame = |fault: Fault| fault.at_line(path, line);
            if line <= above || record.iter().all(str::is_empty) {
                continue;
            }
            let Some(columns) = &columns else {
                columns = Some(Columns::new(&record, pair).map_err(blame)?);
                continue;
            };
            let (id, values) = columns.row(&record, pair).map_err(blame)?;
            let index = gaps.ids().binary_search(&id).map_err(|_| {
                blame(Fault::new(format!("{} has no {id}", gaps.path().display()), SAME_FILE))
            })?;
            if rows[index].replace(values).is_some() {
                return Err(blame(Fault::new(
                    format!("a second row for {id}"),
                    "keep one row for each gap",
                )));
            }
        }
        let mut table = Self::new(pair.class_count());
        for (&id, row) in gaps.ids().iter().zip(rows) {
            let cause = || format!("no row for {id} of {}", gaps.path().display());
            table.push(id, &row.ok_or_else(|| Fault::new(cause(), SAME_FILE).in_file(path))?);
        }
        Ok(table)
    }
}

/// The number of lines above the header, such as a title or a spreadsheet's `sep=;`.
fn find_header(lines: &mut Lines) -> Option<usize> {
    (0..20).find(|&above| lines.peek(above).is_some_and(is_table_header))
}

const SAME_FILE: &str =
    "give the table that was made from that file, with line and gap counted from 1";

/// Where the header puts each field.
struct Columns {
    width: usize,
    line: usize,
    gap: usize,
    classes: Vec<usize>,
}

impl Columns {
    fn new(header: &StringRecord, pair: &Pair) -> std::result::Result<Self, Fault> {
        let mend = "start the table with the header line,gap,<class>,…";
        let find = |name: &str| {
            let column = header.iter().position(|cell| cell.eq_ignore_ascii_case(name));
            column.ok_or_else(|| Fault::new(format!("the header has no column `{name}`"), mend))
        };
        let (line, gap) = (find("line")?, find("gap")?);
        let mut classes = vec![None; pair.class_count()];
        for (column, name) in header.iter().enumerate() {
            if column != line && column != gap && !name.is_empty() {
                let class = pair.require_class(name)?;
                if classes[class.0].replace(column).is_some() {
                    let cause = format!("two columns for the class `{}`", pair.class_name(class));
                    return Err(Fault::new(cause, "add them up"));
                }
            }
        }
        let classes = pair
            .classes()
            .map(|class| classes[class.0].map_or_else(|| find(pair.class_name(class)), Ok));
        Ok(Self {
            width: header.len(),
            line,
            gap,
            classes: classes.collect::<std::result::Result<_, _>>()?,
        })
    }

    fn row(
        &self,
        record: &StringRecord,
        pair: &Pair,
    ) -> std::result::Result<(GapId, Vec<f64>), Fault> {
        if record.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            let cause = format!("{} cells under a header of {}", record.len(), self.width);
            return Err(Fault::new(
                cause,
                "write decimals with points, or separate cells with semicolons",
            ));
        }
        let cell = |column: usize| record.get(column).unwrap_or_default();
        let number = |column: usize| cell(column).replace(',', ".").parse::<f64>().ok();
        let position = |column: usize| {
            let whole = number(column).filter(|value| value.fract() == 0.0 && *value >= 0.0);
            whole.map(|value| value as usize).ok_or_else(|| {
                Fault::new(
                    format!("`{}` is not a position", cell(column)),
                    "count line and gap from 1",
                )
            })
        };
        let id = GapId { line: position(self.line)?, gap: position(self.gap)? };
        let mut values = Vec::new();
        for (class, &column) in pair.classes().zip(&self.classes) {
            values.push(
                number(column).filter(|value| value.is_finite() && *value >= 0.0).ok_or_else(
                    || {
                        let cause = format!(
                            "`{}` under `{}` is not a probability",
                            cell(column),
                            pair.class_name(class)
                        );
                        Fault::new(cause, "give numbers from 0 to 1, not logarithms")
                    },
                )?,
            );
        }
        let total: f64 = values.iter().sum();
        if (total - 1.0).abs() > ROUNDING_PER_CLASS * values.len() as f64 {
            return Err(Fault::new(
                format!("the row sums to {total:.4}"),
                "give probabilities that sum to 1",
            ));
        }
        Ok((id, values))
    }
}
