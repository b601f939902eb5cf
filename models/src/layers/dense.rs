//! Fully connected layers.

use burn::tensor::Tensor;

use crate::device::{Graph, Id, Shapes};

/// `input · weight + bias`
#[derive(Clone, Copy)]
pub(crate) struct Linear {
    pub weight: Id,
    pub bias: Id,
}

impl Linear {
    pub fn new(shapes: &mut Shapes, name: &str, inputs: usize, outputs: usize) -> Self {
        let weight = projection(shapes, &format!("{name}.weight"), inputs, outputs);
        Self { weight, bias: shapes.add(format!("{name}.bias"), 1, outputs, 0.0) }
    }

    /// An output layer that starts from zeros.
    pub fn zeros(shapes: &mut Shapes, inputs: usize, outputs: usize) -> Self {
        let weight = shapes.add("output.weight", inputs, outputs, 0.0);
        Self { weight, bias: shapes.add("output.bias", 1, outputs, 0.0) }
    }

    pub fn apply(&self, graph: &mut Graph<'_>, input: Tensor<2>) -> Tensor<2> {
        input.matmul(graph.matrix(self.weight)) + graph.matrix(self.bias)
    }
}

/// A matrix with the initial values of Glorot and Bengio (2010).
pub(super) fn projection(shapes: &mut Shapes, name: &str, inputs: usize, outputs: usize) -> Id {
    shapes.add(name, inputs, outputs, (6.0 / (inputs + outputs) as f32).sqrt())
}

/// The greater of two linear layers, unit by unit (Goodfellow et al. 2013).
pub(crate) struct Maxout(pub(super) [Linear; 2]);

impl Maxout {
    pub fn new(shapes: &mut Shapes, name: &str, inputs: usize, outputs: usize) -> Self {
        Self([0, 1].map(|piece| Linear::new(shapes, &format!("{name}.{piece}"), inputs, outputs)))
    }

    pub fn apply(&self, graph: &mut Graph<'_>, input: Tensor<2>) -> Tensor<2> {
        self.0[0].apply(graph, input.clone()).max_pair(self.0[1].apply(graph, input))
    }
}
