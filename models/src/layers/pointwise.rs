//! The sigmoid and the loss. In burn's operations, each would take a GPU ten launches or more.

#[cfg(feature = "wgpu")]
mod gpu;

use burn::tensor::Tensor;
use burn::tensor::activation;

use crate::device::{Graph, Store};

pub(crate) fn sigmoid(graph: &Graph<'_>, input: Tensor<2>) -> Tensor<2> {
    match graph.weights {
        Store::Host(_) => activation::sigmoid(input),
        #[cfg(feature = "wgpu")]
        Store::Gpu(adapter, _) => gpu::sigmoid(adapter, input),
    }
}

/// Values whose sum is `−Σ targets · log softmax(logits)`. Nothing but the backward pass may
/// follow this.
pub(crate) fn cross_entropy(graph: &Graph<'_>, logits: Tensor<2>, targets: Tensor<2>) -> Tensor<2> {
    match graph.weights {
        Store::Host(_) => (activation::log_softmax(logits, 1) * -targets).sum().unsqueeze(),
        #[cfg(feature = "wgpu")]
        Store::Gpu(adapter, _) => gpu::cross_entropy(adapter, logits, targets),
    }
}
