//! The user's own labels for gaps, and their antecedents.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};
use pronomix_task::input::Lines;
use pronomix_task::{GapId, Gaps, Problem};

use crate::Result;

/// The columns that give an antecedent.
const ANTECEDENT: [&str; 4] =
    ["antecedent_line", "antecedent_start", "antecedent_end", "antecedent_head"];
/// How pandas, R and spreadsheets write a missing value.
const MISSING: [&str; 6] = ["", "NA", "NaN", "nan", "<NA>", "#N/A"];
/// The header may stand under a title of so many lines.
const LINES_ABOVE: usize = 20;
const MOST_BYTES: usize = 1 << 30;

/// What a pronoun refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Antecedent {
    /// Counted from 1.
    pub line: usize,
    /// Its first and its last source word, counted from 0.
    pub words: Option<[usize; 2]>,
}

/// Labels for the gaps of one task file, from tables with the columns `line`, `gap` and any others.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// Each column's name, and its label for each gap.
    pub(super) columns: Vec<(String, Vec<Option<String>>)>,
    /// For each gap; empty if no table has antecedents.
    pub(crate) antecedents: Vec<Option<Antecedent>>,
}

impl Labels {
    /// Adds the columns of a table, which may leave out some of the `gaps`.
    pub fn read(&mut self, path: &Path, gaps: &Gaps) -> Result<()> {
        let rows = read_rows(path)?;
        let (header_line, header) = &rows[0];
        let layout =
            Layout::new(header, self).map_err(|problem| problem.at_line(path, *header_line))?;
        let first = self.columns.len();
        let empty = |&column: &usize| (header[column].to_owned(), vec![None; gaps.ids().len()]);
        self.columns.extend(layout.labels.iter().map(empty));
        if layout.antecedent[0].is_some() {
            self.antecedents = vec![None; gaps.ids().len()];
        }
        let mut is_seen = vec![false; gaps.ids().len()];
        for (line, row) in &rows[1..] {
            let blame = |problem: Problem| problem.at_line(path, *line);
            let gap = layout.gap(row, gaps).map_err(blame)?;
            if std::mem::replace(&mut is_seen[gap], true) {
                let cause = format!("a second row for {}", gaps.ids()[gap]);
                return Err(blame(Problem::new(cause, "keep one row for each gap")).into());
            }
            for ((_, labels), &column) in self.columns[first..].iter_mut().zip(&layout.labels) {
                labels[gap] = cell(row, column).map(str::to_owned);
            }
            if layout.antecedent[0].is_some() {
                self.antecedents[gap] = layout.antecedent(row, gaps).map_err(blame)?;
            }
        }
        Ok(())
    }
}

/// The header and the rows that are not empty, each with its line.
fn read_rows(path: &Path) -> Result<Vec<(usize, StringRecord)>> {
    let text = Lines::open(path)?.rest(MOST_BYTES)?;
    let split = |text: &str, delimiter: u8| {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        // The text is in memory and is UTF-8, so that no row can fail.
        reader.from_reader(text.as_bytes()).into_records().flatten().collect::<Vec<_>>()
    };
    let is_header =
        |row: &StringRecord| ["line", "gap"].iter().all(|name| find(row, name).is_some());
    let mut start = 0;
    for (above, line) in text.split_inclusive('\n').take(LINES_ABOVE).enumerate() {
        let (header, body) = (line.trim_start_matches('#'), &text[start..]);
        if let Some(&delimiter) =
            b",;\t".iter().find(|&&by| split(header, by).iter().any(is_header))
        {
            let body = body.trim_start_matches('#');
            let numbered = |row: StringRecord| {
                let (line, byte) = row.position().map_or((1, 0), |at| (at.line(), at.byte()));
                // A row's position lies before the empty lines that were skipped to reach it.
                let skipped = body[byte as usize..].bytes().take_while(|&byte| byte == b'\n');
                (above + line as usize + skipped.count(), row)
            };
            let rows = split(body, delimiter).into_iter();
            return Ok(rows
                .filter(|row| row.iter().any(|cell| !cell.is_empty()))
                .map(numbered)
                .collect());
        }
        start += line.len();
    }
    let fix = "start the labels with a header such as line,gap,type";
    Err(Problem::new("no header has the columns `line` and `gap`", fix).in_file(path).into())
}

fn find(header: &StringRecord, name: &str) -> Option<usize> {
    header.iter().position(|cell| cell.replace([' ', '-'], "_").eq_ignore_ascii_case(name))
}

fn cell(row: &StringRecord, column: usize) -> Option<&str> {
    row.get(column).filter(|cell| !MISSING.contains(cell))
}

/// Where a header puts each field.
struct Layout {
    width: usize,
    place: [Option<usize>; 2],
    antecedent: [Option<usize>; 4],
    labels: Vec<usize>,
}

impl Layout {
    fn new(header: &StringRecord, earlier: &Labels) -> std::result::Result<Self, Problem> {
        let place = ["line", "gap"].map(|name| find(header, name));
        let antecedent = ANTECEDENT.map(|name| find(header, name));
        // An index column has no name, or the one that pandas gives it.
        let is_label = |column: &usize| {
            !place.iter().chain(&antecedent).any(|taken| *taken == Some(*column))
                && !header[*column].is_empty()
                && !header[*column].starts_with("Unnamed: ")
        };
        let labels: Vec<_> = (0..header.len()).filter(is_label).collect();
        let mut names: Vec<_> = earlier.columns.iter().map(|(name, _)| name.as_str()).collect();
        for name in labels.iter().map(|&column| &header[column]) {
            if names.contains(&name) {
                return Err(Problem::new(
                    format!("a second column is called `{name}`"),
                    "rename one",
                ));
            }
            names.push(name);
        }
        if labels.is_empty() && antecedent[0].is_none() {
            return Err(Problem::new(
                "the header names no label",
                "add a column, as in line,gap,type",
            ));
        }
        Ok(Self { width: header.len(), place, antecedent, labels })
    }

    /// The index of the gap that a row is about.
    fn gap(&self, row: &StringRecord, gaps: &Gaps) -> std::result::Result<usize, Problem> {
        if row.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            let cause = format!("{} cells under a header of {}", row.len(), self.width);
            return Err(Problem::new(
                cause,
                "name every column, and quote labels that hold a separator",
            ));
        }
        let [line, gap] = self.place.map(|column| position(row, column));
        let (Some(line), Some(gap)) = (line?, gap?) else {
            return Err(Problem::new("the row lacks its line or its gap", "fill in both, from 1"));
        };
        let id = GapId { line, gap };
        gaps.ids().binary_search(&id).map_err(|_| {
            let fix =
                "give the labels that were made for that file, with line and gap counted from 1";
            Problem::new(format!("{} has no {id}", gaps.path().display()), fix)
        })
    }

    fn antecedent(
        &self,
        row: &StringRecord,
        gaps: &Gaps,
    ) -> std::result::Result<Option<Antecedent>, Problem> {
        let [line, start, end, head] = self.antecedent.map(|column| position(row, column));
        let (Some(line), start, end, head) = (line?, start?, end?, head?) else { return Ok(None) };
        if !(1..=gaps.lines()).contains(&line) {
            let cause = format!("{} has no line {line}", gaps.path().display());
            return Err(Problem::new(cause, "count the antecedent's line from 1"));
        }
        let words = start.or(head).map(|start| [start, end.or(head).unwrap_or(start)]);
        Ok(Some(Antecedent { line, words }))
    }
}

/// A whole number, which pandas writes as `3.0` in a column with empty cells.
fn position(
    row: &StringRecord,
    column: Option<usize>,
) -> std::result::Result<Option<usize>, Problem> {
    let parse = |text: &str| match text.replace(',', ".").parse::<f64>() {
        Ok(number) if number >= 0.0 && number.fract() == 0.0 => Ok(number as usize),
        _ => Err(Problem::new(format!("`{text}` is not a position"), "give a whole number")),
    };
    column.and_then(|column| cell(row, column)).map(parse).transpose()
}
