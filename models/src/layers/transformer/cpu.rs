//! A transformer block as SIMD code for the CPU: a few inputs on each thread, without padding.

use std::ops::Range;

use super::{Affine, Config, Layer};
use crate::simd::{self, Matrix, View};

/// `input · weightsᵀ + bias`
pub(crate) struct Dense {
    weights: Storage,
    bias: Vec<f32>,
}

enum Storage {
    F32(Matrix),
    #[cfg(target_arch = "x86_64")]
    Int16(simd::avx2::Packed),
}

impl Dense {
    pub fn f32(Affine { weights, bias }: Affine) -> Self {
        Self { weights: Storage::F32(weights), bias: bias.values }
    }

    /// In 16-bit integers, if the processor is faster with those.
    pub fn int16(layer: Affine) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(packed) = simd::avx2::Packed::new(&layer.weights) {
            return Self { weights: Storage::Int16(packed), bias: layer.bias.values };
        }
        Self::f32(layer)
    }

    pub fn apply(&self, input: &Matrix) -> Matrix {
        let mut sums = Matrix { columns: self.bias.len(), values: self.bias.repeat(input.rows()) };
        match &self.weights {
            Storage::F32(weights) => {
                simd::add_product(&mut sums.values, input.view(), weights.view().transposed())
            }
            #[cfg(target_arch = "x86_64")]
            Storage::Int16(packed) => packed.add_product(&mut sums, input),
        }
        sums
    }
}

/// Layer normalisation of each row (Ba et al. 2016).
pub(crate) fn normalise(states: &mut Matrix, norm: &Affine, config: &Config) {
    let width = states.columns as f32;
    simd::vectorised(
        #[inline(always)]
        || {
            for row in states.values.chunks_exact_mut(states.columns) {
                let mean = simd::sum_by(row, |value| value) / width;
                let variance = simd::sum_by(row, |value| (value - mean) * (value - mean)) / width;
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

pub(crate) fn gelu(states: &mut Matrix, is_tanh: bool) {
    simd::vectorised(
        #[inline(always)]
        || {
            for value in &mut states.values {
                *value = if is_tanh { simd::tanh_gelu(*value) } else { simd::gelu(*value) };
            }
        },
    );
}

/// Where one input lies among the rows of several, and its attention so far.
pub(crate) struct Span<'a> {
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
    pub(crate) fn apply(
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
        let mut attended = self.attention_output.apply(&queries);
        simd::add_scaled(&mut attended.values, &asking.values, 1.0);
        normalise(&mut attended, &self.attention_norm, config);
        let mut inner = self.intermediate.apply(&attended);
        gelu(&mut inner, config.has_tanh_gelu());
        let mut next = self.output.apply(&inner);
        simd::add_scaled(&mut next.values, &attended.values, 1.0);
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
        simd::add_product(
            &mut weights,
            View::new(queries, all).columns(start, width),
            keys.columns(start, width).transposed(),
        );
        simd::softmax_rows(&mut weights, tokens, (width as f32).sqrt().recip());
        simd::add_product(&mut sums, View::new(&weights, tokens), values.columns(start, width));
        for (query, sum) in queries.chunks_exact_mut(all).zip(sums.chunks_exact(width)) {
            query[start..][..width].copy_from_slice(sum);
        }
        for (index, &mark) in span.marks.iter().enumerate() {
            span.attention
                .extend(&weights[tokens * if only_marks { index } else { mark }..][..tokens]);
        }
    }
}
