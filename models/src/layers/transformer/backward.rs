//! A transformer block's backward pass on the CPU.

use std::sync::Arc;

use super::cpu::{Standardised, Tape};
use super::{Affine, Config, Layer, Span};
use crate::simd::{self, Matrix, Packed};

/// What some inputs add to the gradient of a part. A dense part's product is left for later, so
/// that all inputs' products are added while they are in registers.
pub(super) struct PartialGradient {
    factors: Option<(Packed, Arc<Packed>)>,
    gains: Vec<f32>,
    bias: Vec<f32>,
}

impl PartialGradient {
    /// From the gradient of a dense part's outputs.
    fn dense(outputs: &Matrix, inputs: Arc<Packed>) -> Self {
        let mut bias = vec![0.0; outputs.columns];
        simd::vectorised_wide(
            #[inline(always)]
            || {
                (0..outputs.rows())
                    .for_each(|row| simd::add_scaled(&mut bias, outputs.row(row), 1.0))
            },
        );
        let outputs = Packed::left(outputs.view().transposed(), inputs.precision());
        Self { factors: Some((outputs, inputs)), gains: Vec::new(), bias }
    }

    /// Also turns the gradient of a normalisation's outputs into that of its inputs.
    fn norm(gradient: &mut Matrix, kept: &Standardised, norm: &Affine) -> Self {
        let width = gradient.columns;
        let (mut gains, mut bias) = (vec![0.0; width], vec![0.0; width]);
        simd::vectorised_wide(
            #[inline(always)]
            || {
                let rows =
                    gradient.values.chunks_exact_mut(width).zip(kept.rows.chunks_exact(width));
                for ((row, standard), scale) in rows.zip(&kept.scales) {
                    simd::add_scaled(&mut bias, row, 1.0);
                    let columns = row.iter_mut().zip(standard).zip(&mut gains);
                    for (((value, standard), sum), gain) in columns.zip(&norm.weights.values) {
                        *sum += *value * standard;
                        *value *= gain;
                    }
                    let mean = simd::sum_by(row, |value| value) / width as f32;
                    let along = simd::dot(row, standard) / width as f32;
                    for (value, standard) in row.iter_mut().zip(standard) {
                        *value = (*value - mean - along * standard) * scale;
                    }
                }
            },
        );
        Self { factors: None, gains, bias }
    }

    /// The gradient of one part. A dense part's takes the memory of `spare`, which is empty.
    pub fn sum(partials: &[&Self], spare: Vec<f32>) -> Affine<Vec<f32>> {
        let total = |of: fn(&Self) -> &Vec<f32>| {
            let mut sum = of(partials[0]).clone();
            partials[1..].iter().for_each(|partial| simd::add_scaled(&mut sum, of(partial), 1.0));
            sum
        };
        let factors = partials.iter().flat_map(|partial| &partial.factors);
        let factors: Vec<_> = factors.map(|(outputs, inputs)| (outputs, &**inputs)).collect();
        let weights = match factors.first() {
            None => total(|partial| &partial.gains),
            Some((_, inputs)) => {
                simd::biased_product_in(spare, &factors, &vec![0.0; inputs.rows()]).values
            }
        };
        Affine { weights, bias: total(|partial| &partial.bias) }
    }
}

/// `gradient · weights`
fn through(gradient: &Matrix, weights: &Packed) -> Matrix {
    let gradient = Packed::left(gradient.view(), weights.precision());
    simd::biased_product(&[(&gradient, weights)], &vec![0.0; weights.rows()])
}

/// `sums += gradient · weights`
fn add_through(sums: &mut Matrix, gradient: &Matrix, weights: &Packed) {
    simd::add_products(sums, &[(&Packed::left(gradient.view(), weights.precision()), weights)]);
}

/// A layer whose dense parts' weights are packed transposed.
impl Layer<Packed, Affine> {
    /// Turns the gradient of the layer's outputs into that of its inputs, unless the layer is the
    /// lowest to learn. `of_attention` is the gradient of each span's attention in this layer.
    pub(super) fn backward(
        &self,
        gradient: &mut Matrix,
        of_attention: &[&[f32]],
        (spans, tape): (&[Span], Tape),
        is_lowest: bool,
        config: &Config,
    ) -> Layer<PartialGradient> {
        let Tape { inputs, projections, attention, derivatives } = tape;
        let output_norm = PartialGradient::norm(gradient, &inputs.output_norm, &self.output_norm);
        let output = PartialGradient::dense(gradient, inputs.output);
        let mut inner = through(gradient, &self.output);
        inner
            .values
            .iter_mut()
            .zip(derivatives)
            .for_each(|(value, derivative)| *value *= derivative);
        let intermediate = PartialGradient::dense(&inner, inputs.intermediate);
        add_through(gradient, &inner, &self.intermediate);

        let attention_norm =
            PartialGradient::norm(gradient, &inputs.attention_norm, &self.attention_norm);
        let attention_output = PartialGradient::dense(gradient, inputs.attention_output);
        let of_sums = through(gradient, &self.attention_output);
        let found = projections.backward(&attention, &of_sums, of_attention, spans, config);
        if !is_lowest {
            add_through(gradient, &found.queries, &self.query);
            if found.only_marks {
                let marked = std::mem::replace(
                    gradient,
                    Matrix::zeros(found.keys.rows(), config.hidden_size),
                );
                for (index, row) in spans.iter().flat_map(Span::marked_rows).enumerate() {
                    simd::add_scaled(gradient.row_mut(row), marked.row(index), 1.0);
                }
            }
            add_through(gradient, &found.keys, &self.key);
            add_through(gradient, &found.values, &self.value);
        }
        Layer {
            query: PartialGradient::dense(&found.queries, inputs.query),
            key: PartialGradient::dense(&found.keys, inputs.key),
            value: PartialGradient::dense(&found.values, inputs.value),
            attention_output,
            attention_norm,
            intermediate,
            output,
            output_norm,
        }
    }
}
