//! The transformer block of the BERT family: as SIMD code for the CPU and as kernels for a GPU,
//! each forward and backward.

mod attend;
mod backward;
mod config;
pub(crate) mod cpu;
#[cfg(feature = "wgpu")]
pub(crate) mod gpu;
pub(crate) mod padded;
mod parts;
pub(crate) mod pruning;
pub(crate) mod tuned;

pub(crate) use attend::{Group, Span};
pub(crate) use config::Config;
pub(crate) use parts::{Affine, Layer};
