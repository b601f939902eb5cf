//! Attention over padded sequences.

use burn::tensor::Tensor;
use burn::tensor::activation::softmax;

use super::dense::{Linear, projection};
use super::sigmoid;
use crate::device::{Graph, Id, Shapes};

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
    pub(super) key: Id,
    pub(super) query: Linear,
    pub(super) score: Id,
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
        let keys = states.matmul(graph.matrix(self.key) * 2.0).reshape([batch, places, hidden]);
        let joined = (keys + query.reshape([batch, 1, hidden])).reshape([batch * places, hidden]);
        let joined = sigmoid(graph, joined);
        masked_softmax(joined.matmul(graph.matrix(self.score) * 2.0).reshape([batch, places]), mask)
    }
}
