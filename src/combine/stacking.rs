//! Stacking: logistic regression on the systems' log probabilities, and then a decision rule.
//!
//! A class's score is its bias plus, for each system, that system's log probability of the class
//! times a shared weight and a deviation for the class. The L2 penalty on the deviations draws
//! the model towards plain log-linear mixing.
//!
//! The loss is plain log-loss, whatever the objective: macro-recall rests on a few dozen gaps of the
//! rare classes, and is too noisy to fit. The objective only decides how far the calibrated
//! probabilities are then shifted towards those classes.

use super::Objective;
use super::minimise::minimise;
use super::sample::Sample;
use crate::mix::{Mix, Mixing, Neighbours, Part, SecondPass, floored_ln, softmax};

/// A light penalty on the shared weights and biases keeps them finite on separable data.
const LIGHT_PENALTY: f64 = 0.1;
/// The gaps that are added to each class's count for the prior.
const PRIOR_SMOOTHING: f64 = 0.5;
/// The gaps that are added to it for the decision. Divided by its prior alone, a class with a
/// handful of gaps would take many from the classes that it is like.
const DECISION_SMOOTHING: f64 = 5.0;
/// The number of lines over which a neighbour's weight falls to 1/e.
const NEIGHBOUR_LINES: f64 = 3.0;
/// The weight of the prior in the neighbours' mean, in gaps.
const NEIGHBOUR_SMOOTHING: f64 = 2.0;
/// The penalty on that mean's deviations. It varies far less than a system's probabilities.
const NEIGHBOUR_PENALTY: f64 = 10.0;

/// A table's shared weight before any gap is seen, and the penalty on its deviations.
#[derive(Clone, Copy)]
struct Shrinkage {
    towards: f64,
    l2: f64,
}

/// With `is_sequential`, a second regression also reads the first one's answers for the neighbours.
pub(super) fn fit(sample: &Sample, objective: Objective, l2: f64, is_sequential: bool) -> Mix {
    let systems = sample.tables.len();
    let total = sample.gold.len() as f64 + PRIOR_SMOOTHING * sample.classes as f64;
    let share = |count: usize| (count as f64 + PRIOR_SMOOTHING) / total;
    let prior: Vec<_> = sample.counts().into_iter().map(share).collect();
    let for_objective = |mut mix: Mix| {
        let divisors = divisors(sample, objective);
        mix.bias.iter_mut().zip(divisors).for_each(|(bias, divisor)| *bias -= divisor.ln());
        mix
    };
    let even = vec![Shrinkage { towards: 1.0 / systems as f64, l2 }; systems];
    let first = regress(sample, &sample.tables, &even, &prior);
    if !is_sequential {
        return for_objective(first);
    }
    let smoothing = prior.iter().map(|share| share * NEIGHBOUR_SMOOTHING).collect();
    let neighbours = Neighbours { lines: NEIGHBOUR_LINES, smoothing };
    let tables = neighbours.tables(first.first_pass(&sample.tables), &sample.places);
    let shrinkage =
        [Shrinkage { towards: 1.0, l2 }, Shrinkage { towards: 0.0, l2: NEIGHBOUR_PENALTY }];
    let mix = for_objective(regress(sample, &tables, &shrinkage, &prior));
    Mix { second_pass: Some(Box::new(SecondPass { neighbours, mix })), ..first }
}

/// What each class's calibrated probability is divided by, so that the most probable class suits
/// the objective: its prior for macro-recall, and the root of that for macro-F.
pub(super) fn divisors(sample: &Sample, objective: Objective) -> Vec<f64> {
    let power = match objective {
        Objective::MacroRecall => 1.0,
        Objective::MacroF => 0.5,
        Objective::Accuracy | Objective::LogLoss => 0.0,
    };
    let divisor = |count: usize| {
        // A class that the sample lacks stays neutral.
        let smoothing = if count > 0 { DECISION_SMOOTHING } else { PRIOR_SMOOTHING };
        ((count as f64 + smoothing) / sample.gold.len() as f64).powf(power)
    };
    sample.counts().into_iter().map(divisor).collect()
}

/// The calibrated log-linear mix of `tables`, for the gold classes of `sample`.
///
/// Each table is divided by its mean, and the product is multiplied by the `prior`. So whatever
/// prior a system has assumed, biases of zero are about right. A class that the sample lacks keeps
/// those: it is left out of the softmax, where it could only lose.
fn regress(sample: &Sample, tables: &[Vec<f64>], shrinkage: &[Shrinkage], prior: &[f64]) -> Mix {
    let (systems, classes, gaps) = (tables.len(), sample.classes, sample.gold.len());
    let counts = sample.counts();
    let log_mean = |table: &Vec<f64>, class: usize| {
        let mean = table[class..].iter().step_by(classes).sum::<f64>() / gaps as f64;
        // No gap could correct it if a class that is never predicted were raised to its prior.
        floored_ln(if counts[class] > 0 { mean } else { mean.max(prior[class]) })
    };
    let centres: Vec<_> =
        tables.iter().flat_map(|table| (0..classes).map(|class| log_mean(table, class))).collect();
    // By gap, system and class.
    let mut features = Vec::with_capacity(gaps * centres.len());
    for gap in 0..gaps {
        let row = tables.iter().flat_map(|table| &table[gap * classes..][..classes]);
        features.extend(row.zip(&centres).map(|(&p, centre)| floored_ln(p) - centre));
    }
    let examples = || features.chunks_exact(centres.len()).zip(&sample.gold);
    let offset = |(share, &count): (&f64, &usize)| if count > 0 { share.ln() } else { f64::MIN };
    let offsets: Vec<_> = prior.iter().zip(&counts).map(offset).collect();

    // The parameters are the biases, the shared weights, and then each system's deviations.
    let deviations = classes + systems;
    let mut start = vec![0.0; deviations + centres.len()];
    let mut penalties = vec![LIGHT_PENALTY; deviations];
    for (shared, own) in start[classes..].iter_mut().zip(shrinkage) {
        *shared = own.towards;
        penalties.extend(vec![own.l2 + LIGHT_PENALTY; classes]);
    }
    let weights = |parameters: &[f64]| -> Vec<f64> {
        let own = parameters[deviations..].iter().enumerate();
        own.map(|(at, deviation)| parameters[classes + at / classes] + deviation).collect()
    };
    let add_up_shared = |values: &mut [f64]| {
        let (shared, own) = values[classes..].split_at_mut(systems);
        for (shared, own) in shared.iter_mut().zip(own.chunks_exact(classes)) {
            *shared = own.iter().sum();
        }
    };
    let loss = |parameters: &[f64]| {
        let (weights, mut row) = (weights(parameters), vec![0.0; classes]);
        let (mut loss, mut gradient) = (0.0, vec![0.0; parameters.len()]);
        for (features, gold) in examples() {
            (0..classes).for_each(|class| row[class] = offsets[class] + parameters[class]);
            for (logs, weights) in features.chunks_exact(classes).zip(weights.chunks_exact(classes))
            {
                row.iter_mut().zip(logs).zip(weights).for_each(|((sum, log), w)| *sum += w * log);
            }
            softmax(&mut row);
            loss -= row[gold.0].max(f64::MIN_POSITIVE).ln();
            row[gold.0] -= 1.0;
            gradient.iter_mut().zip(&row).for_each(|(derivative, error)| *derivative += error);
            let own = gradient[deviations..].chunks_exact_mut(classes);
            for (own, logs) in own.zip(features.chunks_exact(classes)) {
                own.iter_mut().zip(logs).zip(&row).for_each(|((sum, log), e)| *sum += e * log);
            }
        }
        add_up_shared(&mut gradient);
        for (at, derivative) in gradient.iter_mut().enumerate() {
            let distance = parameters[at] - start[at];
            loss += penalties[at] * distance * distance;
            *derivative += 2.0 * penalties[at] * distance;
        }
        (loss, gradient)
    };

    // The loss's curvature along each parameter, roughly. It is far lower for a rare class's.
    let mut curvature = vec![0.0; start.len()];
    for (features, gold) in examples() {
        curvature[gold.0] += 0.25;
        for at in (gold.0..features.len()).step_by(classes) {
            curvature[deviations + at] += 0.25 * features[at] * features[at];
        }
    }
    add_up_shared(&mut curvature);
    curvature
        .iter_mut()
        .zip(&penalties)
        .for_each(|(curvature, penalty)| *curvature += 2.0 * penalty);

    let found = minimise(start.clone(), &curvature, loss);
    let weights = weights(&found);
    let bias = |class: usize| {
        let centring = (class..weights.len()).step_by(classes).map(|at| weights[at] * centres[at]);
        found[class] + prior[class].ln() - centring.sum::<f64>()
    };
    let part = |weights: &[f64]| Part { weights: weights.to_vec(), temperature: 1.0 };
    Mix {
        mixing: Mixing::LogLinear,
        parts: weights.chunks_exact(classes).map(part).collect(),
        bias: (0..classes).map(bias).collect(),
        second_pass: None,
    }
}
