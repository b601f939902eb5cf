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

use super::settings::{Encoder, vote_columns};
use super::votes::vote;
use crate::Result;
use crate::device::{Batch, Graph, Id, Shapes, Store};
use crate::features::{Dataset, Encoded, Example};
use crate::layers::Linear;
use crate::layers::transformer::Config;
use crate::layers::transformer::tuned::{Marked, Tuned};
use crate::networks::{Forward, InitialWeights, Inputs, Network, NetworkOutput};
use crate::pretrained::{Input, Pretrained};
use crate::simd::Precision;

/// The number of inputs that a thread takes together. It is fixed, so that the model does not
/// depend on the number of threads.
const GROUP: usize = 2;
/// What a head's weight on nouns and its votes are multiplied by, so that their weights can grow
/// large enough within one pass at the head's rate.
const VOTE_SCALES: [f32; 2] = [2.0, 10.0];
const CHECKED: &str = "the encoder's weights and the inputs were checked when they were read";

pub(super) struct FineTuned {
    encoder: Arc<OnceLock<Pretrained>>,
    precision: Precision,
    tuned: Tuned,
    /// The number of each token's gender features; 0 without votes.
    columns: usize,
    output: Linear,
}

impl FineTuned {
    pub fn new(
        settings: &Encoder,
        pair: &Pair,
        (inputs, config): (&Inputs, &Config),
        shapes: &mut Shapes,
    ) -> Self {
        let tuned = Tuned::new(settings.tuned_layers, config, shapes);
        let columns = vote_columns(pair);
        let columns = if settings.antecedents && columns > 1 { columns } else { 0 };
        let votes = settings.tuned_layers * config.num_attention_heads * columns;
        let output = Linear::zeros(shapes, 2 * (config.hidden_size + votes), pair.class_count());
        Self {
            encoder: inputs.loaded.clone(),
            precision: settings.precision,
            tuned,
            columns,
            output,
        }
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

    /// `genders` is `[inputs · tokens, columns]`.
    fn votes(&self, attention: Tensor<2>, genders: Tensor<2>) -> [Tensor<2>; 2] {
        let inputs = attention.dims()[0];
        let tokens = genders.dims()[0] / inputs;
        let sums = attention.reshape([inputs as i32, -1, tokens as i32]).matmul(genders.reshape([
            inputs,
            tokens,
            self.columns,
        ]));
        let weight = sums.clone().narrow(2, 0, 1);
        let votes = vote(sums.narrow(2, 1, self.columns - 1), weight.clone());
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
            let mut genders = example.features.to_f32_vec();
            genders.resize(longest * self.columns, 0.0);
            genders
        };
        let genders = (self.columns > 0)
            .then(|| batch.floats(examples.iter().flat_map(padded), self.columns));
        #[cfg(feature = "wgpu")]
        let ids = {
            let inputs: Vec<_> = examples.iter().map(|example| &example.input).collect();
            crate::pretrained::TokenIds::new(batch, &inputs, &self.encoder.wait().config)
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
                    self.tuned.on_gpu(graph, adapter, below)
                }
            };
            let votes = genders.map(|genders| self.votes(attention, graph.constant(genders)));
            let features =
                Tensor::cat([states].into_iter().chain(votes.into_iter().flatten()).collect(), 1);
            NetworkOutput { logits: self.output.apply(graph, features), focus: None }
        })
    }

    fn initial_weights(&self, _: &Dataset) -> Result<InitialWeights> {
        self.encoder.wait().top_layers(&self.tuned)
    }

    fn head(&self) -> Vec<Id> {
        vec![self.output.weight, self.output.bias]
    }

    fn is_slow(&self) -> bool {
        true
    }
}
