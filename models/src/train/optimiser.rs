//! AdaGrad and Adam.
//!
//! Rows of a table that a batch does not use are left alone, with their moments and without decay,
//! as in PyTorch's sparse optimisers. So a step costs the same whatever the vocabulary.

use rayon::prelude::*;

use super::{Optimiser, Training};
use crate::parameters::{Gradient, Matrix, Parameters};
use crate::vector;

const EPSILON: f32 = 1e-8;
const BETAS: (f32, f32) = (0.9, 0.999);
/// With fewer values than this, waking another thread costs more than it saves.
const PARALLEL_VALUES: usize = 1 << 18;

/// A network's weights while it learns.
#[derive(Clone)]
pub(super) struct Learner {
    pub weights: Parameters,
    /// The running mean of each gradient; Adam only.
    pub means: Parameters,
    /// The sum (AdaGrad) or running mean (Adam) of each squared gradient.
    pub squares: Parameters,
    pub steps: usize,
}

impl Learner {
    pub fn new(weights: Parameters) -> Self {
        Self { means: weights.zeros_like(), squares: weights.zeros_like(), weights, steps: 0 }
    }

    pub fn update(&mut self, training: &Training, gradients: &[Gradient]) {
        self.steps += 1;
        let unbias = |beta: f32| 1.0 - beta.powf(self.steps as f32);
        let rule = Rule {
            optimiser: training.optimiser,
            decay: (2.0 * training.l2 + training.weight_decay) as f32,
            rate: training.learning_rate as f32,
            unbias: (1.0 / unbias(BETAS.0), 1.0 / unbias(BETAS.1)),
        };
        let is_small =
            gradients.iter().map(|gradient| gradient.values.len()).sum::<usize>() < PARALLEL_VALUES;
        (&mut self.weights.0, &mut self.means.0, &mut self.squares.0, gradients)
            .into_par_iter()
            .with_min_len(if is_small { gradients.len() } else { 1 })
            .for_each(|(weights, means, squares, gradient)| {
                rule.apply(weights, means, squares, gradient)
            });
    }
}

struct Rule {
    optimiser: Optimiser,
    decay: f32,
    rate: f32,
    unbias: (f32, f32),
}

impl Rule {
    fn apply(
        &self,
        weights: &mut Matrix,
        means: &mut Matrix,
        squares: &mut Matrix,
        gradient: &Gradient,
    ) {
        vector::widely(
            #[inline(always)]
            || {
                for (start, values) in gradient.runs(weights.columns) {
                    let run = start..start + values.len();
                    let (weights, squares) =
                        (&mut weights.values[run.clone()], &mut squares.values[run.clone()]);
                    match self.optimiser {
                        Optimiser::Adagrad => self.adagrad(weights, squares, values),
                        Optimiser::Adam => {
                            self.adam(weights, &mut means.values[run], squares, values)
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn adagrad(&self, weights: &mut [f32], squares: &mut [f32], values: &[f32]) {
        for ((weight, square), value) in weights.iter_mut().zip(squares).zip(values) {
            let gradient = value + self.decay * *weight;
            *square += gradient * gradient;
            *weight -= self.rate * gradient / (square.sqrt() + EPSILON);
        }
    }

    #[inline(always)]
    fn adam(&self, weights: &mut [f32], means: &mut [f32], squares: &mut [f32], values: &[f32]) {
        for (((weight, mean), square), value) in
            weights.iter_mut().zip(means).zip(squares).zip(values)
        {
            let gradient = value + self.decay * *weight;
            *mean = BETAS.0 * *mean + (1.0 - BETAS.0) * gradient;
            *square = BETAS.1 * *square + (1.0 - BETAS.1) * gradient * gradient;
            *weight -=
                self.rate * self.unbias.0 * *mean / ((self.unbias.1 * *square).sqrt() + EPSILON);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The weights of a three-row table after its last row has had the gradients 3 and then 4.
    fn after_two_steps(training: Training) -> Vec<f32> {
        let mut learner =
            Learner::new(Parameters(vec![Matrix { columns: 1, values: vec![1.0; 3] }]));
        for value in [3.0, 4.0] {
            let mut gradient = Gradient::default();
            gradient.add_row(2, &[value], 1.0);
            learner.update(&Training { learning_rate: 0.1, ..training.clone() }, &[gradient]);
        }
        learner.weights.0.remove(0).values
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
