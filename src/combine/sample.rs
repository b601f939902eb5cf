//! The gaps that a mix is fitted on.

use pronomix_task::{Class, Gaps, Pair, Posteriors, Tally};

use super::Objective;
use crate::Result;
use crate::error::ensure;
use crate::mix::{Place, flatten};

pub(super) struct Sample {
    pub classes: usize,
    pub tables: Vec<Vec<f64>>,
    pub gold: Vec<Class>,
    pub places: Vec<Place>,
}

impl Sample {
    pub fn new(pair: &Pair, gaps: &Gaps, tables: &[Posteriors]) -> Result<Self> {
        let gold = gaps.gold()?;
        let (classes, tables) = (pair.class_count(), flatten(pair, tables)?);
        ensure!(
            !gold.is_empty() && tables[0].len() == gold.len() * classes,
            "the tables do not have one row for each gold class; make them from the gold file"
        );
        Ok(Self { classes, tables, gold: gold.to_vec(), places: Place::of_gaps(gaps) })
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
            places: gaps.iter().map(|&gap| self.places[gap]).collect(),
        }
    }

    #[inline]
    pub fn row(&self, system: usize, gap: usize) -> &[f64] {
        &self.tables[system][gap * self.classes..][..self.classes]
    }

    /// The system with the highest utility, and that utility.
    pub fn best_system(&self, objective: Objective) -> (usize, f64) {
        let alone = self.tables.iter().map(|table| objective.of_rows(&self.gold, table));
        alone.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).expect("a sample has a table")
    }

    /// The gaps of each gold class.
    pub fn counts(&self) -> Vec<usize> {
        Tally::support_of(self.classes, &self.gold)
    }
}
