//! One step's rule for a weight, and its kernel for the CPU.

use super::super::Plan;
use crate::device::{HostGradient, Id};
use crate::hyperparameters::Optimiser;
use crate::simd::{self, Matrix};

pub(super) const EPSILON: f32 = 1e-8;
pub(super) const BETAS: (f32, f32) = (0.9, 0.999);

pub(super) struct Rule {
    pub optimiser: Optimiser,
    /// The factor of a weight in its own gradient.
    pub decay: f32,
    /// What AdamW multiplies a weight by.
    pub shrink: f32,
    pub rate: f32,
    /// Adam's bias corrections.
    pub unbias: (f32, f32),
    /// What clipping multiplies the gradient by on the CPU.
    pub scale: f32,
}

impl Rule {
    /// AdamW spares the matrices of one row, which are biases and the gains of normalisations.
    pub fn new(plan: &Plan<'_>, step: usize, id: Id, rows: usize) -> Self {
        let unbias = |beta: f32| 1.0 / (1.0 - beta.powf(step as f32));
        let (training, rate) = (plan.training, plan.rate(id, step - 1));
        let (coupled, decoupled) = match training.optimiser {
            Optimiser::AdamW => (0.0, if rows > 1 { training.weight_decay } else { 0.0 }),
            _ => (training.weight_decay, 0.0),
        };
        Self {
            optimiser: training.optimiser,
            decay: (2.0 * training.l2 + coupled) as f32,
            shrink: (1.0 - rate * decoupled) as f32,
            rate: rate as f32,
            unbias: (unbias(BETAS.0), unbias(BETAS.1)),
            scale: 1.0,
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
                        Optimiser::Adam | Optimiser::AdamW => {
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
            let gradient = self.scale * value + self.decay * *weight;
            *square += gradient * gradient;
            *weight -= self.rate * gradient / (square.sqrt() + EPSILON);
        }
    }

    #[inline(always)]
    fn adam(&self, weights: &mut [f32], means: &mut [f32], squares: &mut [f32], values: &[f32]) {
        for (((weight, mean), square), value) in
            weights.iter_mut().zip(means).zip(squares).zip(values)
        {
            let gradient = self.scale * value + self.decay * *weight;
            *mean = BETAS.0 * *mean + (1.0 - BETAS.0) * gradient;
            *square = BETAS.1 * *square + (1.0 - BETAS.1) * gradient * gradient;
            *weight = self.shrink * *weight
                - self.rate * self.unbias.0 * *mean / ((self.unbias.1 * *square).sqrt() + EPSILON);
        }
    }
}
