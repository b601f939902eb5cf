//! The head on a frozen encoder: its weights, and its forward pass.
//!
//! Format 1 fine-tuned a copy of the top layers beside the frozen ones. Its models still run here.

use burn::tensor::Tensor;
use half::slice::HalfFloatSliceExt;
use pronomix_task::Pair;
use rand_chacha::ChaCha8Rng;

use super::Encoder;
use crate::Result;
use crate::device::{Batch, Graph, Id, Parameters, Shapes};
use crate::features::{Dataset, Encoded, Example};
use crate::layers::Linear;
use crate::layers::transformer::Config;
use crate::layers::transformer::padded::{Masks, Padded};
use crate::layers::transformer::tuned::Tuned;
use crate::networks::{Forward, InitialWeights, Network, NetworkOutput};
use crate::simd::Matrix;

/// How much each group of features is scaled, once each feature has a deviation of 1. Under one
/// L2 penalty, that is how far the head trusts the group.
const GROUP_SCALES: [f32; 3] = [0.15, 1.5, 0.2];
/// Format 1's tuned weights are stored divided by this, which scales their learning rate.
const TUNING_RATE: f32 = 1.0 / 32.0;

pub(super) struct Head {
    config: Config,
    counts: [usize; 3],
    /// The features' means and scales, which are saved with the weights, but not trained.
    buffer_ids: [Id; 2],
    buffers: [Vec<f32>; 2],
    tuned: Tuned,
    output: Linear,
}

fn encoded(example: &Example) -> &Encoded {
    example.encoded.as_ref().expect("a head's examples come from its encoder")
}

impl Head {
    pub fn new(settings: &Encoder, pair: &Pair, config: &Config, shapes: &mut Shapes) -> Self {
        let counts = settings.feature_counts(pair, config);
        let buffer_ids =
            ["means", "scales"].map(|name| shapes.add(name, 1, counts.iter().sum(), 0.0));
        let tuned = Tuned::new(settings.tuned_layers, config, shapes);
        let inputs = counts.iter().sum::<usize>()
            + if tuned.layers.is_empty() { 0 } else { 2 * config.hidden_size };
        let output = Linear::zeros(shapes, inputs, pair.class_count());
        Self {
            config: config.clone(),
            counts,
            buffer_ids,
            buffers: Default::default(),
            tuned,
            output,
        }
    }

    /// The pass that gives the gap's and the pronoun's state after the fine-tuned layers,
    /// standardised as those of the pretrained last layer are.
    fn collate_tuned<'a>(
        &'a self,
        examples: &[Example],
        batch: &mut Batch,
    ) -> impl FnOnce(&mut Graph<'_>) -> Tensor<2> + use<'a> {
        let (width, inputs) = (self.config.hidden_size, || examples.iter().map(encoded));
        let marks: Vec<_> =
            inputs().map(|one| (one.below.len() / width, &one.input.marks[..])).collect();
        let masks = Masks::new(batch, &marks);
        let padded = |input: &Encoded| {
            input
                .below
                .to_f32_vec()
                .into_iter()
                .chain(std::iter::repeat(0.0))
                .take(masks.longest() * width)
        };
        let states = batch.floats(inputs().flat_map(padded), width);
        let last = self.counts[0] - 2 * width..self.counts[0];
        let [means, scales] = self
            .buffers
            .each_ref()
            .map(|values| batch.floats(values[last.clone()].to_vec(), 2 * width));
        move |graph| {
            let mut states = Padded::new(graph, graph.constant(states), masks);
            for layer in &self.tuned.layers {
                states.advance(
                    &layer.map(|part| part.map(|id| graph.matrix(id) * TUNING_RATE)),
                    &self.config,
                );
            }
            (states.marked() - graph.constant(means)) * graph.constant(scales)
        }
    }
}

impl Network for Head {
    fn collate(
        &self,
        examples: &[Example],
        batch: &mut Batch,
        _: Option<&mut ChaCha8Rng>,
    ) -> Forward<'_> {
        let [means, scales] = &self.buffers;
        let standardised = |example| {
            let features = encoded(example).features.to_f32_vec().into_iter();
            features.zip(means).zip(scales).map(|((value, mean), scale)| (value - mean) * scale)
        };
        let features = batch.floats(examples.iter().flat_map(standardised), means.len());
        let tuned = (!self.tuned.layers.is_empty()).then(|| self.collate_tuned(examples, batch));
        Box::new(move |graph| {
            let mut input = graph.constant(features);
            if let Some(tuned) = tuned {
                input = Tensor::cat(vec![input, tuned(graph)], 1);
            }
            NetworkOutput { logits: self.output.apply(graph, input), focus: None }
        })
    }

    /// What standardises the features of the examples.
    fn initial_weights(&self, examples: &Dataset) -> Result<InitialWeights> {
        let groups =
            self.counts.into_iter().zip(GROUP_SCALES).flat_map(|(count, scale)| vec![scale; count]);
        let (mut moments, count) =
            (vec![[0.0f64; 2]; self.counts.iter().sum()], examples.keys().len() as f64);
        for example in examples.iter() {
            for ([mean, square], value) in
                moments.iter_mut().zip(encoded(&example).features.to_f64_vec())
            {
                *mean += value / count;
                *square += value * value / count;
            }
        }
        let scale = |([mean, square], group): (&[f64; 2], f32)| {
            group / (square - mean * mean + 1e-4).sqrt() as f32
        };
        let buffers = [
            moments.iter().map(|[mean, _]| *mean as f32).collect(),
            moments.iter().zip(groups).map(scale).collect(),
        ];
        let buffers = buffers.map(|values| Matrix { columns: moments.len(), values });
        Ok(self.buffer_ids.into_iter().zip(buffers).collect())
    }

    fn load_buffers(&mut self, weights: &Parameters) {
        self.buffers = self.buffer_ids.map(|id| weights[id].values.clone());
    }
}
