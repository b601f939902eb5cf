//! A layer's weights as the factors of its products, which burn's kernels take.

use burn::tensor::DType;
use burn_cubecl::kernel::matmul::{MatmulStrategy, matmul};
use cubecl::prelude::*;
use half::f16;

use crate::device::adapter::{Adapter, Buffer};
use crate::layers::gpu::{arg, shape, units};
use crate::layers::transformer::{Affine, Layer};

#[cube(launch)]
fn stack<Part: Float, F: Float>(first: &[Part], second: &[Part], third: &[Part], all: &mut [F]) {
    let (part, at) = (ABSOLUTE_POS / first.len(), ABSOLUTE_POS % first.len());
    if ABSOLUTE_POS < all.len() {
        all[ABSOLUTE_POS] =
            F::cast_from(select(part == 0, first[at], select(part == 1, second[at], third[at])));
    }
}

/// One matrix or three of one shape, below each other.
fn stacked(adapter: &Adapter, parts: &[&Buffer], dtype: DType) -> Buffer {
    if parts.len() == 1 && parts[0].dtype == dtype {
        return parts[0].clone();
    }
    let [rows, columns] = shape(parts[0]);
    let all = adapter.empty_as([parts.len() * rows, columns], dtype);
    let [first, second, third] = [0, 1, 2].map(|at| arg(parts[at % parts.len()]));
    let launch = match (parts[0].dtype, dtype) {
        (DType::F16, _) => stack::launch::<f16, f16>,
        (_, DType::F16) => stack::launch::<f32, f16>,
        _ => stack::launch::<f32, f32>,
    };
    let (cubes, dim) = units(adapter, parts.len() * rows * columns);
    launch(adapter.client(), cubes, dim, first, second, third, arg(&all));
    all
}

/// The queries, keys and values are one product. Biases and normalisations stay in f32.
pub(crate) struct Weights {
    pub(super) projections: Buffer,
    /// Of the queries and of the values.
    pub(super) projection_biases: [Buffer; 2],
    pub(super) attention_output: Affine<Buffer>,
    pub(super) attention_norm: Affine<Buffer>,
    pub(super) intermediate: Affine<Buffer>,
    pub(super) output: Affine<Buffer>,
    pub(super) output_norm: Affine<Buffer>,
}

impl Weights {
    /// From matrices that are in f32 or already in `dtype`.
    pub fn new(adapter: &Adapter, layer: Layer<Affine<Buffer>>, dtype: DType) -> Self {
        let Layer {
            query,
            key,
            value,
            attention_output,
            attention_norm,
            intermediate,
            output,
            output_norm,
        } = layer;
        let rounded = |dense: Affine<Buffer>| Affine {
            weights: stacked(adapter, &[&dense.weights], dtype),
            ..dense
        };
        Self {
            projections: stacked(adapter, &[&query.weights, &key.weights, &value.weights], dtype),
            projection_biases: [query.bias, value.bias],
            attention_output: rounded(attention_output),
            intermediate: rounded(intermediate),
            output: rounded(output),
            attention_norm,
            output_norm,
        }
    }
}

pub(super) fn transposed(matrix: &Buffer) -> Buffer {
    let mut view = matrix.clone();
    view.meta.swap(0, 1);
    view
}

/// `left · right`, summed in f32.
pub(super) fn product(adapter: &Adapter, left: &Buffer, right: &Buffer) -> Buffer {
    let sums = adapter.empty(shape(left)[0], shape(right)[1]);
    if let Err(error) = matmul(
        left.clone(),
        right.clone(),
        Some(sums.clone()),
        MatmulStrategy::default(),
        DType::F32,
    ) {
        adapter.fail(error.to_string());
    }
    sums
}
