//! The encoder's layers as vector code for the CPU: a few inputs on each thread, without padding.

use std::ops::Range;

use super::{Affine, Config, Layer};
use crate::parameters::Matrix;
use crate::vector::{self, View};

/// `input · weightsᵀ + bias`
pub(super) struct Dense {
    weights: Weights,
    bias: Vec<f32>,
}

enum Weights {
    Floats(Matrix),
    #[cfg(target_arch = "x86_64")]
    Integers(super::product::Packed),
}

impl Dense {
    pub fn exact(Affine { weights, bias }: Affine) -> Self {
        Self { weights: Weights::Floats(weights), bias: bias.values }
    }

    /// In 16-bit integers, if the processor is faster with those.
    pub fn rounded(layer: Affine) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(packed) = super::product::Packed::new(&layer.weights) {
            return Self { weights: Weights::Integers(packed), bias: layer.bias.values };
        }
        Self::exact(layer)
    }

    pub fn apply(&self, input: &Matrix) -> Matrix {
        let mut sums = Matrix { columns: self.bias.len(), values: self.bias.repeat(input.rows()) };
        match &self.weights {
            Weights::Floats(weights) => {
                vector::add_product(&mut sums.values, input.view(), weights.view().transposed())
            }
            #[cfg(target_arch = "x86_64")]
            Weights::Integers(packed) => packed.add_product(&mut sums, input),
        }
        sums
    }
}

/// Layer normalisation of each row (Ba et al. 2016).
pub(super) fn normalise(states: &mut Matrix, norm: &Affine, config: &Config) {
    let width = states.columns as f32;
    vector::widely(
        #[inline(always)]
        || {
            for row in states.values.chunks_exact_mut(states.columns) {
                let mean = vector::sum_by(row, |value| value) / width;
                let variance = vector::sum_by(row, |value| (value - mean) * (value - mean)) / width;
                let scale = (variance + config.layer_norm_eps).sqrt().recip();
                for ((value, gain), bias) in
                    row.iter_mut().zip(&norm.weights.values).zip(&norm.bias.values)
                {
                    *value = (*value - mean) * scale * gain + bias;
                }
            }
        },
    );
}

pub(super) fn gelu(states: &mut Matrix) {
    vector::widely(
        #[inline(always)]
        || {
            for value in &mut states.values {
                *value = vector::gelu(*value);
            }
        },
    );
}

/// Where one input lies among the rows of several, and its attention so far.
pub(super) struct Span<'a> {
    pub rows: Range<usize>,
    /// Counted from the input's first row.
    pub marks: &'a [usize],
    pub attention: Vec<f32>,
}

impl Span<'_> {
    pub fn marked_rows(&self) -> impl ExactSizeIterator<Item = usize> {
        self.marks.iter().map(|mark| self.rows.start + mark)
    }
}

impl Layer<Dense, Affine> {
    /// The next states of some inputs: of all their rows, or of their marks alone. Each span gets
    /// the attention of each head from each mark.
    pub(super) fn apply(
        &self,
        states: &Matrix,
        spans: &mut [Span<'_>],
        only_marks: bool,
        config: &Config,
    ) -> Matrix {
        let marks: Vec<_> = spans.iter().flat_map(Span::marked_rows).collect();
        let asking = if only_marks { &Matrix::gather(states, marks.into_iter()) } else { states };
        let mut queries = self.query.apply(asking);
        let keys_and_values = [&self.key, &self.value].map(|part| part.apply(states));
        let mut rest = &mut queries.values[..];
        for span in spans {
            let rows = if only_marks { span.marks.len() } else { span.rows.len() };
            let own;
            (own, rest) = rest.split_at_mut(rows * config.hidden_size);
            attend(own, &keys_and_values, span, only_marks, config);
        }
        let mut attended = self.merge.apply(&queries);
        vector::add_scaled(&mut attended.values, &asking.values, 1.0);
        normalise(&mut attended, &self.attention_norm, config);
        let mut inner = self.widen.apply(&attended);
        gelu(&mut inner);
        let mut next = self.narrow.apply(&inner);
        vector::add_scaled(&mut next.values, &attended.values, 1.0);
        normalise(&mut next, &self.output_norm, config);
        next
    }
}

/// Replaces one input's queries by what they attend to, head by head.
fn attend(
    queries: &mut [f32],
    keys_and_values: &[Matrix; 2],
    span: &mut Span<'_>,
    only_marks: bool,
    config: &Config,
) {
    let (all, width, tokens) = (config.hidden_size, config.head_width(), span.rows.len());
    let [keys, values] = keys_and_values
        .each_ref()
        .map(|part| View::new(&part.values[span.rows.start * all..span.rows.end * all], all));
    let rows = queries.len() / all;
    for start in (0..all).step_by(width) {
        let (mut weights, mut sums) = (vec![0.0; rows * tokens], vec![0.0; rows * width]);
        vector::add_product(
            &mut weights,
            View::new(queries, all).columns(start, width),
            keys.columns(start, width).transposed(),
        );
        vector::softmax_rows(&mut weights, tokens, (width as f32).sqrt().recip());
        vector::add_product(&mut sums, View::new(&weights, tokens), values.columns(start, width));
        for (query, sum) in queries.chunks_exact_mut(all).zip(sums.chunks_exact(width)) {
            query[start..][..width].copy_from_slice(sum);
        }
        for (index, &mark) in span.marks.iter().enumerate() {
            span.attention
                .extend(&weights[tokens * if only_marks { index } else { mark }..][..tokens]);
        }
    }
}
