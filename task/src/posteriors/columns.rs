//! Finding a row's gap and probabilities among its cells.

use csv::StringRecord;

use crate::{GapId, Pair, Problem};

/// How far a row's sum may lie from one, for each class: what rounding to two decimals can do.
pub(super) const ROUNDING_PER_CLASS: f64 = 0.005;
/// What pandas, NumPy, R and spreadsheets write for a missing value.
const MISSING: [&str; 9] = ["nan", "-nan", "na", "<na>", "n/a", "#n/a", "#div/0!", "none", "null"];

/// Where each field lies in a row.
pub(super) struct Columns<'a> {
    /// The cells before those that the header names: 1 for R's row names.
    offset: usize,
    header: &'a StringRecord,
    line: usize,
    gap: usize,
    classes: Vec<usize>,
    /// The titles that name no class.
    surplus: Vec<&'a str>,
}

/// The cells of a record, less the empty ones at its end.
fn width(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| cell.is_empty()).count()
}

impl<'a> Columns<'a> {
    pub fn new<'r>(
        header: &'a StringRecord,
        mut rows: impl Iterator<Item = &'r StringRecord>,
        pair: &Pair,
    ) -> Result<Self, Problem> {
        let absent = |name: &str| format!("the header has no column `{name}`");
        let fix = "start the table with the header line,gap,<class>,…";
        let find = |name: &str| {
            let column = header.iter().position(|cell| cell.eq_ignore_ascii_case(name));
            column.ok_or_else(|| Problem::new(absent(name), fix))
        };
        let (line, gap) = (find("line")?, find("gap")?);
        let (mut classes, mut surplus) = (vec![None; pair.class_count()], Vec::new());
        for (column, name) in header.iter().enumerate() {
            match pair.class(name) {
                _ if column == line || column == gap || name.is_empty() => {}
                None => surplus.push(name),
                Some(class) if classes[class.0].is_some() => {
                    let cause = format!("two columns for the class `{}`", pair.class_name(class));
                    return Err(Problem::new(cause, "add them up"));
                }
                Some(class) => classes[class.0] = Some(column),
            }
        }
        let require = |class: crate::Class| {
            classes[class.0].ok_or_else(|| {
                let absent = absent(pair.class_name(class));
                match surplus.last().and_then(|name| pair.require_class(name).err()) {
                    Some(other) => {
                        Problem::new(format!("{absent}, and {}", other.cause), other.fix)
                    }
                    None => Problem::new(absent, fix),
                }
            })
        };
        let classes = pair.classes().map(require).collect::<Result<_, _>>()?;
        let offset = usize::from(rows.all(|row| width(row) == header.len() + 1));
        Ok(Self { offset, header, line, gap, classes, surplus })
    }

    pub fn row(&self, record: &StringRecord) -> Result<(GapId, Vec<f64>), Problem> {
        let counted =
            |cells: usize| format!("{cells} cells under a header of {}", self.header.len());
        if width(record) > self.offset + self.header.len() {
            let fix = "write decimals with points, and put text with the delimiter in it in quotes";
            return Err(Problem::new(counted(record.len()), fix));
        }
        let number = |column: usize| {
            let title = &self.header[column];
            let cell = record.get(self.offset + column).ok_or_else(|| {
                Problem::new(counted(record.len()), "is the row cut short? Give it all its cells")
            })?;
            let cause = match cell {
                "" => format!("the cell under `{title}` is empty"),
                _ if MISSING.iter().any(|missing| cell.eq_ignore_ascii_case(missing)) => {
                    format!("`{cell}` under `{title}` marks a missing value")
                }
                _ => return Ok((cell, cell.replace(',', ".").parse::<f64>().ok())),
            };
            Err(Problem::new(
                cause,
                "find out why the system gave no number there, or write 0 if that is meant",
            ))
        };
        let position = |column: usize| match number(column)? {
            (_, Some(value)) if value.fract() == 0.0 && value >= 0.0 => Ok(value as usize),
            (cell, _) => Err(Problem::new(
                format!("`{cell}` is not a position"),
                "count line and gap from 1",
            )),
        };
        let probability = |&column: &usize| match number(column)? {
            (_, Some(value)) if value.is_finite() && value >= 0.0 => Ok(value),
            (cell, value) => {
                let is_negative = value.is_some_and(|value| value < 0.0);
                let hint = if is_negative { ", not logarithms" } else { "" };
                let cause =
                    format!("`{cell}` under `{}` is not a probability", &self.header[column]);
                Err(Problem::new(cause, format!("give numbers from 0 to 1{hint}")))
            }
        };
        let id = GapId { line: position(self.line)?, gap: position(self.gap)? };
        let values = self.classes.iter().map(probability).collect::<Result<Vec<_>, _>>()?;
        let total: f64 = values.iter().sum();
        if total == 0.0 || (total - 1.0).abs() > ROUNDING_PER_CLASS * values.len() as f64 {
            let without = match &self.surplus[..] {
                [] => String::new(),
                titles => {
                    format!(" without `{}`, which the pair has no class for", titles.join("`, `"))
                }
            };
            let cause = format!("the row sums to {total:.4}{without}");
            return Err(Problem::new(cause, "give probabilities that sum to 1"));
        }
        Ok((id, values))
    }
}
