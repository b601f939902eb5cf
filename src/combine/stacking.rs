//! Stacking: logistic regression on the systems' log probabilities.
//!
//! A class's score is its bias plus, for each system, that system's log probability of the class
//! times a shared weight and a deviation for the class. The L2 penalty on the deviations draws
//! the model towards plain log-linear mixing. The loss weights classes as the objective does.
//!
//! A class that the sample lacks is left out of the softmax, where it could only lose. So its bias
//! and its deviations stay at zero, which is the mean of the others' biases.

use super::Objective;
use super::minimise::minimise;
use super::sample::Sample;
use crate::mix::{Mix, Mixing, Part, softmax};

/// A light penalty on the shared weights and biases keeps them finite on separable data.
const LIGHT_PENALTY: f64 = 0.1;

pub(super) fn fit(sample: &Sample, objective: Objective, l2: f64) -> Mix {
    let (systems, classes, gaps) = (sample.tables.len(), sample.classes, sample.gold.len() as f64);
    let logs = Mix::plain(Mixing::LogLinear, &vec![1.0; systems], classes).terms(&sample.tables);
    let balance = match objective {
        Objective::MacroRecall => 1.0,
        Objective::MacroF => 0.5,
        Objective::Accuracy | Objective::LogLoss => 0.0,
    };
    let counts = sample.counts();
    let mut costs: Vec<_> =
        counts.iter().map(|&count| (count.max(1) as f64).powf(-balance)).collect();
    let total: f64 = sample.gold.iter().map(|class| costs[class.0]).sum();
    costs.iter_mut().for_each(|cost| *cost /= total);

    // The parameters are the biases, the shared weights, and then each system's deviations.
    let deviations = classes + systems;
    let to_mix = |parameters: &[f64]| {
        let part = |(shared, own): (&f64, &[f64])| Part {
            weights: own.iter().map(|deviation| shared + deviation).collect(),
            temperature: 1.0,
        };
        let parts = parameters[classes..deviations]
            .iter()
            .zip(parameters[deviations..].chunks_exact(classes))
            .map(part);
        Mix {
            mixing: Mixing::LogLinear,
            parts: parts.collect(),
            bias: parameters[..classes].to_vec(),
        }
    };
    let loss = |parameters: &[f64]| {
        let mut mix = to_mix(parameters);
        let absent = mix.bias.iter_mut().zip(&counts).filter(|(_, count)| **count == 0);
        absent.for_each(|(bias, _)| *bias = f64::NEG_INFINITY);
        let (mut loss, mut gradient) = (0.0, vec![0.0; parameters.len()]);
        for (gap, (row, gold)) in
            mix.sum(&logs, None).chunks_exact_mut(classes).zip(&sample.gold).enumerate()
        {
            row.iter_mut().zip(&mix.bias).for_each(|(score, bias)| *score += bias);
            softmax(row);
            loss -= costs[gold.0] * row[gold.0].max(f64::MIN_POSITIVE).ln();
            row[gold.0] -= 1.0;
            row.iter_mut().for_each(|error| *error *= costs[gold.0]);
            gradient.iter_mut().zip(&*row).for_each(|(derivative, error)| *derivative += error);
            for (derivatives, logs) in gradient[deviations..].chunks_exact_mut(classes).zip(&logs) {
                derivatives
                    .iter_mut()
                    .zip(&*row)
                    .zip(&logs[gap * classes..])
                    .for_each(|((derivative, error), log)| *derivative += error * log);
            }
        }
        for system in 0..systems {
            gradient[classes + system] =
                gradient[deviations + system * classes..][..classes].iter().sum();
        }
        for (at, (derivative, value)) in gradient.iter_mut().zip(parameters).enumerate() {
            let penalty = if at < deviations { LIGHT_PENALTY } else { l2 + LIGHT_PENALTY } / gaps;
            loss += penalty * value * value;
            *derivative += 2.0 * penalty * value;
        }
        (loss, gradient)
    };
    let mut start = vec![0.0; deviations + systems * classes];
    start[classes..deviations].fill(1.0 / systems as f64);
    to_mix(&minimise(start, loss))
}
