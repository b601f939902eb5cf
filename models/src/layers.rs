//! The layers that networks are made of.
//!
//! A layer is written in burn's operations, unless those would be slow. Then it has a kernel for
//! the CPU, and one in CubeCL for a GPU in a file called `gpu.rs`.

mod attention;
mod dense;
pub(crate) mod embedding;
#[cfg(feature = "wgpu")]
pub(crate) mod gpu;
pub(crate) mod gru;
mod pointwise;
pub(crate) mod transformer;

pub(crate) use attention::{Attention, masked_softmax, weighted_sum};
pub(crate) use dense::{Linear, Maxout};
pub(crate) use pointwise::{cross_entropy, sigmoid};

#[cfg(test)]
pub(crate) mod tests;
