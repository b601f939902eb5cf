//! The top layers of an encoder as a part of a network, whose weights learn.

use std::sync::Arc;

use burn::tensor::Tensor;
use rayon::prelude::*;

use super::backward::PartialGradient;
use super::cpu::{Dense, Tape};
#[cfg(feature = "wgpu")]
use super::gpu;
use super::{Affine, Config, Group, Layer, Span};
#[cfg(feature = "wgpu")]
use crate::device::{GpuGradient, adapter::Adapter, adapter::Buffer};
use crate::device::{Graph, HostGradient, Id, Parameters, Shapes};
use crate::simd::{Matrix, Packed, Precision};

pub(crate) struct Tuned {
    pub layers: Vec<Layer<Affine<Id>>>,
    config: Config,
}

/// What the layers make of a batch.
pub(crate) struct Marked {
    /// `[inputs, marks · width]`, after the last layer.
    pub states: Tensor<2>,
    /// `[inputs, layers · heads · marks · tokens]`, with the tokens padded to the longest.
    pub attention: Tensor<2>,
}

impl Tuned {
    pub fn new(count: usize, config: &Config, shapes: &mut Shapes) -> Self {
        let layer = |index: usize| {
            Layer::parts(config).map(|(part, rows, columns)| {
                let outputs = if rows == 1 { columns } else { rows };
                Affine {
                    weights: shapes.add(format!("layer.{index}.{part}.weight"), rows, columns, 0.0),
                    bias: shapes.add(format!("layer.{index}.{part}.bias"), 1, outputs, 0.0),
                }
            })
        };
        let all = config.num_hidden_layers;
        Self { layers: (all - count..all).map(layer).collect(), config: config.clone() }
    }

    /// The layers of the encoder below these.
    pub fn frozen(&self) -> usize {
        self.config.num_hidden_layers - self.layers.len()
    }

    /// The weights learn in f32, and each pass rounds them to the type of the states' factors.
    #[cfg(feature = "wgpu")]
    pub fn on_gpu(
        &self,
        graph: &mut Graph<'_>,
        adapter: &Adapter,
        mut states: gpu::States,
    ) -> Marked {
        let (mut passes, mut attention, mut marked) = (Vec::new(), None, None);
        for (index, layer) in self.layers.iter().enumerate() {
            let weights = gpu::Weights::new(
                adapter,
                layer.map(|part| part.map(|id| graph.buffer(id))),
                states.dtype(),
            );
            let tape = states.advance(&weights, &self.config);
            states.layout.collect(tape.attention(), &mut attention, [index, self.layers.len()]);
            passes.extend(graph.is_training.then_some((weights, tape)));
        }
        states.layout.collect(states.values(), &mut marked, [0, 1]);
        let (layers, config) = (self.layers.clone(), self.config.clone());
        let backward = move |upstream: Vec<Buffer>| {
            let found = gpu::backward(
                &states.layout,
                passes,
                [0, 1].map(|at| upstream[at].clone()),
                &config,
            );
            let (mut ids, mut values) = (Vec::new(), Vec::new());
            for (layer, gradients) in layers.iter().rev().zip(found) {
                layer.map(|part| part.map(|id| ids.push(id)));
                gradients.map(|part| part.map(|own| values.push(own)));
            }
            let gradient = |(id, values)| GpuGradient {
                id,
                values,
                bags: None,
                scale: gpu::LOSS_SCALE.recip(),
            };
            ids.into_iter().zip(values).map(gradient).collect()
        };
        let mut outputs =
            graph.gpu_layer(marked.into_iter().chain(attention).collect(), Box::new(backward));
        Marked { attention: outputs.remove(1), states: outputs.remove(0) }
    }

    /// What `pack` makes of each dense part's weights and bias.
    fn packed<D: Send>(
        &self,
        weights: &Parameters,
        pack: impl Fn(&Matrix, &[f32]) -> D + Sync,
    ) -> Vec<Layer<D, Affine>> {
        let layer = |layer: &Layer<Affine<Id>>| {
            layer.map_parts(
                |dense| pack(&weights[dense.weights], &weights[dense.bias].values),
                |norm| norm.map(|id| weights[id].clone()),
            )
        };
        self.layers.par_iter().with_max_len(1).map(layer).collect()
    }

    /// `groups` have the states under these layers.
    pub fn on_host<'a>(
        &self,
        (graph, weights): (&mut Graph<'a>, &'a Parameters),
        groups: Vec<Group>,
        precision: Precision,
    ) -> Marked {
        // Waiting for another thread to pack could deadlock the pool, so each may pack at first.
        let cached = graph.packed.and_then(|cache| cache.get()?.clone().downcast().ok());
        let layers: Arc<Vec<_>> = cached.unwrap_or_else(|| {
            self.packed(weights, |weights, bias| Dense::new(weights, bias, precision)).into()
        });
        if let Some(cache) = graph.packed {
            _ = cache.set(layers.clone());
        }
        let is_training = graph.is_training;
        let forward = |Group { mut states, mut spans }| {
            let mut tapes = Vec::new();
            for (index, layer) in layers.iter().enumerate() {
                let tape = is_training.then(|| tapes.push_mut(Tape::default()));
                let is_last = index + 1 == layers.len();
                states = layer.apply(&states, &mut spans, is_last, &self.config, tape);
            }
            (Group { states, spans }, tapes)
        };
        let passes: Vec<_> = groups.into_par_iter().with_max_len(1).map(forward).collect();

        let spans = || passes.iter().flat_map(|(group, _)| &group.spans);
        let (inputs, longest) = (spans().count(), spans().map(|span| span.rows.len()).max());
        let padded = |row: &[f32]| {
            let mut row = row.to_vec();
            row.resize(longest.unwrap_or(0), 0.0);
            row
        };
        let attention = spans().flat_map(|span| span.attention.chunks(span.rows.len()));
        let states = passes.iter().flat_map(|(group, _)| &group.states.values).copied();
        let outputs = [states.collect::<Vec<_>>(), attention.flat_map(padded).collect()]
            .map(|values| Matrix { columns: values.len() / inputs, values });
        let columns = outputs.each_ref().map(|output| output.columns);
        let own = Self { layers: self.layers.clone(), config: self.config.clone() };
        let backward = move |upstream: Vec<Vec<f32>>, gradients: &mut [HostGradient]| {
            let mut upstream =
                upstream.iter().zip(columns).map(|(all, columns)| all.chunks(columns));
            let mut upstream = upstream.next().into_iter().flatten().zip(upstream.flatten());
            let of_group = |pass: (Group, _)| {
                let own: Vec<_> = upstream.by_ref().take(pass.0.spans.len()).collect();
                (pass, own)
            };
            own.backward(weights, passes.into_iter().map(of_group).collect(), precision, gradients);
        };
        let mut outputs = graph.host_layer(outputs.into(), Box::new(backward));
        Marked { attention: outputs.remove(1), states: outputs.remove(0) }
    }

    fn backward(
        &self,
        weights: &Parameters,
        passes: Vec<GroupPass<'_>>,
        precision: Precision,
        gradients: &mut [HostGradient],
    ) {
        let layers = self
            .packed(weights, |weights, _| Packed::right(weights.view().transposed(), precision));
        let backward = |((Group { states, spans }, tapes), upstream): GroupPass<'_>| {
            let values = upstream.iter().flat_map(|(of_states, _)| *of_states).copied().collect();
            let (mut gradient, mut partials) = (Matrix { values, ..states }, Vec::new());
            let unpadded = |(span, (_, padded)): (&Span, &(_, &[f32]))| -> Vec<f32> {
                let rows = padded.chunks(padded.len() * span.rows.len() / span.attention.len());
                rows.flat_map(|row| &row[..span.rows.len()]).copied().collect()
            };
            let of_attention: Vec<_> = spans.iter().zip(&upstream).map(unpadded).collect();
            for (index, (layer, tape)) in layers.iter().zip(tapes).enumerate().rev() {
                let own = of_attention
                    .iter()
                    .flat_map(|all| all.chunks(all.len() / layers.len()).nth(index));
                let own: Vec<_> = own.collect();
                layer
                    .backward(&mut gradient, &own, (&spans, tape), index == 0, &self.config)
                    .map(|partial| partials.push(partial));
            }
            partials
        };
        let partials: Vec<_> = passes.into_par_iter().with_max_len(1).map(backward).collect();
        let mut ids = Vec::new();
        self.layers.iter().rev().for_each(|layer| _ = layer.map(|part| ids.push(part)));
        let sum = |(part, spare)| {
            PartialGradient::sum(&partials.iter().map(|own| &own[part]).collect::<Vec<_>>(), spare)
        };
        let spare = ids.iter().map(|ids| std::mem::take(&mut gradients[ids.weights.0].values));
        let spare: Vec<_> = spare.collect();
        let sums: Vec<_> = spare.into_par_iter().enumerate().with_max_len(1).map(sum).collect();
        for (ids, sums) in ids.into_iter().zip(sums) {
            gradients[ids.weights.0].add_dense(sums.weights);
            gradients[ids.bias.0].add_dense(sums.bias);
        }
    }
}

/// A group's forward pass, and the gradients of each input's marked states and attention.
type GroupPass<'a> = ((Group, Vec<Tape>), Vec<(&'a [f32], &'a [f32])>);
