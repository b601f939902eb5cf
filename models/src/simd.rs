//! SIMD code for the CPU. The instruction set is chosen at run time.

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
mod math;
mod matrix;

pub(crate) use math::{
    add_scaled, gelu, sigmoid, softmax_rows, sum_by, tanh, tanh_gelu, vectorised,
};
pub(crate) use matrix::{Matrix, View, add_product};
