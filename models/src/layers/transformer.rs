//! The transformer block of the BERT family: as SIMD code for the CPU, forward and backward, and
//! in burn's operations for a GPU.

mod attend;
mod backward;
mod config;
pub(crate) mod cpu;
pub(crate) mod padded;
mod parts;
pub(crate) mod tuned;

pub(crate) use attend::Span;
pub(crate) use config::Config;
pub(crate) use parts::{Affine, Layer};
