//! A table, whatever its style.

/// One cell of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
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

    pub(super) fn star(is_chosen: bool) -> Self {
        if is_chosen { Self::Text("*".to_owned()) } else { Self::Empty }
    }
}

/// Named rows under a header, with notes below them.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) title: String,
    /// The header, and then the rows, all of one length.
    pub(super) rows: Vec<Vec<Cell>>,
    pub(super) notes: Vec<String>,
}

impl Table {
    /// A table without rows. The title may be empty.
    pub fn new(title: &str, header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            title: title.to_owned(),
            rows: vec![header.into_iter().map(|name| Cell::Text(name.into())).collect()],
            notes: Vec::new(),
        }
    }

    /// Adds a row. Cells that it lacks at its end are empty.
    pub fn push(&mut self, name: &str, cells: impl IntoIterator<Item = Cell>) {
        let mut row: Vec<_> = [Cell::Text(name.to_owned())].into_iter().chain(cells).collect();
        row.resize(self.rows[0].len(), Cell::Empty);
        self.rows.push(row);
    }

    /// Adds a sentence below the rows.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Whether it has only its header.
    pub fn is_empty(&self) -> bool {
        self.rows.len() == 1
    }
}
