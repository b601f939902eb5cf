//! A dense part's bias, the residual and layer normalisation in one launch, and their gradients in two.

use burn::tensor::DType;
use cubecl::prelude::*;

use super::rows::{
    LANES, SHARERS, as_factor, by_columns, by_rows, launch_as, over_row, own_column,
    write_column_sum,
};
use crate::device::adapter::{Adapter, Buffer};
use crate::layers::gpu::{arg, shape};
use crate::layers::transformer::Affine;

/// `[rows, width]` in f32, and the same as a factor of products.
#[derive(Clone)]
pub(super) struct Activations {
    pub exact: Buffer,
    pub factor: Buffer,
}

/// The normalised rows before their gains, and what each was multiplied by.
pub(super) struct Standardised {
    rows: Buffer,
    scales: Buffer,
}

#[derive(CubeLaunch, CubeType)]
struct Terms {
    product: Box<[f32]>,
    bias: Box<[f32]>,
    residual: Box<[f32]>,
}

#[cube]
impl Terms {
    fn sum(&self, row: usize, column: usize) -> f32 {
        let at = row * self.bias.len() + column;
        self.product[at] + self.bias[column] + self.residual[at]
    }
}

#[cube(launch)]
#[allow(clippy::too_many_arguments)]
fn forward<F: Float>(
    terms: &Terms,
    gains: &[f32],
    shifts: &[f32],
    exact: &mut [f32],
    factor: &mut [F],
    standard: &mut [f32],
    scales: &mut [f32],
    epsilon: f32,
) {
    let (row, width) = (CUBE_POS.min(scales.len() - 1), gains.len());
    let mut sum = 0.0f32;
    for column in range_stepped(UNIT_POS as usize, width, LANES) {
        sum += terms.sum(row, column);
    }
    let mean = over_row(sum, false) / f32::cast_from(width);
    let mut squares = 0.0f32;
    for column in range_stepped(UNIT_POS as usize, width, LANES) {
        let centred = terms.sum(row, column) - mean;
        squares += centred * centred;
    }
    let scale = 1.0 / (over_row(squares, false) / f32::cast_from(width) + epsilon).sqrt();
    for column in range_stepped(UNIT_POS as usize, width, LANES) {
        let (at, value) = (row * width + column, (terms.sum(row, column) - mean) * scale);
        let output = value * gains[column] + shifts[column];
        standard[at] = value;
        exact[at] = output;
        factor[at] = as_factor::<F>(output);
    }
    if UNIT_POS == 0 {
        scales[row] = scale;
    }
}

/// Normalises `product + bias + residual`.
pub(super) fn normalise(
    adapter: &Adapter,
    [product, bias, residual]: [&Buffer; 3],
    norm: &Affine<Buffer>,
    (dtype, epsilon): (DType, f32),
) -> (Activations, Standardised) {
    let size = shape(product);
    let [exact, factor, rows] =
        [DType::F32, dtype, DType::F32].map(|dtype| adapter.empty_as(size, dtype));
    let (scales, terms) =
        (adapter.empty(size[0], 1), TermsLaunch::new(arg(product), arg(bias), arg(residual)));
    launch_as!(
        forward,
        factor,
        adapter,
        by_rows(adapter, size[0]),
        terms,
        arg(&norm.weights),
        arg(&norm.bias),
        arg(&exact),
        arg(&factor),
        arg(&rows),
        arg(&scales),
        epsilon,
    );
    (Activations { exact, factor }, Standardised { rows, scales })
}

#[cube(launch)]
fn backward_rows<F: Float>(
    first: &[f32],
    second: &[f32],
    gains: &[f32],
    standard: &[f32],
    scales: &[f32],
    exact: &mut [f32],
    factor: &mut [F],
) {
    let (row, width) = (CUBE_POS.min(scales.len() - 1), gains.len());
    let mut sum = 0.0f32;
    let mut along = 0.0f32;
    for column in range_stepped(UNIT_POS as usize, width, LANES) {
        let at = row * width + column;
        let value = (first[at] + second[at]) * gains[column];
        sum += value;
        along += value * standard[at];
    }
    let mean = over_row(sum, false) / f32::cast_from(width);
    let mean_along = over_row(along, false) / f32::cast_from(width);
    for column in range_stepped(UNIT_POS as usize, width, LANES) {
        let at = row * width + column;
        let value = ((first[at] + second[at]) * gains[column] - mean - mean_along * standard[at])
            * scales[row];
        exact[at] = value;
        factor[at] = as_factor::<F>(value);
    }
}

#[cube(launch)]
fn backward_columns(
    first: &[f32],
    second: &[f32],
    standard: &[f32],
    of_terms: &[f32],
    gains: &mut [f32],
    shifts: &mut [f32],
    bias: &mut [f32],
) {
    let mut of_gain = 0.0f32;
    let mut of_shift = 0.0f32;
    let mut of_bias = 0.0f32;
    let mut at = UNIT_POS_Y as usize * bias.len() + own_column();
    while own_column() < bias.len() && at < first.len() {
        of_gain += (first[at] + second[at]) * standard[at];
        of_shift += first[at] + second[at];
        of_bias += of_terms[at];
        at += SHARERS * bias.len();
    }
    write_column_sum(of_gain, gains);
    write_column_sum(of_shift, shifts);
    write_column_sum(of_bias, bias);
}

impl Standardised {
    /// From two terms of the output's gradient: that of the product and the residual, that of the
    /// normalisation's weights, and that of the bias.
    pub fn backward(
        &self,
        adapter: &Adapter,
        [first, second]: [&Buffer; 2],
        gains: &Buffer,
        dtype: DType,
    ) -> (Activations, Affine<Buffer>, Buffer) {
        let [rows, width] = shape(&self.rows);
        let [exact, factor] =
            [DType::F32, dtype].map(|dtype| adapter.empty_as([rows, width], dtype));
        launch_as!(
            backward_rows,
            factor,
            adapter,
            by_rows(adapter, rows),
            arg(first),
            arg(second),
            arg(gains),
            arg(&self.rows),
            arg(&self.scales),
            arg(&exact),
            arg(&factor),
        );
        let ([weights, shifts, bias], (cubes, dim)) =
            ([(); 3].map(|()| adapter.empty(1, width)), by_columns(adapter, width));
        let [first, second, standard, of_terms] = [first, second, &self.rows, &exact].map(arg);
        backward_columns::launch(
            adapter.client(),
            cubes,
            dim,
            first,
            second,
            standard,
            of_terms,
            arg(&weights),
            arg(&shifts),
            arg(&bias),
        );
        (Activations { exact, factor }, Affine { weights, bias: shifts }, bias)
    }
}
