//! The layers that networks are made of.

pub(crate) mod gru;

use burn::tensor::Tensor;
use burn::tensor::activation::{sigmoid, softmax};

use crate::graph::Graph;
use crate::parameters::{Id, Shapes};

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

    pub fn apply(&self, graph: &mut Graph<'_>, input: Tensor<2>) -> Tensor<2> {
        input.matmul(graph.weights(self.weight)) + graph.weights(self.bias)
    }
}

/// A matrix with the initial values of Glorot and Bengio (2010).
fn projection(shapes: &mut Shapes, name: &str, inputs: usize, outputs: usize) -> Id {
    shapes.add(name.to_owned(), inputs, outputs, (6.0 / (inputs + outputs) as f32).sqrt())
}

/// The greater of two linear layers, unit by unit (Goodfellow et al. 2013).
pub(crate) struct Maxout([Linear; 2]);

impl Maxout {
    pub fn new(shapes: &mut Shapes, name: &str, inputs: usize, outputs: usize) -> Self {
        Self([0, 1].map(|piece| Linear::new(shapes, &format!("{name}.{piece}"), inputs, outputs)))
    }

    pub fn apply(&self, graph: &mut Graph<'_>, input: Tensor<2>) -> Tensor<2> {
        self.0[0].apply(graph, input.clone()).max_pair(self.0[1].apply(graph, input))
    }
}

/// A softmax over each row's unmasked places. A row without any is all zeros.
pub(crate) fn masked_softmax(scores: Tensor<2>, mask: Tensor<2>) -> Tensor<2> {
    softmax(scores + (mask.clone() - 1.0) * 1e9, 1) * mask
}

/// For `[batch, places]` weights and `[batch · places, width]` items, each row's weighted sum.
pub(crate) fn weighted_sum(weights: Tensor<2>, items: Tensor<2>) -> Tensor<2> {
    let ([batch, places], [_, width]) = (weights.dims(), items.dims());
    weights
        .reshape([batch, 1, places])
        .matmul(items.reshape([batch, places, width]))
        .reshape([batch, width])
}

/// The additive attention of Bahdanau et al. (2015): `softmax(tanh(state · key + query) · score)`.
pub(crate) struct Attention {
    key: Id,
    query: Linear,
    score: Id,
}

impl Attention {
    pub fn new(shapes: &mut Shapes, state: usize, query: usize, hidden: usize) -> Self {
        Self {
            key: projection(shapes, "attention.key", state, hidden),
            query: Linear::new(shapes, "attention.query", query, hidden),
            score: projection(shapes, "attention.score", hidden, 1),
        }
    }

    /// The `[batch, places]` weights of `[batch · places, width]` states.
    pub fn weights(
        &self,
        graph: &mut Graph<'_>,
        states: Tensor<2>,
        query: Tensor<2>,
        mask: Tensor<2>,
    ) -> Tensor<2> {
        let [batch, places] = mask.dims();
        // tanh(x) = 2σ(2x) − 1, and the softmax ignores the constant. On the CPU, σ is much faster.
        let query = self.query.apply(graph, query) * 2.0;
        let hidden = query.dims()[1];
        let keys = states.matmul(graph.weights(self.key) * 2.0).reshape([batch, places, hidden]);
        let joined =
            sigmoid(keys + query.reshape([batch, 1, hidden])).reshape([batch * places, hidden]);
        masked_softmax(
            joined.matmul(graph.weights(self.score) * 2.0).reshape([batch, places]),
            mask,
        )
    }
}

#[cfg(test)]
pub(crate) mod tests;
