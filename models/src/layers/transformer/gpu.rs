//! A transformer block on a GPU, forward and backward: burn's matrix products, with our own kernels
//! for all that lies between them. The factors of the products may be in f16.

mod attention;
mod gelu;
mod marks;
mod norm;
mod pruning;
mod rows;
mod weights;

use burn::tensor::DType;

use super::{Affine, Config, Layer};
use crate::device::adapter::{Buffer, buffer, tensor};
use crate::layers::gpu::shape;
use attention::Attention;
pub(crate) use marks::{Layout, Lengths};
use norm::{Activations, Standardised, normalise};
pub(crate) use weights::Weights;
use weights::{product, transposed};

/// What gradients are multiplied by, so that small ones do not vanish in f16 (Micikevicius et al. 2018).
pub(crate) const LOSS_SCALE: f32 = 1024.0;

/// The states of some inputs, each padded to the longest.
pub(crate) struct States {
    pub layout: Layout,
    states: Activations,
}

/// What a layer's backward pass needs of its forward pass.
pub(crate) struct Tape {
    /// The left factors of its four products.
    inputs: [Buffer; 4],
    attention: Attention,
    /// Before its bias and the GELU.
    inner: Buffer,
    norms: [Standardised; 2],
}

impl Tape {
    /// `[inputs · heads · tokens, tokens]`
    pub fn attention(&self) -> &Buffer {
        &self.attention.weights
    }
}

impl States {
    /// Normalises `first + bias + second`, which are embeddings.
    pub fn new(
        layout: Layout,
        terms: [&Buffer; 3],
        norm: &Affine<Buffer>,
        dtype: DType,
        config: &Config,
    ) -> Self {
        Self {
            states: normalise(layout.adapter, terms, norm, (dtype, config.layer_norm_eps)).0,
            layout,
        }
    }

    /// `[inputs · tokens, width]`
    pub fn values(&self) -> &Buffer {
        &self.states.exact
    }

    /// The type of the products' factors.
    pub fn dtype(&self) -> DType {
        self.states.factor.dtype
    }

    /// Passes the states through one layer, in eight launches.
    pub fn advance(&mut self, layer: &Weights, config: &Config) -> Tape {
        let (adapter, dtype, Activations { exact, factor }) =
            (self.layout.adapter, self.dtype(), self.states.clone());
        let apply =
            |input: &Buffer, weights: &Buffer| product(adapter, input, &transposed(weights));
        let add_and_normalise =
            |input: &Buffer, dense: &Affine<Buffer>, residual: &Buffer, norm| {
                let terms = [&apply(input, &dense.weights), &dense.bias, residual];
                normalise(adapter, terms, norm, (dtype, config.layer_norm_eps))
            };
        let projections = apply(&factor, &layer.projections);
        let (attention, sums) =
            Attention::new(&self.layout, projections, layer.projection_biases.each_ref(), dtype);
        let (attended, first) =
            add_and_normalise(&sums, &layer.attention_output, &exact, &layer.attention_norm);
        let inner = apply(&attended.factor, &layer.intermediate.weights);
        let activated =
            gelu::gelu(adapter, [&inner, &layer.intermediate.bias], dtype, config.has_tanh_gelu());
        let (next, second) =
            add_and_normalise(&activated, &layer.output, &attended.exact, &layer.output_norm);
        self.states = next;
        Tape {
            inputs: [factor, sums, attended.factor, activated],
            attention,
            inner,
            norms: [first, second],
        }
    }
}

/// Each layer's gradients times [`LOSS_SCALE`], from the top down. They come from those of the
/// marks' last states, and of the marks' attention in all the layers.
pub(crate) fn backward(
    layout: &Layout,
    layers: Vec<(Weights, Tape)>,
    [of_states, of_attention]: [Buffer; 2],
    config: &Config,
) -> Vec<Layer<Affine<Buffer>>> {
    let (adapter, count, mut found) = (layout.adapter, layers.len(), Vec::new());
    // A layer's output has two terms in its gradient: through the next residual, and the next product.
    let half = layout.spread(&of_states, LOSS_SCALE / 2.0);
    let mut upstream = [half.clone(), half];
    for (index, (layer, tape)) in layers.into_iter().enumerate().rev() {
        let Tape { inputs: [states, sums, attended, activated], attention, inner, norms } = tape;
        let (dtype, through) =
            (states.dtype, |gradient, weights| product(adapter, gradient, weights));
        let dense = |gradient, input, bias| Affine {
            weights: product(adapter, &transposed(gradient), input),
            bias,
        };

        let (of_output, output_norm, bias) =
            norms[1].backward(adapter, upstream.each_ref(), &layer.output_norm.weights, dtype);
        let output = dense(&of_output.factor, &activated, bias);
        let terms =
            [&inner, &layer.intermediate.bias, &through(&of_output.factor, &layer.output.weights)];
        let [of_inner, bias] = gelu::gelu_backward(adapter, terms, dtype, config.has_tanh_gelu());
        let intermediate = dense(&of_inner, &attended, bias);

        let terms = [&of_output.exact, &through(&of_inner, &layer.intermediate.weights)];
        let (of_merged, attention_norm, bias) =
            norms[0].backward(adapter, terms, &layer.attention_norm.weights, dtype);
        let attention_output = dense(&of_merged.factor, &sums, bias);
        let of_sums = through(&of_merged.factor, &layer.attention_output.weights);
        let of_projections = attention.backward(
            layout,
            &of_sums,
            (&of_attention, [index, count], LOSS_SCALE),
            dtype,
        );
        let [query, key, value] =
            thirds(dense(&of_projections, &states, rows::column_sums(adapter, &of_projections)));
        if index > 0 {
            upstream = [of_merged.exact.clone(), through(&of_projections, &layer.projections)];
        }
        found.push(Layer {
            query,
            key,
            value,
            attention_output,
            attention_norm,
            intermediate,
            output,
            output_norm,
        });
    }
    found
}

/// The parts of the queries, the keys and the values. They are copied only where a GPU cannot bind them.
fn thirds(all: Affine<Buffer>) -> [Affine<Buffer>; 3] {
    let width = shape(&all.weights)[1];
    let (weights, biases) = (tensor(all.weights), tensor(all.bias).reshape([3, width]));
    [0, 1, 2].map(|at| {
        Affine {
            weights: weights.clone().narrow(0, at * width, width),
            bias: biases.clone().narrow(0, at, 1),
        }
        .map(buffer)
    })
}
