//! An encoder whose top layers learn, under a softmax over the last states of the gap and of the
//! source pronoun, and over the tuned attention heads' votes for the antecedent's gender.
//!
//! The votes are differentiated too, so a gap whose class shows a gender teaches the heads to
//! attend to nouns of that gender. The antecedent is latent, as in the anaphora network.

use std::sync::{Arc, OnceLock};

use burn::tensor::Tensor;
use half::slice::HalfFloatSliceExt;
use pronomix_task::Pair;
use rand_chacha::ChaCha8Rng;

use super::Encoder;
use super::votes::SMOOTHING;
use crate::Result;
use crate::device::{Batch, Graph, Id, Shapes, Store};
use crate::features::{Dataset, Encoded, Example};
use crate::layers::transformer::tuned::{Marked, Tuned};
use crate::layers::transformer::{Affine, Config};
use crate::networks::{Forward, Given, Inputs, Network, Output};
use crate::pretrained::{Input, Pretrained};
use crate::simd::Precision;

/// A thread takes so many inputs together. It is fixed, so that the model does not depend on the
/// number of threads.
const GROUP: usize = 2;
/// What a head's weight on nouns and its votes are multiplied by, so that their weights can grow
/// large enough within one pass at the head's rate.
const VOTE_SCALES: [f32; 2] = [2.0, 10.0];
const CHECKED: &str = "the encoder's weights and the inputs were checked when they were read";

pub(super) struct FineTuned {
    encoder: Arc<OnceLock<Pretrained>>,
    precision: Precision,
    tuned: Tuned,
    /// Whether a token is a noun, and its lead in each gender; 0 without votes.
    ballot: usize,
    output: Affine<Id>,
}

impl FineTuned {
    pub fn new(
        (settings, precision): (&Encoder, Precision),
        pair: &Pair,
        (inputs, config): (&Inputs, &Config),
        shapes: &mut Shapes,
    ) -> Self {
        let tuned = Tuned::new(settings.tuned_layers, config, shapes);
        let genders = pair.gender_test().words.len();
        let ballot = if settings.antecedents && genders > 0 { 1 + genders } else { 0 };
        let votes = settings.tuned_layers * config.num_attention_heads * ballot;
        let (features, classes) = (2 * (config.hidden_size + votes), pair.class_count());
        let output = Affine {
            weights: shapes.add("output.weight".to_owned(), features, classes, 0.0),
            bias: shapes.add("output.bias".to_owned(), 1, classes, 0.0),
        };
        Self { encoder: inputs.loaded.clone(), precision, tuned, ballot, output }
    }

    fn on_host<'a>(
        &self,
        graph: &mut Graph<'a>,
        weights: &'a crate::device::Parameters,
        inputs: &[&Input],
    ) -> Marked {
        let (encoder, frozen) = (self.encoder.wait(), self.tuned.frozen());
        encoder.pack(frozen, self.precision).expect(CHECKED);
        let groups: Vec<_> = inputs.chunks(GROUP).collect();
        let below =
            |group: usize| encoder.below(groups[group], frozen, self.precision).expect(CHECKED);
        self.tuned.on_host((graph, weights), groups.len(), below, self.precision)
    }

    /// `ballots` is `[inputs · tokens, ballot]`.
    fn votes(&self, attention: Tensor<2>, ballots: Tensor<2>) -> [Tensor<2>; 2] {
        let inputs = attention.dims()[0];
        let tokens = ballots.dims()[0] / inputs;
        let sums = attention.reshape([inputs as i32, -1, tokens as i32]).matmul(ballots.reshape([
            inputs,
            tokens,
            self.ballot,
        ]));
        let weight = sums.clone().narrow(2, 0, 1);
        let votes = sums.narrow(2, 1, self.ballot - 1) / (weight.clone() + SMOOTHING);
        [weight * VOTE_SCALES[0], votes * VOTE_SCALES[1]]
            .map(|part| part.reshape([inputs as i32, -1]))
    }
}

impl Network for FineTuned {
    fn collate(
        &self,
        examples: &[Example],
        batch: &mut Batch,
        _: Option<&mut ChaCha8Rng>,
    ) -> Forward<'_> {
        let examples: Vec<_> =
            examples.iter().flat_map(|example| example.encoded.clone()).collect();
        let longest = examples.iter().map(|example| example.input.tokens.len()).max().unwrap_or(0);
        let padded = |example: &Arc<Encoded>| {
            let mut ballots = example.features.to_f32_vec();
            ballots.resize(longest * self.ballot, 0.0);
            ballots
        };
        let ballots =
            (self.ballot > 0).then(|| batch.floats(examples.iter().flat_map(padded), self.ballot));
        #[cfg(feature = "wgpu")]
        let ids = {
            let inputs: Vec<_> = examples.iter().map(|example| &example.input).collect();
            crate::pretrained::TokenIds::new(batch, &inputs, &self.encoder.wait().identity.config)
        };
        Box::new(move |graph| {
            let Marked { states, attention } = match graph.weights {
                Store::Host(weights) => {
                    let inputs: Vec<_> = examples.iter().map(|example| &example.input).collect();
                    self.on_host(graph, weights, &inputs)
                }
                #[cfg(feature = "wgpu")]
                Store::Gpu(adapter, _) => {
                    let resident = self.encoder.wait().resident(adapter, self.precision);
                    let below =
                        resident.expect(CHECKED).below(graph.batch, ids, self.tuned.frozen());
                    self.tuned.on_gpu(graph, below)
                }
            };
            let votes = ballots.map(|ballots| self.votes(attention, graph.constant(ballots)));
            let features =
                Tensor::cat([states].into_iter().chain(votes.into_iter().flatten()).collect(), 1);
            let Affine { weights, bias } = self.output.map(|id| graph.matrix(id));
            Output { logits: features.matmul(weights) + bias, focus: None }
        })
    }

    fn given_weights(&self, _: &Inputs, _: &Dataset) -> Result<Given> {
        self.encoder.wait().top_layers(&self.tuned)
    }

    fn head(&self) -> Vec<Id> {
        vec![self.output.weights, self.output.bias]
    }

    fn is_slow(&self) -> bool {
        true
    }
}
