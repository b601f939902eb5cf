//! One step of training.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;

use super::optimiser::Learner;
use super::schedule::{Draw, generator};
use crate::features::Example;
use crate::graph::{self, Graph};
use crate::{Error, Model, Processor, Result};

/// The batch's mean cross-entropy, with each example weighted by its class.
pub(crate) fn loss(
    graph: &Graph<'_>,
    logits: Tensor<2>,
    batch: &[&Example],
    class_weights: &[f32],
) -> Tensor<1> {
    let mut targets = vec![0.0; batch.len() * class_weights.len()];
    for (row, example) in targets.chunks_exact_mut(class_weights.len()).zip(batch) {
        if let Some(class) = example.class {
            row[class.0] = -class_weights[class.0] / batch.len() as f32;
        }
    }
    (log_softmax(logits, 1) * graph.constant(targets, [batch.len(), class_weights.len()])).sum()
}

/// Takes steps on one network. [`super::run`] drives it; on its own it serves benchmarks.
pub struct Stepper<'a> {
    pub(super) model: &'a Model,
    pub(super) processor: &'a Processor,
    pub(super) class_weights: Vec<f32>,
    pub(super) seed: u64,
    pub(super) learner: Learner,
}

impl<'a> Stepper<'a> {
    /// Starts from a copy of the model's first member, with the model's own training settings.
    pub fn new(model: &'a Model, processor: &'a Processor, class_weights: Vec<f32>) -> Self {
        let learner = Learner::new(model.members[0].clone());
        Self { model, processor, class_weights, seed: model.training().seed, learner }
    }

    /// Learns from one batch, and returns its loss before the step.
    pub fn step(&mut self, batch: &[&Example]) -> Result<f64> {
        let mut graph = Graph::new(&self.learner.weights, self.processor, true);
        let mut noise = generator(self.seed, Draw::Noise(self.learner.steps));
        let logits = self.model.network.forward(&mut graph, batch, Some(&mut noise)).logits;
        let loss = loss(&graph, logits, batch, &self.class_weights);
        let gradients = graph.backward(&loss)?;
        let loss = graph::values(loss)?[0];
        if !loss.is_finite() {
            return Err(Error::Diverged(self.learner.steps + 1));
        }
        self.learner.update(self.model.training(), &gradients);
        Ok(loss.into())
    }
}
