//! A dense part's bias and the GELU in one launch, and their gradients in one.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use burn::tensor::DType;
use cubecl::prelude::*;

use super::rows::{SHARERS, as_factor, by_columns, launch_as, own_column, write_column_sum};
use crate::device::adapter::{Adapter, Buffer};
use crate::layers::gpu::{arg, logistic, shape, units};

/// The normal density at 0, and the two constants of the approximation by tanh.
const PEAK: f32 = FRAC_2_SQRT_PI * FRAC_1_SQRT_2 / 2.0;
const STEEPNESS: f32 = 4.0 * PEAK;
const CUBIC: f32 = 0.044_715;

/// The normal distribution function.
#[cube]
fn distribution(x: f32, #[comptime] is_tanh: bool) -> f32 {
    if comptime!(is_tanh) {
        logistic(STEEPNESS * (x + CUBIC * x * x * x))
    } else {
        0.5 + 0.5 * Erf::erf(x * FRAC_1_SQRT_2)
    }
}

#[cube]
fn derivative(x: f32, #[comptime] is_tanh: bool) -> f32 {
    let below = distribution(x, is_tanh);
    if comptime!(is_tanh) {
        below + x * below * (1.0 - below) * STEEPNESS * (1.0 + x * x * CUBIC * 3.0)
    } else {
        below + x * PEAK * (-(x * x) / 2.0).exp()
    }
}

#[cube(launch)]
fn forward<F: Float>(product: &[f32], bias: &[f32], output: &mut [F], #[comptime] is_tanh: bool) {
    if ABSOLUTE_POS < product.len() {
        let x = product[ABSOLUTE_POS] + bias[ABSOLUTE_POS % bias.len()];
        output[ABSOLUTE_POS] = as_factor::<F>(x * distribution(x, is_tanh));
    }
}

#[cube(launch)]
fn backward<F: Float>(
    product: &[f32],
    bias: &[f32],
    upstream: &[f32],
    of_product: &mut [F],
    of_bias: &mut [f32],
    #[comptime] is_tanh: bool,
) {
    let mut sum = 0.0f32;
    let mut at = UNIT_POS_Y as usize * bias.len() + own_column();
    while own_column() < bias.len() && at < product.len() {
        let value = upstream[at] * derivative(product[at] + bias[own_column()], is_tanh);
        of_product[at] = as_factor::<F>(value);
        sum += value;
        at += SHARERS * bias.len();
    }
    write_column_sum(sum, of_bias);
}

/// The GELU of `product + bias`.
pub(super) fn gelu(
    adapter: &Adapter,
    [product, bias]: [&Buffer; 2],
    dtype: DType,
    is_tanh: bool,
) -> Buffer {
    let size = shape(product);
    let output = adapter.empty_as(size, dtype);
    launch_as!(
        forward,
        output,
        adapter,
        units(adapter, size[0] * size[1]),
        arg(product),
        arg(bias),
        arg(&output),
        is_tanh
    );
    output
}

/// The gradients of the product and of the bias.
pub(super) fn gelu_backward(
    adapter: &Adapter,
    [product, bias, upstream]: [&Buffer; 3],
    dtype: DType,
    is_tanh: bool,
) -> [Buffer; 2] {
    let size = shape(product);
    let (of_product, of_bias) = (adapter.empty_as(size, dtype), adapter.empty(1, size[1]));
    launch_as!(
        backward,
        of_product,
        adapter,
        by_columns(adapter, size[1]),
        arg(product),
        arg(bias),
        arg(upstream),
        arg(&of_product),
        arg(&of_bias),
        is_tanh,
    );
    [of_product, of_bias]
}
