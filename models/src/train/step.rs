//! One step of training: its batch is collated on the host, and then queued on the device.

use burn::tensor::Tensor;

use super::Plan;
use super::optimiser::OptimiserState;
use super::schedule::{Stream, generator};
use crate::device::{Batch, Floats, Gradients, Graph, HostGradient, Parameters, Store};
use crate::features::Example;
use crate::layers::cross_entropy;
use crate::networks::{Forward, Network};
use crate::{Device, Error, Result};

/// A step that needs nothing more from the host: one batch, or several to accumulate.
pub(crate) struct Collated<'a>(Vec<Part<'a>>);

struct Part<'a> {
    batch: Batch,
    forward: Forward<'a>,
    /// At each example's class, its weight in the loss.
    targets: Floats,
    offsets: Option<Floats>,
}

pub(crate) struct Collator<'a> {
    network: &'a dyn Network,
    device: Device,
    class_weights: Vec<f32>,
    pub seed: u64,
    /// The most examples in one forward pass.
    pub batch: usize,
    /// What is added to each class's logit (Menon et al. 2021).
    pub offsets: Option<Vec<f32>>,
}

impl<'a> Collator<'a> {
    pub fn new(
        network: &'a dyn Network,
        device: Device,
        class_weights: Vec<f32>,
        seed: u64,
    ) -> Self {
        Self { network, device, class_weights, seed, batch: usize::MAX, offsets: None }
    }

    /// The loss is the examples' mean cross-entropy, each weighted by its class.
    pub fn collate(&self, examples: &[Example], step: usize) -> Collated<'a> {
        let (classes, mut noise) =
            (self.class_weights.len(), generator(self.seed, Stream::Noise(step)));
        let part = |part: &[Example]| {
            let mut batch = self.device.batch(true);
            let forward = self.network.collate(part, &mut batch, Some(&mut noise));
            let targets = part.iter().flat_map(|example| {
                let target = |(class, weight): (usize, &f32)| match example.class {
                    Some(gold) if gold.0 == class => weight / examples.len() as f32,
                    _ => 0.0,
                };
                self.class_weights.iter().enumerate().map(target)
            });
            let targets = batch.floats(targets, classes);
            let offsets = self.offsets.clone().map(|offsets| batch.floats(offsets, classes));
            Part { batch, forward, targets, offsets }
        };
        Collated(examples.chunks(self.batch).map(part).collect())
    }
}

/// Takes steps without waiting for them.
pub(crate) struct Trainer {
    pub state: OptimiserState,
    device: Device,
    /// The losses that have not been read yet.
    losses: Vec<Tensor<2>>,
    /// The last step's gradients, whose memory the next step takes.
    spare: Vec<HostGradient>,
}

impl Trainer {
    pub fn new(weights: Parameters, device: &Device) -> Self {
        Self::resume(OptimiserState::new(weights, device), device)
    }

    pub(super) fn resume(state: OptimiserState, device: &Device) -> Self {
        Self { state, device: device.clone(), losses: Vec::new(), spare: Vec::new() }
    }

    pub fn step(&mut self, Collated(parts): Collated<'_>, plan: &Plan<'_>) {
        let (mut sum, mut losses) = (None::<Gradients>, Vec::new());
        for Part { batch, forward, targets, offsets } in parts {
            let mut graph = Graph::new(self.state.weights(), &batch, true);
            let mut logits = forward(&mut graph).logits;
            if let Some(offsets) = offsets {
                logits = logits + graph.constant(offsets);
            }
            let loss = cross_entropy(&graph, logits, graph.constant(targets));
            match (graph.backward(&loss, std::mem::take(&mut self.spare)), &mut sum) {
                (gradients, Some(sum)) => sum.add(gradients),
                (gradients, None) => sum = Some(gradients),
            }
            losses.push(loss.without_autodiff());
        }
        self.spare = self.state.update(plan, sum.expect("a step has examples"));
        self.losses.extend(losses.into_iter().reduce(|all, more| Tensor::cat(vec![all, more], 0)));
    }

    /// Frees all else.
    pub(super) fn into_weights(self) -> Store<'static> {
        let [weights, ..] = self.state.stores;
        weights
    }

    /// Waits for the steps since the last call, and gives the loss before each.
    pub fn losses(&mut self) -> Result<Vec<f64>> {
        let first_step = self.state.steps + 1 - self.losses.len();
        let loss = |(parts, step): (Vec<f32>, usize)| {
            Some(parts.into_iter().map(f64::from).sum())
                .filter(|loss: &f64| loss.is_finite())
                .ok_or(Error::Diverged(step))
        };
        self.device
            .read(std::mem::take(&mut self.losses))?
            .into_iter()
            .zip(first_step..)
            .map(loss)
            .collect()
    }
}
