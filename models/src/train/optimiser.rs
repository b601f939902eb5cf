//! AdaGrad, Adam and AdamW.
//!
//! Rows of a table that a batch does not use are left alone, with their moments and without decay,
//! as in PyTorch's sparse optimisers. So a step costs the same whatever the vocabulary.

#[cfg(feature = "wgpu")]
mod clipping;
#[cfg(feature = "wgpu")]
mod gpu;
mod rule;

use std::borrow::Cow;

use rayon::prelude::*;
use rule::Rule;

use super::Plan;
use crate::device::{Device, Gradients, HostGradient, Id, Parameters, Store};

/// With fewer values than this, waking another thread costs more than it saves.
const PARALLEL_VALUES: usize = 1 << 18;

/// A network's weights while they learn, all on its device.
pub(crate) struct OptimiserState {
    /// The weights; the running mean of each gradient, for Adam; and the sum (AdaGrad) or running
    /// mean (Adam) of each squared gradient.
    pub stores: [Store<'static>; 3],
    pub steps: usize,
}

impl OptimiserState {
    pub fn new(weights: Parameters, device: &Device) -> Self {
        let (means, squares) = (weights.zeros_like(), weights.zeros_like());
        Self::resume([weights, means, squares], 0, device)
    }

    pub fn resume(sets: [Parameters; 3], steps: usize, device: &Device) -> Self {
        Self { stores: sets.map(|set| Store::new(Cow::Owned(set), device)), steps }
    }

    pub fn weights(&self) -> &Store<'static> {
        &self.stores[0]
    }

    /// Gives back gradients that are on the host.
    pub fn update(&mut self, plan: &Plan<'_>, gradients: Gradients) -> Vec<HostGradient> {
        self.steps += 1;
        let (steps, most) = (self.steps, plan.training.clip as f32);
        let rule = |id, rows| Rule::new(plan, steps, id, rows);
        match (&mut self.stores, gradients) {
            (
                [Store::Host(weights), Store::Host(means), Store::Host(squares)],
                Gradients::Host(gradients),
            ) => {
                let scale = HostGradient::clipping(&gradients, most);
                let is_small =
                    gradients.iter().map(|gradient| gradient.values.len()).sum::<usize>()
                        < PARALLEL_VALUES;
                (
                    &mut weights.to_mut().0,
                    &mut means.to_mut().0,
                    &mut squares.to_mut().0,
                    &gradients,
                )
                    .into_par_iter()
                    .with_min_len(if is_small { gradients.len() } else { 1 })
                    .with_max_len(1)
                    .enumerate()
                    .for_each(|(index, (weights, means, squares, gradient))| {
                        Rule { scale, ..rule(Id(index), weights.rows()) }
                            .apply(weights, means, squares, gradient)
                    });
                gradients
            }
            #[cfg(feature = "wgpu")]
            (stores, gradients) => {
                gpu::update(rule, most, stores, gradients);
                Vec::new()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hyperparameters::{Optimiser, Training};
    use crate::simd::Matrix;

    /// The weights of a three-row table after its last row has had the gradients 3 and then 4.
    fn after_two_steps(training: Training) -> Vec<f32> {
        let mut state = OptimiserState::new(
            Parameters(vec![Matrix { columns: 1, values: vec![1.0; 3] }]),
            &Device::cpu(),
        );
        for value in [3.0, 4.0] {
            let mut gradient = HostGradient::default();
            gradient.add_row(2, &[value], 1.0);
            let training = &Training { learning_rate: 0.1, ..training.clone() };
            state.update(
                &Plan { training, head: Vec::new(), steps: 2 },
                Gradients::Host(vec![gradient]),
            );
        }
        state.weights().to_host().unwrap().0[0].values.clone()
    }

    #[test]
    fn steps_follow_the_published_rules_and_touch_only_used_rows() {
        let adagrad = Training { optimiser: Optimiser::Adagrad, ..Training::default() };
        let adam_second = (0.09 * 3.0 + 0.1 * 4.0)
            / 0.19
            / ((0.000_999 * 9.0 + 0.001 * 16.0) / 0.001_999f32).sqrt();
        for (training, expected) in [
            (adagrad.clone(), 1.0 - 0.1 - 0.1 * 4.0 / 5.0),
            (
                Training { l2: 0.25, weight_decay: 0.5, ..adagrad },
                0.9 - 0.1 * 4.9 / 4.9f32.hypot(4.0),
            ),
            (Training::default(), 0.9 - 0.1 * adam_second),
        ] {
            let weights = after_two_steps(training);
            assert_eq!(weights[..2], [1.0, 1.0]);
            assert!((weights[2] - expected).abs() < 1e-5, "{} is not {expected}", weights[2]);
        }
    }
}
