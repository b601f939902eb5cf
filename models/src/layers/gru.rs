//! Gated recurrent units (Cho et al. 2014) that read sequences of embedded symbols.
//!
//! With `a = x · Wx + bx` and `b = h · Wh + bh`, each cut into a reset, an update and a new part:
//! `r = σ(aʳ + bʳ)`, `z = σ(aᶻ + bᶻ)`, `n = tanh(aⁿ + r · bⁿ)`, and the next state is
//! `n + z · (h − n)`. That is PyTorch's and cuDNN's form. Padding never enters a state.
//!
//! Each device has its own kernel, with back-propagation through time written out.

mod cell;
mod cpu;
#[cfg(feature = "wgpu")]
mod gpu;
mod packing;
mod stack;

use burn::tensor::Tensor;
pub(crate) use stack::{Direction, Gru, Pass, ReturnStates, Sequences};

use crate::device::{Graph, Store};

/// The states of each pass.
pub(crate) fn run(graph: &mut Graph<'_>, passes: &[Pass<'_>]) -> Vec<Tensor<2>> {
    match graph.weights {
        Store::Host(parameters) => cpu::run(graph, parameters, passes),
        #[cfg(feature = "wgpu")]
        Store::Gpu(adapter, _) => {
            passes.iter().map(|pass| gpu::run(adapter, graph, pass)).collect()
        }
    }
}
