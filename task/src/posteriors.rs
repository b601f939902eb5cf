//! Posterior tables: one row per gap, one probability per class.

mod array;
mod csv;

use crate::{Class, GapId, Pair, Problem};

/// How far a row's sum may lie from one, for each class: what rounding to two decimals can do.
const ROUNDING_PER_CLASS: f64 = 0.005;

/// A system's class probabilities for the gaps of one task file. Every row sums to one.
#[derive(Clone, Debug, PartialEq)]
pub struct Posteriors {
    class_count: usize,
    ids: Vec<GapId>,
    values: Vec<f64>,
}

impl Posteriors {
    /// An empty table.
    pub fn new(class_count: usize) -> Self {
        Self { class_count, ids: Vec::new(), values: Vec::new() }
    }

    /// A table of rows that sum to one already, which stay the same to the last bit. `None` unless
    /// there is one value for each gap and class.
    pub fn from_normalised(class_count: usize, ids: Vec<GapId>, values: Vec<f64>) -> Option<Self> {
        (values.len() == ids.len() * class_count).then_some(Self { class_count, ids, values })
    }

    /// A table that gives each gap's class the probability 1.
    pub fn from_classes(
        pair: &Pair,
        ids: &[GapId],
        classes: impl IntoIterator<Item = Class>,
    ) -> Self {
        let mut table = Self::new(pair.class_count());
        for (&id, own) in ids.iter().zip(classes) {
            table
                .push(id, &pair.classes().map(|class| f64::from(class == own)).collect::<Vec<_>>());
        }
        table
    }

    /// Adds a row of non-negative weights, scaled to sum to one. All zeros become uniform.
    ///
    /// # Panics
    /// If there is not one weight for each class.
    pub fn push(&mut self, id: GapId, weights: &[f64]) {
        assert_eq!(weights.len(), self.class_count, "one weight for each class");
        let total: f64 = weights.iter().sum();
        let uniform = 1.0 / self.class_count as f64;
        self.ids.push(id);
        self.values.extend(
            weights.iter().map(|weight| if total > 0.0 { weight / total } else { uniform }),
        );
    }

    /// The number of columns.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// The gap of each row.
    pub fn ids(&self) -> &[GapId] {
        &self.ids
    }

    /// The rows, with the classes in the pair's order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks_exact(self.class_count)
    }

    /// The most probable class of each row; of tied classes, the first in the pair's order.
    pub fn decide(&self) -> Vec<Class> {
        self.rows().map(Class::most_probable).collect()
    }
}

/// Refuses a row whose sum is further from one than rounding explains. Errors call it `name`.
fn check_sum(row: &[f64], name: impl std::fmt::Display) -> Result<(), Problem> {
    let total: f64 = row.iter().sum();
    if total == 0.0 || (total - 1.0).abs() > ROUNDING_PER_CLASS * row.len() as f64 {
        let cause = format!("{name} sums to {total:.4}");
        return Err(Problem::new(cause, "give probabilities that sum to 1"));
    }
    Ok(())
}
