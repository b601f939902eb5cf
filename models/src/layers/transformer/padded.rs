//! A transformer block in burn's operations, for the tuned copy that a model of format 1 has.

use burn::tensor::Tensor;
use burn::tensor::activation::{gelu, gelu_approximate, softmax};

use super::{Affine, Config, Layer};
use crate::device::{Batch, Floats, Graph};

impl Affine<Tensor<2>> {
    fn apply(&self, input: Tensor<2>) -> Tensor<2> {
        input.matmul(self.weights.clone().transpose()) + self.bias.clone()
    }

    fn normalise(&self, input: Tensor<2>, config: &Config) -> Tensor<2> {
        let centred = input.clone() - input.mean_dim(1);
        let deviation =
            ((centred.clone() * centred.clone()).mean_dim(1) + config.layer_norm_eps).sqrt();
        centred / deviation * self.weights.clone() + self.bias.clone()
    }
}

/// Where some padded inputs have tokens, and which of those are marked.
#[derive(Clone, Copy)]
pub(crate) struct Masks {
    tokens: Floats,
    marks: Floats,
}

impl Masks {
    /// Takes each input's length and its marked positions, of which all have equally many.
    pub fn new(batch: &mut Batch, inputs: &[(usize, &[usize])]) -> Self {
        let longest = inputs.iter().map(|input| input.0).max().unwrap_or(0);
        let one_hot = |&mark| (0..longest).map(move |at| f32::from(at == mark));
        let marks =
            batch.floats(inputs.iter().flat_map(|input| input.1).flat_map(one_hot), longest);
        Self { tokens: batch.mask(inputs.iter().map(|input| input.0), longest), marks }
    }

    pub fn longest(&self) -> usize {
        self.tokens.columns
    }
}

/// The states of some inputs, each padded to the longest.
pub(crate) struct Padded {
    /// `[inputs · tokens, width]`
    states: Tensor<2>,
    /// `[inputs, 1, 1, tokens]`: far below 0 at the padding, and 0 elsewhere.
    padding: Tensor<4>,
    /// `[inputs, marks, tokens]`: 1 at each marked token, and 0 elsewhere.
    marks: Tensor<3>,
}

impl Padded {
    pub fn new(graph: &Graph<'_>, states: Tensor<2>, masks: Masks) -> Self {
        let mask = graph.constant(masks.tokens);
        let [count, tokens] = mask.dims();
        let padding = ((mask - 1.0) * 1e9).reshape([count, 1, 1, tokens]);
        let marks = graph.constant(masks.marks).reshape([count as i32, -1, tokens as i32]);
        Self { states, padding, marks }
    }

    /// `[inputs, marks · width]`
    pub fn marked(&self) -> Tensor<2> {
        let ([inputs, marks, tokens], [_, width]) = (self.marks.dims(), self.states.dims());
        let states = self.states.clone().reshape([inputs, tokens, width]);
        self.marks.clone().matmul(states).reshape([inputs, marks * width])
    }

    /// Passes the states through one layer.
    pub fn advance(&mut self, layer: &Layer<Affine<Tensor<2>>>, config: &Config) {
        let [inputs, _, tokens] = self.marks.dims();
        let (heads, width) = (config.num_attention_heads, config.head_width());
        let [queries, keys, values] = [&layer.query, &layer.key, &layer.value].map(|part| {
            part.apply(self.states.clone()).reshape([inputs, tokens, heads, width]).swap_dims(1, 2)
        });
        let scores = queries.matmul(keys.swap_dims(2, 3)) / (width as f32).sqrt();
        let attention = softmax(scores + self.padding.clone(), 3);
        let sums = attention.matmul(values);
        let merged = layer
            .attention_output
            .apply(sums.swap_dims(1, 2).reshape([inputs * tokens, heads * width]));
        let attended = layer.attention_norm.normalise(merged + self.states.clone(), config);
        let activation = if config.has_tanh_gelu() { gelu_approximate } else { gelu };
        let inner = activation(layer.intermediate.apply(attended.clone()));
        self.states = layer.output_norm.normalise(layer.output.apply(inner) + attended, config);
    }
}
