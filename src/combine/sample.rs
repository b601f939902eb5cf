//! The gaps that a mix is fitted on.

use pronomix_task::{Class, Pair, Posteriors, Tally};

use crate::Result;
use crate::error::ensure;
use crate::mix::flatten;

pub(super) struct Sample {
    pub classes: usize,
    pub tables: Vec<Vec<f64>>,
    pub gold: Vec<Class>,
}

impl Sample {
    pub fn new(pair: &Pair, gold: &[Class], tables: &[Posteriors]) -> Result<Self> {
        let (classes, tables) = (pair.class_count(), flatten(pair, tables)?);
        ensure!(
            !gold.is_empty() && tables[0].len() == gold.len() * classes,
            "the tables do not have one row for each gold class; make them from the gold file"
        );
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
