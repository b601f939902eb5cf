//! A table, whatever its style.

use pronomix_task::Overlap;
use serde::{Deserialize, Serialize};

/// One cell of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    /// Text, which stays text in every style.
    Text(String),
    /// A number and its decimals.
    Number(f64, usize),
    /// Nothing.
    Empty,
}

impl Cell {
    /// A fraction as a percentage.
    pub fn percent(fraction: f64) -> Self {
        Self::Number(100.0 * fraction, 2)
    }

    /// A whole number.
    pub fn count(count: usize) -> Self {
        Self::Number(count as f64, 0)
    }

    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub(crate) fn star(is_chosen: bool) -> Self {
        if is_chosen { Self::text("*") } else { Self::Empty }
    }

    /// The same, leading in the report to the gaps that pass `filter`.
    pub(crate) fn opening(self, filter: Filter) -> Marked {
        Marked { filter: Some(filter), ..self.into() }
    }

    /// What is written, with text made safe by `escape`.
    pub(crate) fn show(&self, escape: impl Fn(&str) -> String) -> String {
        match self {
            Self::Text(text) => escape(text),
            Self::Number(value, decimals) => fixed(*value, *decimals),
            Self::Empty => String::new(),
        }
    }
}

/// A number with this many decimals, without a sign if it rounds to zero.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    match text.strip_prefix('-') {
        Some(digits) if digits.bytes().all(|byte| b"0.".contains(&byte)) => digits.to_owned(),
        _ => text,
    }
}

/// Text with spaces for the characters that break a line, or that XML forbids.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&c), " ")
}

/// Whatever of a name is safe in that of a file, or in a label.
pub(crate) fn file_part(name: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
    name.chars().take(40).map(safe).collect::<String>().trim_matches('-').to_owned()
}

/// Some settings of the filters of the report's examples, as they stand in its URL.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Filter(pub Vec<(String, String)>);

impl Filter {
    pub fn with(&self, key: &str, value: &str) -> Self {
        Self([&self.0[..], &[(key.to_owned(), value.to_owned())]].concat())
    }

    pub fn gold(&self, class: &str) -> Self {
        self.with("gold", class)
    }

    /// The gaps of a class, and those for which the systems of the other settings choose it.
    pub fn class(&self, class: &str) -> Self {
        self.with("class", class)
    }

    pub fn choice(&self, system: usize, class: &str) -> Self {
        self.with(&format!("choice{}", system + 1), class)
    }

    /// The gaps on which two systems choose differently.
    pub fn differing(&self, [first, second]: [usize; 2]) -> Self {
        self.with(&format!("choice{}", first + 1), &format!("unlike {}", second + 1))
    }

    pub fn right(&self, system: usize, is_right: bool) -> Self {
        self.with(&format!("verdict{}", system + 1), if is_right { "right" } else { "wrong" })
    }
}

/// A cell with what some styles show beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Marked {
    pub cell: Cell,
    /// The gaps behind it.
    pub filter: Option<Filter>,
    /// It is set in bold, or starred in plain text.
    pub is_best: bool,
    /// It gets a dagger.
    pub is_significant: bool,
    /// How dark its ground is, from 0 to 1.
    pub shade: Option<f64>,
}

impl From<Cell> for Marked {
    fn from(cell: Cell) -> Self {
        Self { cell, filter: None, is_best: false, is_significant: false, shade: None }
    }
}

/// Named rows under a header, with notes below them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    /// What `--table` and the report's files call it.
    pub name: String,
    pub(crate) title: String,
    /// The header, and then the rows, all of one length.
    pub(super) rows: Vec<Vec<Marked>>,
    /// The name of the file that its figures are from, and what its label starts with.
    pub(super) file: String,
    pub(super) set: String,
    pub(crate) notes: Vec<String>,
    /// Reasons for doubt, which a paper's caption leaves out.
    pub(super) warnings: Vec<String>,
    /// Why its scores are too high, which every style shows.
    pub(super) overlap: Vec<String>,
    /// Which figures are marked as the best, and what a dagger means.
    pub(crate) best: Option<String>,
    pub(crate) dagger: Option<String>,
    /// What its scores are cited by.
    pub(crate) signature: Option<String>,
    /// The number of columns that name a row.
    pub(crate) stub: usize,
    /// The number of columns in a group that stays together, counted from the last.
    pub(crate) span: usize,
    /// The number of rows at the end that sum up the others.
    pub(crate) totals: usize,
    /// It is found by its whole name, and is otherwise left out.
    pub is_unlisted: bool,
}

impl Table {
    /// A table without rows. The title may be empty.
    pub fn new(title: &str, header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            name: String::new(),
            title: title.to_owned(),
            rows: vec![header.into_iter().map(|name| Cell::text(name).into()).collect()],
            file: String::new(),
            set: String::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
            overlap: Vec::new(),
            best: None,
            dagger: None,
            signature: None,
            stub: 1,
            span: 1,
            totals: 0,
            is_unlisted: false,
        }
    }

    pub(crate) fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The same, for the `file` that is known as `set`.
    pub(crate) fn on(self, set: &str, file: &str) -> Self {
        Self { set: set.to_owned(), file: one_line(file), ..self }
    }

    pub(crate) fn with_overlap<'a>(mut self, all: impl IntoIterator<Item = &'a Overlap>) -> Self {
        for warning in all.into_iter().map(|overlap| format!("Warning: {overlap}.")) {
            if !self.overlap.contains(&warning) {
                self.overlap.push(warning);
            }
        }
        self
    }

    /// Adds a row. Cells that it lacks at its end are empty.
    pub fn push(&mut self, name: &str, cells: impl IntoIterator<Item = Cell>) {
        self.push_marked([Cell::text(name)].into_iter().chain(cells).map(Marked::from));
    }

    /// Adds a row whose first cell is its name.
    pub(crate) fn push_marked(&mut self, cells: impl IntoIterator<Item = Marked>) {
        let mut row: Vec<_> = cells.into_iter().collect();
        row.resize(self.rows[0].len(), Cell::Empty.into());
        self.rows.push(row);
    }

    /// Takes the link from each cell whose filter lets nothing pass.
    pub(crate) fn unlink(&mut self, is_empty: impl Fn(&Filter) -> bool) {
        self.rows
            .iter_mut()
            .flatten()
            .for_each(|cell| drop(cell.filter.take_if(|own| is_empty(own))));
    }

    /// Adds a sentence below the rows.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Whether it has only its header.
    pub fn is_empty(&self) -> bool {
        self.rows.len() == 1
    }

    /// Adds warnings below the notes.
    pub(crate) fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        self.warnings.extend(warnings.into_iter().map(|warning| format!("Warning: {warning}.")));
    }

    /// The notes, after one on the marks that says how the `best` is set.
    pub(super) fn caption(&self, best: &str) -> impl Iterator<Item = String> {
        let dagger = self.dagger.as_ref().map(|what| format!(", and † marks {what}"));
        let marks = self
            .best
            .as_ref()
            .map(|which| format!("{which} is {best}{}.", dagger.unwrap_or_default()));
        marks.into_iter().chain(self.notes.iter().cloned())
    }

    /// The caption, and then the warnings and the signature.
    pub(super) fn footer(&self, best: &str) -> impl Iterator<Item = String> {
        let signature = self.signature.iter().map(|signature| format!("Signature: {signature}"));
        let warnings = self.warnings.iter().chain(&self.overlap).cloned();
        self.caption(best).chain(warnings).chain(signature)
    }

    /// The columns in blocks that fit into `room`, given each one's width. All repeat the stub.
    pub(super) fn blocks(&self, widths: &[usize], room: usize) -> Vec<Vec<usize>> {
        let columns: Vec<_> = (0..widths.len()).collect();
        let (stub, rest) = columns.split_at(self.stub.min(columns.len()));
        let fits = |parts: [&[usize]; 2]| {
            parts.concat().iter().map(|&column| widths[column]).sum::<usize>() <= room
        };
        let mut blocks = vec![stub.to_vec()];
        for span in rest.rchunks(self.span).rev() {
            for together in span.chunks(if fits([stub, span]) { span.len() } else { 1 }) {
                match blocks.last_mut() {
                    Some(last) if last.len() == stub.len() || fits([last, together]) => {
                        last.extend(together)
                    }
                    _ => blocks.push([stub, together].concat()),
                }
            }
        }
        blocks
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn zero_has_no_sign() {
        let found = [(-0.004, 2), (-0.0, 0), (-0.006, 2), (-10.0, 0)];
        assert_eq!(
            found.map(|(x, decimals)| super::fixed(x, decimals)),
            ["0.00", "0", "-0.01", "-10"]
        );
    }
}
