//! Posterior tables: one row per gap, one probability per class.

mod array;
mod columns;
mod csv;
pub(crate) mod records;

use crate::{Class, GapId};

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
