//! A network's weights in host memory, as they are initialised, saved and loaded.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::simd::Matrix;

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
    pub fn add(&mut self, name: impl Into<String>, rows: usize, columns: usize, bound: f32) -> Id {
        self.0.push(Shape { name: name.into(), rows, columns, bound });
        Id(self.0.len() - 1)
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
