//! The encoder's layers as burn operations: for a GPU, and for fine-tuning on any device.

use burn::tensor::Tensor;
use burn::tensor::activation::{gelu, softmax};

use super::{Affine, Config, Layer};
use crate::graph::Graph;
use crate::parameters::Matrix;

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

/// The states of some inputs, each padded to the longest.
pub(crate) struct Batch {
    /// `[inputs · tokens, width]`
    pub states: Tensor<2>,
    /// `[inputs, 1, 1, tokens]`: far below 0 at the padding, and 0 elsewhere.
    padding: Tensor<4>,
    /// `[inputs, marks, tokens]`: 1 at each marked token, and 0 elsewhere.
    marks: Tensor<3>,
}

impl Batch {
    /// Takes each input's states and its marked positions, of which all have equally many.
    pub fn new(graph: &Graph<'_>, inputs: &[(Matrix, &[usize])]) -> Self {
        let lengths: Vec<_> = inputs.iter().map(|(states, _)| states.rows()).collect();
        let (count, tokens) = (inputs.len(), lengths.iter().copied().max().unwrap_or(0));
        let (width, marked) = (inputs[0].0.columns, inputs[0].1.len());
        let (mut states, mut marks) = (Vec::new(), Vec::new());
        for (index, (own, positions)) in inputs.iter().enumerate() {
            states.extend_from_slice(&own.values);
            states.resize((index + 1) * tokens * width, 0.0);
            marks.extend(
                positions.iter().flat_map(|&mark| (0..tokens).map(move |at| f32::from(at == mark))),
            );
        }
        Self {
            states: graph.constant(states, [count * tokens, width]),
            padding: ((graph.mask(&lengths, tokens) - 1.0) * 1e9).reshape([count, 1, 1, tokens]),
            marks: graph.constant(marks, [count, marked, tokens]),
        }
    }

    /// `[inputs, marks · width]`
    pub fn marked(&self) -> Tensor<2> {
        let ([inputs, marks, tokens], [_, width]) = (self.marks.dims(), self.states.dims());
        let states = self.states.clone().reshape([inputs, tokens, width]);
        self.marks.clone().matmul(states).reshape([inputs, marks * width])
    }

    /// Passes the states through one layer, and returns its `[inputs, heads, tokens, tokens]` attention.
    pub fn advance(&mut self, layer: &Layer<Affine<Tensor<2>>>, config: &Config) -> Tensor<4> {
        let [inputs, _, tokens] = self.marks.dims();
        let (heads, width) = (config.num_attention_heads, config.head_width());
        let [queries, keys, values] = [&layer.query, &layer.key, &layer.value].map(|part| {
            part.apply(self.states.clone()).reshape([inputs, tokens, heads, width]).swap_dims(1, 2)
        });
        let scores = queries.matmul(keys.swap_dims(2, 3)) / (width as f32).sqrt();
        let attention = softmax(scores + self.padding.clone(), 3);
        let sums = attention.clone().matmul(values);
        let merged =
            layer.merge.apply(sums.swap_dims(1, 2).reshape([inputs * tokens, heads * width]));
        let attended = layer.attention_norm.normalise(merged + self.states.clone(), config);
        let inner = gelu(layer.widen.apply(attended.clone()));
        self.states = layer.output_norm.normalise(layer.narrow.apply(inner) + attended, config);
        attention
    }

    /// The marks' rows of a layer's attention, as `[inputs, heads · marks · tokens]`.
    pub fn marked_attention(&self, attention: Tensor<4>) -> Tensor<2> {
        let ([inputs, marks, tokens], heads) = (self.marks.dims(), attention.dims()[1]);
        let rows = attention.swap_dims(1, 2).reshape([inputs, tokens, heads * tokens]);
        let marked = self.marks.clone().matmul(rows).reshape([inputs, marks, heads, tokens]);
        marked.swap_dims(1, 2).reshape([inputs, heads * marks * tokens])
    }
}
