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
use rayon::prelude::*;

use super::settings::{Encoder, vote_columns};
use super::votes::vote;
use crate::Result;
#[cfg(feature = "wgpu")]
use crate::device::adapter::{Adapter, buffer, tensor};
use crate::device::{Batch, Graph, Id, Shapes, Store};
use crate::features::{Dataset, Encoded, Example};
use crate::layers::Linear;
use crate::layers::transformer::pruning::ALWAYS;
use crate::layers::transformer::tuned::{Marked, Tuned};
use crate::layers::transformer::{Config, Group};
use crate::networks::{Forward, InitialWeights, Inputs, Network, NetworkOutput};
use crate::pretrained::Pretrained;
use crate::simd::{Matrix, Precision};

/// The number of inputs that a thread takes together. It is fixed, so that the model does not
/// depend on the number of threads.
const GROUP: usize = 2;
/// The number of such groups that are joined once their tokens are pruned.
const JOINED: usize = 2;
/// How much more a noun's attention counts in pruning, since only nouns vote.
const NOUN_PRIORITY: f32 = 2.0;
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
    kept_tokens: Option<usize>,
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
            kept_tokens: settings.pruned_to(config),
            tuned,
            columns,
            output,
        }
    }

    /// What each token's attention is multiplied by in pruning.
    fn priorities(&self, Encoded { input, features, .. }: &Encoded) -> Vec<f32> {
        let is_noun = |at: usize| self.columns > 0 && features[at * self.columns].to_f32() > 0.0;
        let priority = |at: usize| match at {
            _ if at == 0 || input.marks.contains(&at) => ALWAYS,
            _ if is_noun(at) => NOUN_PRIORITY,
            _ => 1.0,
        };
        (0..input.tokens.len()).map(priority).collect()
    }

    /// Also gives the gender features of the tokens that the tuned layers have read, if they are any.
    fn on_host<'a>(
        &self,
        graph: &mut Graph<'a>,
        weights: &'a crate::device::Parameters,
        examples: &[Arc<Encoded>],
    ) -> (Marked, Option<Tensor<2>>) {
        let (encoder, frozen) = (self.encoder.wait(), self.tuned.frozen());
        encoder.pack(frozen, self.precision).expect(CHECKED);
        let inputs: Vec<_> = examples.iter().map(|example| &example.input).collect();
        let below = |inputs: &[_]| encoder.below(inputs, frozen, self.precision).expect(CHECKED);
        let groups: Vec<_> = inputs.par_chunks(GROUP).with_max_len(1).map(below).collect();

        let (joined, count) = self.kept_tokens.map_or((1, usize::MAX), |count| (JOINED, count));
        let priorities: Vec<_> = examples.iter().map(|example| self.priorities(example)).collect();
        let heads = encoder.config.num_attention_heads;
        let pruned = groups.chunks(joined).zip(priorities.chunks(joined * GROUP));
        let (groups, kept): (_, Vec<_>) = pruned
            .map(|(groups, priorities)| Group::pruned(groups, priorities, heads, count))
            .unzip();
        let (kept, mut values) = (kept.concat(), Vec::new());
        let longest = kept.iter().map(Vec::len).max().unwrap_or(0);
        for (example, positions) in examples.iter().zip(kept) {
            let end = values.len() + longest * self.columns;
            let row =
                |at: usize| example.features[at * self.columns..][..self.columns].to_f32_vec();
            values.extend(positions.into_iter().flat_map(row));
            values.resize(end, 0.0);
        }
        let genders =
            (self.columns > 0).then(|| Graph::on_host(Matrix { columns: self.columns, values }));
        (self.tuned.on_host((graph, weights), groups, self.precision), genders)
    }

    /// The same on a GPU: this puts the examples into the `batch`, and gives the pass over them.
    #[cfg(feature = "wgpu")]
    fn on_gpu<'a>(
        &'a self,
        examples: &[Arc<Encoded>],
        batch: &mut Batch,
    ) -> impl FnOnce(&mut Graph<'_>, &'static Adapter) -> (Marked, Option<Tensor<2>>) + use<'a>
    {
        let inputs: Vec<_> = examples.iter().map(|example| &example.input).collect();
        let longest = inputs.iter().map(|input| input.tokens.len()).max().unwrap_or(0);
        let ids = crate::pretrained::TokenIds::new(batch, &inputs, &self.encoder.wait().config);
        let mut by_token = |columns: usize, of: &dyn Fn(&Encoded) -> Vec<f32>| {
            let padded = |example: &Arc<Encoded>| {
                of(example).into_iter().chain(std::iter::repeat(0.0)).take(longest * columns)
            };
            batch.floats(examples.iter().flat_map(padded), columns)
        };
        let genders = (self.columns > 0)
            .then(|| by_token(self.columns, &|example| example.features.to_f32_vec()));
        let pruning =
            self.kept_tokens.map(|count| (count, by_token(1, &|example| self.priorities(example))));
        move |graph, adapter| {
            let resident = self.encoder.wait().resident(adapter, self.precision).expect(CHECKED);
            let (mut attention, mut genders) = (None, genders.map(|own| graph.constant(own)));
            let wanted = pruning.is_some().then_some(&mut attention);
            let mut below = resident.below(graph.batch, ids, self.tuned.frozen(), wanted);
            if let Some((attention, (count, priorities))) = attention.zip(pruning) {
                let kept = below.prune(&attention, &buffer(graph.constant(priorities)), count);
                genders = genders.map(|all| tensor(kept.of(&buffer(all))));
            }
            (self.tuned.on_gpu(graph, adapter, below), genders)
        }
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
        #[cfg(feature = "wgpu")]
        let on_gpu = self.on_gpu(&examples, batch);
        #[cfg(not(feature = "wgpu"))]
        let _ = batch;
        Box::new(move |graph| {
            let (Marked { states, attention }, genders) = match graph.weights {
                Store::Host(weights) => self.on_host(graph, weights, &examples),
                #[cfg(feature = "wgpu")]
                Store::Gpu(adapter, _) => on_gpu(graph, adapter),
            };
            let votes = genders.map(|genders| self.votes(attention, genders));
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
