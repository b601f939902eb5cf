//! One step of training: its batch is collated on the host, and then queued on the device.

use burn::tensor::Tensor;

use super::optimiser::State;
use super::schedule::{Stream, generator};
use crate::device::{Batch, Floats, Graph, Parameters};
use crate::features::Example;
use crate::hyperparameters::Training;
use crate::layers::cross_entropy;
use crate::networks::{Forward, Network};
use crate::{Device, Error, Result};

/// A step that needs nothing more from the host.
pub(crate) struct Collated<'a> {
    batch: Batch,
    forward: Forward<'a>,
    /// At each example's class, its weight in the loss.
    targets: Floats,
}

pub(crate) struct Collator<'a> {
    pub network: &'a dyn Network,
    pub device: Device,
    pub class_weights: Vec<f32>,
    pub seed: u64,
}

impl<'a> Collator<'a> {
    /// The loss is the examples' mean cross-entropy, each weighted by its class.
    pub fn collate(&self, examples: &[Example], step: usize) -> Collated<'a> {
        let (mut batch, mut noise) =
            (self.device.batch(true), generator(self.seed, Stream::Noise(step)));
        let forward = self.network.collate(examples, &mut batch, Some(&mut noise));
        let targets = examples.iter().flat_map(|example| {
            let target = |(class, weight): (usize, &f32)| match example.class {
                Some(gold) if gold.0 == class => weight / examples.len() as f32,
                _ => 0.0,
            };
            self.class_weights.iter().enumerate().map(target)
        });
        Collated { targets: batch.floats(targets, self.class_weights.len()), batch, forward }
    }
}

/// Takes steps without waiting for them.
pub(crate) struct Trainer {
    pub state: State,
    device: Device,
    /// The losses that have not been read yet.
    losses: Vec<Tensor<2>>,
}

impl Trainer {
    pub fn new(weights: Parameters, device: &Device) -> Self {
        Self::resume(State::new(weights, device), device)
    }

    pub(super) fn resume(state: State, device: &Device) -> Self {
        Self { state, device: device.clone(), losses: Vec::new() }
    }

    pub fn step(
        &mut self,
        Collated { batch, forward, targets }: Collated<'_>,
        training: &Training,
    ) {
        let mut graph = Graph::new(self.state.weights(), &batch, true);
        let logits = forward(&mut graph).logits;
        let loss = cross_entropy(&graph, logits, graph.constant(targets));
        let gradients = graph.backward(&loss);
        self.state.update(training, gradients);
        self.losses.push(loss.without_autodiff());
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
