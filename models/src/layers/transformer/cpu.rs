//! A transformer block's forward pass on the CPU: a few inputs on each thread, without padding.

use std::sync::Arc;

use super::attend::Projections;
use super::{Affine, Config, Layer, Span};
use crate::simd::{self, Matrix, Packed, Precision};

/// `input · weightsᵀ + bias`
pub(crate) struct Dense {
    weights: Packed,
    bias: Vec<f32>,
}

impl Dense {
    pub fn new(weights: &Matrix, bias: &[f32], precision: Precision) -> Self {
        Self { weights: Packed::right(weights.view(), precision), bias: bias.to_vec() }
    }

    fn pack(&self, input: &Matrix) -> Packed {
        Packed::left(input.view(), self.weights.precision())
    }

    pub fn apply(&self, input: &Matrix) -> Matrix {
        self.apply_packed(&self.pack(input))
    }

    fn apply_packed(&self, input: &Packed) -> Matrix {
        simd::biased_product(&[(input, &self.weights)], &self.bias)
    }
}

/// Rows with a mean of 0 and a deviation of 1, and what each was multiplied by for that.
#[derive(Default)]
pub(crate) struct Standardised {
    pub(super) rows: Vec<f32>,
    pub(super) scales: Vec<f32>,
}

/// Layer normalisation of each row (Ba et al. 2016).
pub(crate) fn normalise(
    states: &mut Matrix,
    norm: &Affine,
    config: &Config,
    mut keep: Option<&mut Standardised>,
) {
    let width = states.columns as f32;
    keep.iter_mut().for_each(|kept| kept.rows.reserve(states.values.len()));
    simd::vectorised_wide(
        #[inline(always)]
        || {
            for row in states.values.chunks_exact_mut(states.columns) {
                let mean = simd::sum_by(row, |value| value) / width;
                row.iter_mut().for_each(|value| *value -= mean);
                let scale = (simd::dot(row, row) / width + config.layer_norm_eps).sqrt().recip();
                if let Some(kept) = &mut keep {
                    kept.rows.extend(row.iter().map(|value| value * scale));
                    kept.scales.push(scale);
                }
                for ((value, gain), bias) in
                    row.iter_mut().zip(&norm.weights.values).zip(&norm.bias.values)
                {
                    *value = *value * scale * gain + bias;
                }
            }
        },
    );
}

pub(crate) fn gelu(states: &mut Matrix, is_tanh: bool) {
    simd::vectorised_wide(
        #[inline(always)]
        || {
            for value in &mut states.values {
                *value = if is_tanh { simd::tanh_gelu(*value) } else { simd::gelu(*value) };
            }
        },
    );
}

/// The same, which also gives the derivative at each value.
fn gelu_with_derivatives(states: &mut Matrix, is_tanh: bool) -> Vec<f32> {
    let mut derivatives = Vec::with_capacity(states.values.len());
    simd::vectorised_wide(
        #[inline(always)]
        || {
            for row in states.values.chunks_exact_mut(states.columns) {
                let start = derivatives.len();
                derivatives.resize(start + row.len(), 0.0);
                for (value, derivative) in row.iter_mut().zip(&mut derivatives[start..]) {
                    (*value, *derivative) = match is_tanh {
                        true => (simd::tanh_gelu(*value), simd::tanh_gelu_derivative(*value)),
                        false => (simd::gelu(*value), simd::gelu_derivative(*value)),
                    };
                }
            }
        },
    );
    derivatives
}

/// What a layer's backward pass needs of its forward pass.
#[derive(Default)]
pub(crate) struct Tape {
    /// Each dense part's input, as the right factor of its weights' gradient.
    pub(super) inputs: Layer<Arc<Packed>, Standardised>,
    pub(super) projections: Projections,
    pub(super) attention: Vec<Matrix>,
    pub(super) derivatives: Vec<f32>,
}

impl Layer<Dense, Affine> {
    /// The next states of some inputs: of all their rows, or of their marks alone. Each span gets
    /// the attention of each head from each mark.
    pub(crate) fn apply(
        &self,
        states: &Matrix,
        spans: &mut [Span],
        only_marks: bool,
        config: &Config,
        mut tape: Option<&mut Tape>,
    ) -> Matrix {
        let marks: Vec<_> = spans.iter().flat_map(Span::marked_rows).collect();
        let asking = if only_marks { &Matrix::gather(states, marks.into_iter()) } else { states };
        let packed = self.key.pack(states);
        let projections = Projections {
            queries: match only_marks {
                true => self.query.apply(asking),
                false => self.query.apply_packed(&packed),
            },
            keys: self.key.apply_packed(&packed),
            values: self.value.apply_packed(&packed),
            only_marks,
        };
        let sums = projections.attend(spans, config, |weights| {
            if let Some(tape) = &mut tape {
                tape.attention.push(weights);
            }
        });
        let turned =
            |input: &Matrix| Arc::new(Packed::right(input.view().transposed(), packed.precision()));
        if let Some(tape) = &mut tape {
            let Layer { query, key, value, attention_output, .. } = &mut tape.inputs;
            (*key, *attention_output) = (turned(states), turned(&sums));
            (*query, *value) = (if only_marks { turned(asking) } else { key.clone() }, key.clone());
            tape.projections = projections;
        }
        let mut attended = self.attention_output.apply(&sums);
        simd::add_scaled(&mut attended.values, &asking.values, 1.0);
        let kept = tape.as_mut().map(|tape| &mut tape.inputs.attention_norm);
        normalise(&mut attended, &self.attention_norm, config, kept);

        let mut inner = self.intermediate.apply(&attended);
        match &mut tape {
            None => gelu(&mut inner, config.has_tanh_gelu()),
            Some(tape) => {
                tape.derivatives = gelu_with_derivatives(&mut inner, config.has_tanh_gelu());
                (tape.inputs.intermediate, tape.inputs.output) =
                    (turned(&attended), turned(&inner));
            }
        }
        let mut next = self.output.apply(&inner);
        simd::add_scaled(&mut next.values, &attended.values, 1.0);
        normalise(
            &mut next,
            &self.output_norm,
            config,
            tape.map(|tape| &mut tape.inputs.output_norm),
        );
        next
    }
}
