//! Self-attention over one input on the CPU, head by head, and its gradient.

use std::ops::Range;

use super::Config;
use crate::simd::{self, Matrix, View};

/// Where one input lies among the rows of several, and what its marks have attended to so far.
pub(crate) struct Span {
    pub rows: Range<usize>,
    /// Counted from the input's first row.
    pub marks: Vec<usize>,
    /// `[layers, heads, marks, tokens]`
    pub attention: Vec<f32>,
}

impl Span {
    pub fn marked_rows(&self) -> impl ExactSizeIterator<Item = usize> {
        self.marks.iter().map(|mark| self.rows.start + mark)
    }
}

/// The states of a few inputs, which one thread takes through the layers together.
pub(crate) struct Group {
    pub states: Matrix,
    pub spans: Vec<Span>,
}

/// The queries, keys and values of some inputs, or their gradients.
#[derive(Default)]
pub(super) struct Projections {
    pub queries: Matrix,
    pub keys: Matrix,
    pub values: Matrix,
    /// Whether only the marks have queries.
    pub only_marks: bool,
}

/// One head's columns in some rows.
#[derive(Clone)]
struct Part(Range<usize>, Range<usize>);

impl Part {
    fn of<'a>(&self, matrix: &'a Matrix) -> View<'a> {
        let rows = &matrix.values[self.0.start * matrix.columns..self.0.end * matrix.columns];
        View::new(rows, matrix.columns).columns(self.1.start, self.1.len())
    }

    fn set_to_product(&self, matrix: &mut Matrix, left: View<'_>, right: View<'_>) {
        let start = self.0.start * matrix.columns + self.1.start;
        simd::set_product(&mut matrix.values[start..], matrix.columns, left, right);
    }
}

impl Projections {
    /// For each head of an input: its queries, and its keys and values.
    fn heads(&self, index: usize, span: &Span, config: &Config) -> Vec<[Part; 2]> {
        let (marks, width) = (span.marks.len(), config.head_width());
        let asking =
            if self.only_marks { index * marks..(index + 1) * marks } else { span.rows.clone() };
        let parts =
            |start| [&asking, &span.rows].map(|rows| Part(rows.clone(), start..start + width));
        (0..config.hidden_size).step_by(width).map(parts).collect()
    }

    fn marked_queries(&self, span: &Span) -> Vec<usize> {
        if self.only_marks { (0..span.marks.len()).collect() } else { span.marks.clone() }
    }

    /// What each query attends to. `keep` is given the weights of each head of each input.
    pub fn attend(
        &self,
        spans: &mut [Span],
        config: &Config,
        mut keep: impl FnMut(Matrix),
    ) -> Matrix {
        let mut sums = Matrix::zeros(self.queries.rows(), config.hidden_size);
        for (index, span) in spans.iter_mut().enumerate() {
            let marks = self.marked_queries(span);
            for [asking, all] in self.heads(index, span, config) {
                let mut weights = Matrix::zeros(asking.0.len(), all.0.len());
                let keys = all.of(&self.keys).transposed();
                simd::set_product(
                    &mut weights.values,
                    weights.columns,
                    asking.of(&self.queries),
                    keys,
                );
                simd::softmax_rows(&mut weights.values, weights.columns, scale(config));
                asking.set_to_product(&mut sums, weights.view(), all.of(&self.values));
                marks.iter().for_each(|&mark| span.attention.extend(weights.row(mark)));
                keep(weights);
            }
        }
        sums
    }

    /// The gradients of the projections, from those of the sums, and those of each input's
    /// `[heads, marks, tokens]` attention.
    pub fn backward(
        &self,
        weights: &[Matrix],
        of_sums: &Matrix,
        of_attention: &[&[f32]],
        spans: &[Span],
        config: &Config,
    ) -> Self {
        let [mut queries, mut keys, mut values] = [&self.queries, &self.keys, &self.values]
            .map(|like| Matrix::zeros(like.rows(), like.columns));
        let heads = weights.chunks(config.num_attention_heads);
        for (index, (span, weights)) in spans.iter().zip(heads).enumerate() {
            let (marks, mut given) =
                (self.marked_queries(span), of_attention[index].chunks(span.rows.len()));
            for ([asking, all], weights) in self.heads(index, span, config).iter().zip(weights) {
                all.set_to_product(&mut values, weights.view().transposed(), asking.of(of_sums));
                let mut scores = Matrix::zeros(weights.rows(), weights.columns);
                let turned = all.of(&self.values).transposed();
                simd::set_product(&mut scores.values, scores.columns, asking.of(of_sums), turned);
                for (&mark, given) in marks.iter().zip(&mut given) {
                    simd::add_scaled(scores.row_mut(mark), given, 1.0);
                }
                softmax_backward(&mut scores, weights, scale(config));
                asking.set_to_product(&mut queries, scores.view(), all.of(&self.keys));
                all.set_to_product(&mut keys, scores.view().transposed(), asking.of(&self.queries));
            }
        }
        Self { queries, keys, values, only_marks: self.only_marks }
    }
}

fn scale(config: &Config) -> f32 {
    (config.head_width() as f32).sqrt().recip()
}

fn softmax_backward(gradients: &mut Matrix, weights: &Matrix, scale: f32) {
    simd::vectorised(
        #[inline(always)]
        || {
            for row in 0..weights.rows() {
                let (gradients, weights) = (gradients.row_mut(row), weights.row(row));
                let mean = simd::dot(gradients, weights);
                for (gradient, weight) in gradients.iter_mut().zip(weights) {
                    *gradient = (*gradient - mean) * weight * scale;
                }
            }
        },
    );
}
