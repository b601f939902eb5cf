//! The gradients of one step.

use rustc_hash::FxHashMap;

use crate::simd;

/// The gradients of all of a network's matrices, on its device.
pub(crate) enum Gradients {
    /// One for each matrix.
    Host(Vec<HostGradient>),
    /// For a table, the gradient is that of the sums of its bags.
    #[cfg(feature = "wgpu")]
    Gpu(Vec<(super::Id, super::adapter::Buffer, Option<super::Bags>)>, Box<super::adapter::Buffer>),
}

/// Numbers the different rows that a batch uses, in the order in which they come.
#[derive(Default)]
pub(crate) struct UsedRows {
    pub rows: Vec<u32>,
    slots: FxHashMap<u32, u32>,
}

impl UsedRows {
    #[inline]
    pub fn slot(&mut self, row: u32) -> usize {
        *self.slots.entry(row).or_insert_with(|| {
            self.rows.push(row);
            self.rows.len() as u32 - 1
        }) as usize
    }
}

/// The gradient of one matrix: of all of it, or of the rows that a batch used.
#[derive(Default)]
pub(crate) struct HostGradient {
    pub used: UsedRows,
    pub values: Vec<f32>,
}

impl HostGradient {
    pub fn add_dense(&mut self, values: Vec<f32>) {
        if self.values.is_empty() {
            self.values = values;
        } else {
            simd::add_scaled(&mut self.values, &values, 1.0);
        }
    }

    #[inline(always)]
    pub fn add_row(&mut self, row: u32, values: &[f32], scale: f32) {
        let start = self.used.slot(row) * values.len();
        if start == self.values.len() {
            self.values.resize(start + values.len(), 0.0);
        }
        simd::add_scaled(&mut self.values[start..], values, scale);
    }

    /// Each run of values, with where it starts in a matrix of so many columns.
    pub fn runs(&self, columns: usize) -> impl Iterator<Item = (usize, &[f32])> {
        let rows = &self.used.rows;
        let length = if rows.is_empty() { self.values.len().max(1) } else { columns };
        let start = move |run: usize| rows.get(run).map_or(0, |&row| row as usize * columns);
        self.values.chunks_exact(length).enumerate().map(move |(run, values)| (start(run), values))
    }
}
