//! SIMD code for the CPU. The instruction set is chosen at run time.

#[cfg(target_arch = "x86_64")]
mod acc16;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod amx;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dispatch;
mod hadamard;
mod kernel;
mod math;
mod matrix;
#[cfg(target_arch = "aarch64")]
mod neon;
mod packed;
mod portable;
mod precision;
mod quantise;
#[cfg(target_arch = "x86_64")]
mod small;

pub use dispatch::instruction_set;
pub(crate) use dispatch::set_product;
pub(crate) use math::{
    add_scaled, dot, gelu, gelu_derivative, sigmoid, softmax_rows, sum_by, tanh, tanh_gelu,
    tanh_gelu_derivative, vectorised, vectorised_wide,
};
pub(crate) use matrix::{Matrix, View, add_product};
pub(crate) use packed::{Packed, add_products, biased_product, biased_product_in};
pub use precision::Precision;

#[cfg(test)]
mod tests;
