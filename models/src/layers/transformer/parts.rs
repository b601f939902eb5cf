//! The parts of a transformer layer, whatever holds their weights.

use super::Config;
use crate::simd::Matrix;

/// A dense layer with one row of weights for each output, or a normalisation with one row of gains.
#[derive(Clone, Copy)]
pub(crate) struct Affine<M = Matrix> {
    pub weights: M,
    pub bias: M,
}

impl<M> Affine<M> {
    pub fn map<U>(self, mut make: impl FnMut(M) -> U) -> Affine<U> {
        Affine { weights: make(self.weights), bias: make(self.bias) }
    }
}

/// The parts of one transformer layer (Vaswani et al. 2017), in whatever form a device needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layer<D, N = D> {
    pub query: D,
    pub key: D,
    pub value: D,
    pub attention_output: D,
    pub attention_norm: N,
    pub intermediate: D,
    pub output: D,
    pub output_norm: N,
}

/// A part's name within its layer, and the rows and columns of its weights.
pub(crate) type Part = (&'static str, usize, usize);

impl Layer<Part> {
    pub fn parts(config: &Config) -> Self {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        Self {
            query: ("attention.self.query", width, width),
            key: ("attention.self.key", width, width),
            value: ("attention.self.value", width, width),
            attention_output: ("attention.output.dense", width, width),
            attention_norm: ("attention.output.LayerNorm", 1, width),
            intermediate: ("intermediate.dense", inner, width),
            output: ("output.dense", width, inner),
            output_norm: ("output.LayerNorm", 1, width),
        }
    }
}

impl<T> Layer<T> {
    /// Makes something of each part, in a fixed order.
    pub fn map<U>(self, mut make: impl FnMut(T) -> U) -> Layer<U> {
        Layer {
            query: make(self.query),
            key: make(self.key),
            value: make(self.value),
            attention_output: make(self.attention_output),
            attention_norm: make(self.attention_norm),
            intermediate: make(self.intermediate),
            output: make(self.output),
            output_norm: make(self.output_norm),
        }
    }

    /// Makes one thing of each dense part, and another of each normalisation.
    pub fn map_parts<D, N>(self, dense: impl Fn(T) -> D, norm: impl Fn(T) -> N) -> Layer<D, N> {
        Layer {
            query: dense(self.query),
            key: dense(self.key),
            value: dense(self.value),
            attention_output: dense(self.attention_output),
            attention_norm: norm(self.attention_norm),
            intermediate: dense(self.intermediate),
            output: dense(self.output),
            output_norm: norm(self.output_norm),
        }
    }
}
