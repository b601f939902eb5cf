//! One step's rule for a weight, and its kernel for the CPU.

use crate::device::HostGradient;
use crate::hyperparameters::{Optimiser, Training};
use crate::simd::{self, Matrix};

pub(super) const EPSILON: f32 = 1e-8;
pub(super) const BETAS: (f32, f32) = (0.9, 0.999);

pub(super) struct Rule {
    pub optimiser: Optimiser,
    pub decay: f32,
    pub rate: f32,
    /// Adam's bias corrections.
    pub unbias: (f32, f32),
}

impl Rule {
    pub fn new(training: &Training, step: usize) -> Self {
        let unbias = |beta: f32| 1.0 / (1.0 - beta.powf(step as f32));
        Self {
            optimiser: training.optimiser,
            decay: (2.0 * training.l2 + training.weight_decay) as f32,
            rate: training.learning_rate as f32,
            unbias: (unbias(BETAS.0), unbias(BETAS.1)),
        }
    }

    pub fn apply(
        &self,
        weights: &mut Matrix,
        means: &mut Matrix,
        squares: &mut Matrix,
        gradient: &HostGradient,
    ) {
        simd::vectorised(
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
