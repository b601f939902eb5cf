//! The gaps that a mix is fitted on.

use pronomix_task::{Class, GapId, Pair, Posteriors, Tally};

use crate::{Error, Result};

/// Each table's rows, one after another.
pub(super) fn flatten(pair: &Pair, tables: &[Posteriors]) -> Result<Vec<Vec<f64>>> {
    if tables.is_empty()
        || tables.iter().any(|table| {
            table.ids() != tables[0].ids() || table.class_count() != pair.class_count()
        })
    {
        return Err(Error::Request(
            "the tables differ in their gaps or classes; make them from the same file".into(),
        ));
    }
    Ok(tables.iter().map(|table| table.rows().flatten().copied().collect()).collect())
}

/// The table of rows that lie one after another.
pub(super) fn to_table(pair: &Pair, ids: &[GapId], rows: &[f64]) -> Posteriors {
    let mut table = Posteriors::new(pair.class_count());
    ids.iter()
        .zip(rows.chunks_exact(pair.class_count()))
        .for_each(|(&id, row)| table.push(id, row));
    table
}

pub(super) struct Sample {
    pub classes: usize,
    pub tables: Vec<Vec<f64>>,
    pub gold: Vec<Class>,
}

impl Sample {
    pub fn new(pair: &Pair, gold: &[Class], tables: &[Posteriors]) -> Result<Self> {
        let (classes, tables) = (pair.class_count(), flatten(pair, tables)?);
        if gold.is_empty() || tables[0].len() != gold.len() * classes {
            return Err(Error::Request(
                "the tables do not have one row for each gold class; make them from the gold file"
                    .into(),
            ));
        }
        Ok(Self { classes, tables, gold: gold.to_vec() })
    }

    /// The gaps for which `keep` holds.
    pub fn subset(&self, keep: impl Fn(usize) -> bool) -> Self {
        let gaps: Vec<_> = (0..self.gold.len()).filter(|&gap| keep(gap)).collect();
        let rows =
            |system: usize| gaps.iter().flat_map(|&gap| self.row(system, gap)).copied().collect();
        Self {
            classes: self.classes,
            tables: (0..self.tables.len()).map(rows).collect(),
            gold: gaps.iter().map(|&gap| self.gold[gap]).collect(),
        }
    }

    #[inline]
    pub fn row(&self, system: usize, gap: usize) -> &[f64] {
        &self.tables[system][gap * self.classes..][..self.classes]
    }

    /// The gaps of each gold class.
    pub fn counts(&self) -> Vec<usize> {
        Tally::support_of(self.classes, &self.gold)
    }
}
