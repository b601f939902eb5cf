//! The transformer block of the BERT family: as SIMD code for a frozen pass on the CPU, and in
//! burn's operations for a GPU and for fine-tuning.

mod config;
pub(crate) mod cpu;
pub(crate) mod padded;
mod parts;

pub(crate) use config::Config;
pub(crate) use parts::{Affine, Layer};
