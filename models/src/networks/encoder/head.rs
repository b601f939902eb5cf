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
use crate::layers::transformer::padded::{Masks, Padded};
use crate::layers::transformer::tuned::Tuned;
use crate::layers::transformer::{Affine, Config};
use crate::networks::{Forward, Given, Inputs, Network, Output};
use crate::simd::Matrix;

/// How much each group of features is scaled, once each feature has a deviation of 1. Under one
/// L2 penalty, that is how far the head trusts the group.
const GROUP_SCALES: [f32; 3] = [0.15, 1.5, 0.2];
/// Format 1's tuned weights are stored divided by this, so that they learn at this share of the rate.
const TUNING_RATE: f32 = 1.0 / 32.0;

pub(super) struct Head {
    config: Config,
    counts: [usize; 3],
    /// The features' means and scales, which are saved with the weights, but not trained.
    buffer_ids: [Id; 2],
    buffers: [Vec<f32>; 2],
    tuned: Tuned,
    output: Affine<Id>,
}

fn encoded(example: &Example) -> &Encoded {
    example.encoded.as_ref().expect("a head's examples come from its encoder")
}

impl Head {
    pub fn new(settings: &Encoder, pair: &Pair, config: &Config, shapes: &mut Shapes) -> Self {
        let counts = settings.feature_counts(pair, config);
        let buffer_ids = ["means", "scales"]
            .map(|name| shapes.add(name.to_owned(), 1, counts.iter().sum(), 0.0));
        let tuned = Tuned::new(settings.tuned_layers, config, shapes);
        let inputs = counts.iter().sum::<usize>()
            + if tuned.layers.is_empty() { 0 } else { 2 * config.hidden_size };
        let classes = pair.class_count();
        let output = Affine {
            weights: shapes.add("output.weight".to_owned(), inputs, classes, 0.0),
            bias: shapes.add("output.bias".to_owned(), 1, classes, 0.0),
        };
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
            let Affine { weights, bias } = self.output.map(|id| graph.matrix(id));
            Output { logits: input.matmul(weights) + bias, focus: None }
        })
    }

    /// What standardises the features of the examples, and the layers that are fine-tuned.
    fn given_weights(&self, inputs: &Inputs, examples: &Dataset) -> Result<Given> {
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
        let mut given = inputs.loaded.wait().top_layers(&self.tuned)?;
        for (_, matrix) in &mut given {
            matrix.values.iter_mut().for_each(|value| *value /= TUNING_RATE);
        }
        given.extend(self.buffer_ids.into_iter().zip(buffers));
        Ok(given)
    }

    fn load_buffers(&mut self, weights: &Parameters) {
        self.buffers = self.buffer_ids.map(|id| weights[id].values.clone());
    }
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;
    use std::sync::Arc;

    use half::f16;
    use pronomix_task::GapId;

    use super::super::tests::TINY;
    use super::*;
    use crate::device::{Device, Store};
    use crate::layers::tests::{random_parameters, values};
    use crate::pretrained::{EncodeOptions, Input, Pretrained};

    #[test]
    fn format_1_fine_tuning_starts_from_the_pretrained_layers() {
        let (encoder, pair) =
            (Pretrained::load(TINY, &mut |_| {}).unwrap(), Pair::builtin("en-de").unwrap());
        let settings =
            Encoder { layers: 1, antecedents: false, tuned_layers: 2, ..Encoder::default() };
        let example = |length: u32| {
            let input = Input {
                tokens: (5..5 + length).collect(),
                first_part: 2,
                marks: vec![length as usize - 1, 1],
            };
            let options = EncodeOptions { whole_after: Some(1), rounded: false };
            let states = encoder.states(&[&input], options, &Device::cpu()).unwrap().remove(0);
            let halves = |values: &[f32]| values.iter().copied().map(f16::from_f32).collect();
            let features = halves(&[&states.marked[48..], &[0.0; 4]].concat());
            let mut example = Example::new(GapId { line: 1, gap: 1 }, None);
            example.encoded =
                Some(Arc::new(Encoded { features, below: halves(&states.whole), input }));
            example
        };
        let (examples, mut shapes) = ([3, 9, 5].map(example), Shapes::default());
        let (mut head, mut dataset) = (
            Head::new(&settings, &pair, &encoder.identity.config, &mut shapes),
            Dataset::default(),
        );
        examples.iter().for_each(|example| dataset.push(example.clone()));
        let (inputs, mut weights) = (
            Inputs { loaded: Arc::new(encoder.into()), ..Inputs::default() },
            random_parameters(&shapes),
        );
        for (id, matrix) in head.given_weights(&inputs, &dataset).unwrap() {
            weights.0[id.0] = matrix;
        }
        head.load_buffers(&weights);
        let mut batch = Device::cpu().batch(false);
        let tuned = head.collate_tuned(&examples, &mut batch);
        let tuned =
            values(tuned(&mut Graph::new(&Store::Host(Cow::Owned(weights)), &batch, false)));
        for (tuned, example) in tuned.chunks(24).zip(&examples) {
            for (at, (tuned, frozen)) in tuned.iter().zip(&encoded(example).features).enumerate() {
                let tuned = tuned / head.buffers[1][at] + head.buffers[0][at];
                assert!((tuned - frozen.to_f32()).abs() < 5e-3, "{tuned} is not {frozen}");
            }
        }
    }
}
