//! A network's weights and their gradients.
//!
//! Weights live in host memory, whatever the device. That is what lets a step touch only the rows
//! of an embedding table that its batch uses, and what makes a model the same on every device.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use crate::vector::{self, View};

/// Names one matrix of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Id(pub usize);

/// A matrix's name and size, and the bound of its uniform initial values.
#[derive(Clone)]
pub(crate) struct Shape {
    pub name: String,
    pub rows: usize,
    pub columns: usize,
    bound: f32,
}

/// The shapes of all of a network's matrices.
#[derive(Clone, Default)]
pub(crate) struct Shapes(pub Vec<Shape>);

impl Shapes {
    pub fn add(&mut self, name: String, rows: usize, columns: usize, bound: f32) -> Id {
        self.0.push(Shape { name, rows, columns, bound });
        Id(self.0.len() - 1)
    }

    /// A table with one row for each symbol.
    pub fn table(&mut self, name: &str, symbols: usize, width: usize, bound: f32) -> Id {
        self.add(name.to_owned(), symbols, width, bound)
    }

    pub fn initialise(&self, rng: &mut ChaCha8Rng) -> Parameters {
        let matrix = |shape: &Shape| {
            let values =
                (0..shape.rows * shape.columns).map(|_| shape.bound * rng.random_range(-1.0..1.0));
            Matrix { columns: shape.columns, values: values.collect() }
        };
        Parameters(self.0.iter().map(matrix).collect())
    }
}

/// A row-major matrix.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Matrix {
    pub columns: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { columns, values: vec![0.0; rows * columns] }
    }

    /// The given rows of another matrix.
    pub fn gather(from: &Self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        let mut values = Vec::with_capacity(rows.len() * from.columns);
        rows.for_each(|row| values.extend_from_slice(from.row(row)));
        Self { columns: from.columns, values }
    }

    pub fn view(&self) -> View<'_> {
        View::new(&self.values, self.columns)
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..][..self.columns]
    }
}

/// One value for every weight of a network.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameters(pub Vec<Matrix>);

impl Parameters {
    /// The zeros are really written. Left to the system, a large table's pages would be mapped
    /// one by one, during the steps that first use them.
    pub fn zeros_like(&self) -> Self {
        let mut zeros = self.clone();
        zeros.0.iter_mut().for_each(|matrix| matrix.values.fill(0.0));
        zeros
    }
}

impl std::ops::Index<Id> for Parameters {
    type Output = Matrix;

    fn index(&self, id: Id) -> &Matrix {
        &self.0[id.0]
    }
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
pub(crate) struct Gradient {
    pub used: UsedRows,
    pub values: Vec<f32>,
}

impl Gradient {
    pub fn add_whole(&mut self, values: Vec<f32>) {
        if self.values.is_empty() {
            self.values = values;
        } else {
            vector::add_scaled(&mut self.values, &values, 1.0);
        }
    }

    #[inline(always)]
    pub fn add_row(&mut self, row: u32, values: &[f32], scale: f32) {
        let start = self.used.slot(row) * values.len();
        if start == self.values.len() {
            self.values.resize(start + values.len(), 0.0);
        }
        vector::add_scaled(&mut self.values[start..], values, scale);
    }

    /// Each run of values, with where it starts in a matrix of so many columns.
    pub fn runs(&self, columns: usize) -> impl Iterator<Item = (usize, &[f32])> {
        let rows = &self.used.rows;
        let length = if rows.is_empty() { self.values.len().max(1) } else { columns };
        let start = move |run: usize| rows.get(run).map_or(0, |&row| row as usize * columns);
        self.values.chunks_exact(length).enumerate().map(move |(run, values)| (start(run), values))
    }
}
