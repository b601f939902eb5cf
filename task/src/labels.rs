//! The user's own labels for gaps, and their antecedents.

use std::path::Path;

use crate::table::{Row, Table};
use crate::{Gaps, Problem};

/// The columns that give an antecedent.
const ANTECEDENT: [&str; 4] =
    ["antecedent_line", "antecedent_start", "antecedent_end", "antecedent_head"];

/// What a pronoun refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Antecedent {
    /// Counted from 1.
    pub line: usize,
    /// Its first and its last source word, counted from 0.
    pub words: Option<[usize; 2]>,
}

/// Labels for the gaps of one task file, from tables with the columns `line`, `gap` and any others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    /// Each column's name, and its label for each gap.
    pub columns: Vec<(String, Vec<Option<String>>)>,
    /// For each gap; empty if no table has antecedents.
    pub antecedents: Vec<Option<Antecedent>>,
}

impl Labels {
    /// Adds the columns of a table, which may leave out some of the `gaps`.
    pub fn read(&mut self, path: &Path, gaps: &Gaps) -> crate::Result<()> {
        let table = Table::read(path, gaps)?;
        let antecedent = ANTECEDENT.map(|name| table.column(name));
        let is_label = |&column: &usize| {
            !(table.id_columns.contains(&column)
                || antecedent.contains(&Some(column))
                || table.is_index(column))
        };
        let labels: Vec<_> = (0..table.header.len()).filter(is_label).collect();
        let first = self.columns.len();
        for name in labels.iter().map(|&column| &table.header[column]) {
            if self.columns.iter().any(|(earlier, _)| earlier == name) {
                let cause = format!("a second column is called `{name}`");
                return Err(table.header_error(Problem::new(cause, "rename one")));
            }
            self.columns.push((name.clone(), vec![None; gaps.ids().len()]));
        }
        if antecedent[0].is_some() {
            self.antecedents = vec![None; gaps.ids().len()];
        } else if labels.is_empty() {
            let fix = "add a column, as in line,gap,type";
            return Err(table.header_error(Problem::new("the header names no label", fix)));
        }
        table.for_each_gap(|gap, row| {
            for ((_, values), &column) in self.columns[first..].iter_mut().zip(&labels) {
                values[gap] = row.label(column).map(str::to_owned);
            }
            if antecedent[0].is_some() {
                self.antecedents[gap] = Antecedent::read(&row, antecedent, gaps)?;
            }
            Ok(())
        })
    }
}

impl Antecedent {
    fn read(
        row: &Row<'_>,
        columns: [Option<usize>; 4],
        gaps: &Gaps,
    ) -> Result<Option<Self>, Problem> {
        let [line, start, end, head] = columns.map(|at| at.map_or(Ok(None), |at| row.position(at)));
        let (Some(line), start, end, head) = (line?, start?, end?, head?) else { return Ok(None) };
        if !(1..=gaps.lines()).contains(&line) {
            let cause = format!("{} has no line {line}", gaps.path().display());
            return Err(Problem::new(cause, "count the antecedent's line from 1"));
        }
        let words = start.or(head).map(|start| [start, end.or(head).unwrap_or(start)]);
        Ok(Some(Self { line, words }))
    }
}
