//! Coordinate search over weights, temperatures and biases, on the objective itself.
//!
//! Macro-recall is a step function, so there is no gradient to follow. Starting from equal weights,
//! each parameter in turn takes the best of a few moves, which shrink when none of them helps.

use rayon::prelude::*;

use super::sample::Sample;
use super::{Correction, Objective, TIE, Tuning};
use crate::mix::{Mix, Mixing, softmax};

/// The moves of a parameter, in steps. Of equally good ones, the first is taken.
const MOVES: [f64; 6] = [1.0, -1.0, 2.0, -2.0, 4.0, -4.0];
const STEPS: [f64; 3] = [0.25, 0.1, 0.03];
const FINER_STEPS: [f64; 2] = [0.01, 0.003];
const SWEEPS_PER_STEP: usize = 3;

struct Search<'a> {
    sample: &'a Sample,
    objective: Objective,
    mix: Mix,
    terms: Vec<Vec<f64>>,
    utility: f64,
}

/// `class_counts` give the prior.
pub(super) fn fit(
    sample: &Sample,
    objective: Objective,
    tuning: &Tuning,
    mixing: Mixing,
    class_counts: &[usize],
) -> Mix {
    let (systems, classes) = (sample.tables.len(), sample.classes);
    let mix = Mix::plain(mixing, &vec![1.0 / systems as f64; systems], classes);
    let mut search =
        Search { sample, objective, terms: mix.terms(&sample.tables), mix, utility: 0.0 };
    search.utility = objective.of_rows(&sample.gold, &search.mix.first_pass(&sample.tables));

    // A class that was never seen stays neutral: no move favours it, and none drives it out.
    let rarity = |&count: &usize| (count > 0).then(|| -(count as f64 + 1.0).ln());
    let known: Vec<_> = class_counts.iter().filter_map(rarity).collect();
    let mean = known.iter().sum::<f64>() / known.len().max(1) as f64;
    let mut directions = Vec::new();
    if tuning.correction != Correction::None {
        let centred = |count| rarity(count).map_or(0.0, |rarity| rarity - mean);
        directions.push(class_counts.iter().map(centred).collect::<Vec<_>>());
    }
    if tuning.correction == Correction::Bias {
        let counts = sample.counts();
        directions.extend(
            (0..classes)
                .filter(|&class| counts[class] > 0)
                .map(|class| (0..classes).map(|other| f64::from(class == other)).collect()),
        );
    }
    let finer = FINER_STEPS.into_iter().filter(|_| objective == Objective::LogLoss);
    for step in STEPS.into_iter().chain(finer) {
        for _ in 0..SWEEPS_PER_STEP {
            let before = search.utility;
            search.shift_bias(directions.iter().take(1), step);
            for system in 0..systems {
                search.move_weight(system, step);
                if tuning.temperature && mixing == Mixing::Linear {
                    search.move_temperature(system, step);
                }
            }
            search.shift_bias(directions.iter().skip(1), step);
            if search.utility <= before {
                break;
            }
        }
    }
    search.finish()
}

impl Search<'_> {
    /// The utility of `sums + weight · term` with `bias`.
    fn evaluate(&self, sums: &[f64], (weight, term): (f64, &[f64]), bias: &[f64]) -> f64 {
        let (classes, mixing, objective) = (self.sample.classes, self.mix.mixing, self.objective);
        let shift: Vec<_> = bias
            .iter()
            .map(|&bias| if mixing == Mixing::Linear { bias.exp() } else { bias })
            .collect();
        objective.utility(&self.sample.gold, classes, |gap, row| {
            let [sums, term] = [sums, term].map(|values| &values[gap * classes..][..classes]);
            for (((value, sum), term), shift) in row.iter_mut().zip(sums).zip(term).zip(&shift) {
                *value = if mixing == Mixing::Linear {
                    (sum + weight * term) * shift
                } else {
                    sum + weight * term + shift
                };
            }
            if mixing == Mixing::LogLinear && objective == Objective::LogLoss {
                softmax(row);
            }
        })
    }

    /// The best of some values, if it is better than what there is.
    fn improve<T: Sync>(
        &mut self,
        values: Vec<T>,
        utility: impl Fn(&Self, &T) -> f64 + Sync,
    ) -> Option<T> {
        let utilities: Vec<_> = values.par_iter().map(|value| utility(self, value)).collect();
        let mut best = None;
        for (value, utility) in values.into_iter().zip(utilities) {
            if utility > self.utility + TIE {
                (self.utility, best) = (utility, Some(value));
            }
        }
        best
    }

    fn move_weight(&mut self, system: usize, step: f64) {
        let (others, current) =
            (self.mix.sum(&self.terms, Some(system)), self.mix.parts[system].weights[0]);
        let is_alone = self
            .mix
            .parts
            .iter()
            .enumerate()
            .all(|(other, part)| other == system || part.weights[0] == 0.0);
        let weights = MOVES
            .iter()
            .map(|steps| (current + steps * step / 2.0).max(0.0))
            .filter(|&weight| weight > 1e-6 || !is_alone);
        let utility = |search: &Self, &weight: &f64| {
            search.evaluate(&others, (weight, &search.terms[system]), &search.mix.bias)
        };
        if let Some(weight) = self.improve(weights.collect(), utility) {
            self.mix.parts[system].weights.fill(weight);
        }
    }

    fn move_temperature(&mut self, system: usize, step: f64) {
        let (others, part) =
            (self.mix.sum(&self.terms, Some(system)), self.mix.parts[system].clone());
        let term = |search: &Self, temperature: f64| {
            search.mix.term(&search.sample.tables[system], temperature)
        };
        let temperatures = MOVES[..4]
            .iter()
            .map(|steps| (part.temperature * (1.5 * steps * step).exp()).clamp(0.05, 20.0));
        let utility = |search: &Self, &temperature: &f64| {
            search.evaluate(
                &others,
                (part.weights[0], &term(search, temperature)),
                &search.mix.bias,
            )
        };
        if let Some(temperature) = self.improve(temperatures.collect(), utility) {
            (self.terms[system], self.mix.parts[system].temperature) =
                (term(self, temperature), temperature);
        }
    }

    fn shift_bias<'d>(&mut self, directions: impl Iterator<Item = &'d Vec<f64>>, step: f64) {
        let mut sums = None;
        for direction in directions {
            let sums = sums.get_or_insert_with(|| self.mix.sum(&self.terms, None));
            let moved = |steps: &f64| {
                self.mix
                    .bias
                    .iter()
                    .zip(direction)
                    .map(|(bias, along)| bias + steps * step * along)
                    .collect::<Vec<_>>()
            };
            let biases = MOVES.iter().map(moved).collect();
            if let Some(bias) =
                self.improve(biases, |search, bias| search.evaluate(sums, (0.0, sums), bias))
            {
                self.mix.bias = bias;
            }
        }
    }

    /// Linear weights are scaled to sum to one, which changes no probability.
    fn finish(mut self) -> Mix {
        if self.mix.mixing == Mixing::Linear {
            let total: f64 = self.mix.parts.iter().map(|part| part.weights[0]).sum();
            self.mix
                .parts
                .iter_mut()
                .flat_map(|part| &mut part.weights)
                .for_each(|weight| *weight /= total);
        }
        self.mix
    }
}
