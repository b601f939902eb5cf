//! The head's weights, and its forward pass.

use burn::tensor::Tensor;
use half::slice::HalfFloatSliceExt;
use pronomix_task::Pair;
use rand_chacha::ChaCha8Rng;

use super::Encoder;
use crate::Result;
use crate::encoder::plain::Batch;
use crate::encoder::reader::{Encoded, pronouns};
use crate::encoder::{Affine, Config, Layer, Pretrained};
use crate::features::Example;
use crate::graph::Graph;
use crate::networks::{Network, Output};
use crate::parameters::{Id, Matrix, Shapes};

/// How much each group of features is scaled, once each feature has a deviation of 1. Under one
/// L2 penalty, that is how far the head trusts the group.
const TRUST: [f32; 3] = [0.15, 1.5, 0.2];
/// Fine-tuned weights are stored divided by this, so that they learn at this share of the rate.
const TUNING_PACE: f32 = 1.0 / 32.0;

impl Encoder {
    /// The features of the states, of the pronouns' scores and of the votes.
    pub(crate) fn feature_counts(&self, pair: &Pair, config: &Config) -> [usize; 3] {
        let rows = 2 * config.num_hidden_layers * config.num_attention_heads;
        [
            2 * config.hidden_size * self.layers.min(config.num_hidden_layers),
            pronouns(pair).len(),
            usize::from(self.antecedents) * rows * (1 + pair.gender_test().words.len()),
        ]
    }

    pub(crate) fn build(&self, pair: &Pair, config: &Config, shapes: &mut Shapes) -> Head {
        let counts = self.feature_counts(pair, config);
        let mut add = |name: String, rows, columns| shapes.add(name, rows, columns, 0.0);
        let [means, scales] =
            ["means", "scales"].map(|name| add(name.to_owned(), 1, counts.iter().sum()));
        let tuned_layer = |index: usize| {
            Layer::parts(config).map(|(part, rows, columns)| Affine {
                weights: add(format!("layer.{index}.{part}.weight"), rows, columns),
                bias: add(
                    format!("layer.{index}.{part}.bias"),
                    1,
                    if rows == 1 { columns } else { rows },
                ),
            })
        };
        let layers = config.num_hidden_layers;
        let tuned: Vec<_> = (layers - self.tuned_layers..layers).map(tuned_layer).collect();
        let inputs = counts.iter().sum::<usize>()
            + if tuned.is_empty() { 0 } else { 2 * config.hidden_size };
        let classes = pair.class_count();
        let output = Affine {
            weights: add("output.weight".to_owned(), inputs, classes),
            bias: add("output.bias".to_owned(), 1, classes),
        };
        Head { config: config.clone(), counts, means, scales, tuned, output }
    }

    /// The first weights that are not zero: what standardises the features of `examples`, and
    /// the pretrained layers that are fine-tuned.
    pub(crate) fn given_weights(
        &self,
        pair: &Pair,
        encoder: &Pretrained,
        examples: &[Example],
    ) -> Result<Vec<(Id, Matrix)>> {
        let head = self.build(pair, &encoder.identity.config, &mut Shapes::default());
        let trust: Vec<_> = head
            .counts
            .into_iter()
            .zip(TRUST)
            .flat_map(|(count, trust)| vec![trust; count])
            .collect();
        let mut moments = vec![[0.0f64; 2]; trust.len()];
        for example in examples {
            for ([mean, square], value) in
                moments.iter_mut().zip(encoded(example).features.to_f64_vec())
            {
                *mean += value / examples.len() as f64;
                *square += value * value / examples.len() as f64;
            }
        }
        let row = |values: Vec<f32>| Matrix { columns: values.len(), values };
        let scale = |([mean, square], trust): (&[f64; 2], f32)| {
            trust / (square - mean * mean + 1e-4).sqrt() as f32
        };
        let mut given = vec![
            (head.means, row(moments.iter().map(|[mean, _]| *mean as f32).collect())),
            (head.scales, row(moments.iter().zip(trust).map(scale).collect())),
        ];
        for (ids, index) in head.tuned.into_iter().zip(encoder.layers() - self.tuned_layers..) {
            let (mut places, mut matrices) = (Vec::new(), Vec::new());
            ids.map(|part| places.extend([part.weights, part.bias]));
            encoder.layer(index)?.map(|part| matrices.extend([part.weights, part.bias]));
            matrices
                .iter_mut()
                .flat_map(|matrix| &mut matrix.values)
                .for_each(|value| *value /= TUNING_PACE);
            given.extend(places.into_iter().zip(matrices));
        }
        Ok(given)
    }
}

fn encoded(example: &Example) -> &Encoded {
    example.encoded.as_ref().expect("a head's examples come from its encoder")
}

pub(crate) struct Head {
    config: Config,
    counts: [usize; 3],
    /// These two are stored with the weights, but not trained.
    means: Id,
    scales: Id,
    tuned: Vec<Layer<Affine<Id>>>,
    output: Affine<Id>,
}

impl Head {
    /// The gap's and the pronoun's state after the fine-tuned layers, standardised as those of
    /// the pretrained last layer are.
    fn tuned_states(&self, graph: &mut Graph<'_>, batch: &[&Example]) -> Tensor<2> {
        let width = self.config.hidden_size;
        let inputs: Vec<_> = (batch.iter().map(|example| encoded(example)))
            .map(|input| {
                (Matrix { columns: width, values: input.below.to_f32_vec() }, &input.marks[..])
            })
            .collect();
        let mut states = Batch::new(graph, &inputs);
        for &layer in &self.tuned {
            let mut weights = |id| graph.weights(id) * TUNING_PACE;
            states.advance(
                &layer.map(|part| Affine {
                    weights: weights(part.weights),
                    bias: weights(part.bias),
                }),
                &self.config,
            );
        }
        let last = |id| {
            graph.constant(
                graph.fixed(id)[self.counts[0] - 2 * width..self.counts[0]].to_vec(),
                [1, 2 * width],
            )
        };
        (states.marked() - last(self.means)) * last(self.scales)
    }
}

impl Network for Head {
    fn forward(
        &self,
        graph: &mut Graph<'_>,
        batch: &[&Example],
        _: Option<&mut ChaCha8Rng>,
    ) -> Output {
        let (means, scales) = (graph.fixed(self.means), graph.fixed(self.scales));
        let mut features = Matrix::zeros(batch.len(), means.len());
        for (row, example) in features.values.chunks_exact_mut(means.len()).zip(batch) {
            encoded(example).features.convert_to_f32_slice(row);
            row.iter_mut()
                .zip(means)
                .zip(scales)
                .for_each(|((value, mean), scale)| *value = (*value - mean) * scale);
        }
        let mut input = graph.matrix(features);
        if !self.tuned.is_empty() {
            input = Tensor::cat(vec![input, self.tuned_states(graph, batch)], 1);
        }
        let logits =
            input.matmul(graph.weights(self.output.weights)) + graph.weights(self.output.bias);
        Output { logits, focus: None }
    }
}

#[cfg(test)]
mod tests {
    use half::f16;
    use pronomix_task::GapId;

    use super::*;
    use crate::Processor;
    use crate::encoder::tests::TINY;
    use crate::encoder::{Input, Wanted};
    use crate::train::{Draw, generator};

    #[test]
    fn fine_tuning_starts_from_the_pretrained_layers() {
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
            let wanted = Wanted { whole_after: Some(1), rounded: false };
            let states = encoder.states(&[&input], wanted, &Processor::cpu()).unwrap().remove(0);
            let halves = |values: &[f32]| values.iter().copied().map(f16::from_f32).collect();
            let features = halves(&[&states.marked[48..], &[0.0; 4]].concat());
            let mut example = Example::new(GapId { line: 1, gap: 1 }, None);
            example.encoded = Some(Box::new(Encoded {
                features,
                below: halves(&states.whole),
                marks: input.marks,
            }));
            example
        };
        let (examples, mut shapes) = ([3, 9, 5].map(example), Shapes::default());
        let head = settings.build(&pair, &encoder.identity.config, &mut shapes);
        let mut weights = shapes.initialise(&mut generator(1, Draw::Weights));
        for (id, matrix) in settings.given_weights(&pair, &encoder, &examples).unwrap() {
            weights.0[id.0] = matrix;
        }
        let mut graph = Graph::new(&weights, &Processor::cpu(), false);
        let tuned =
            crate::graph::values(head.tuned_states(&mut graph, &examples.each_ref())).unwrap();
        for (tuned, example) in tuned.chunks(24).zip(&examples) {
            for (at, (tuned, frozen)) in tuned.iter().zip(&encoded(example).features).enumerate() {
                let tuned =
                    tuned / weights[head.scales].values[at] + weights[head.means].values[at];
                assert!((tuned - frozen.to_f32()).abs() < 5e-3, "{tuned} is not {frozen}");
            }
        }
    }
}
