//! Reasons to doubt a tuned mix.

use super::sample::Sample;
use super::{Objective, TIE, grid};
use crate::mix::{Mix, Mixing, tidy};

/// Weights are far apart if one of them differs by this much.
const FAR: f64 = 0.3;
/// Ties are looked for on the finest of these grids that has few enough points.
const STEPS: [f64; 4] = [0.1, 0.2, 0.5, 1.0];
const MOST_POINTS: f64 = 300.0;

fn show(objective: Objective, utility: f64) -> String {
    match objective {
        Objective::LogLoss => format!("{:.4}", objective.oriented(utility)),
        _ => format!("{:.2}%", 100.0 * utility),
    }
}

/// Says if the best system, with its name and utility, beats the `utility` that the mix has `on`
/// some gaps.
pub(super) fn worse(
    objective: Objective,
    utility: f64,
    (name, alone): (&str, f64),
    on: &str,
) -> Option<String> {
    let [own, other] = [utility, alone].map(|utility| show(objective, utility));
    (alone > utility + TIE).then(|| {
        format!("the mix does not beat `{name}` alone: its {objective} on {on} is {own}, against {other}")
    })
}

/// Says if distant weights come within one gap of a plain linear mix.
pub(super) fn tie(sample: &Sample, objective: Objective, mix: &Mix) -> Option<String> {
    let chosen: Vec<_> = mix.parts.iter().map(|part| part.weights[0]).collect();
    let step = STEPS.into_iter().find(|&step| grid::size(step, chosen.len()) < MOST_POINTS)?;
    if *mix != Mix::plain(Mixing::Linear, &chosen, sample.classes) {
        return None;
    }
    let is_far =
        |point: &Vec<f64>| point.iter().zip(&chosen).any(|(a, b)| tidy(a - b).abs() >= FAR);
    let scored = |weights: Vec<f64>| (grid::utility(sample, objective, &weights), weights);
    let far = grid::points(step, chosen.len()).filter(is_far).map(scored);
    let other = far.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let chosen = scored(chosen);
    // The least by which one gap moves the objective; for log-loss, by a tenth of its probability.
    let one_gap = match objective {
        Objective::MacroRecall | Objective::MacroF => {
            1.0 / (sample.classes * sample.counts().into_iter().max()?) as f64
        }
        Objective::Accuracy => 1.0 / sample.gold.len() as f64,
        Objective::LogLoss => 0.1 / sample.gold.len() as f64,
    };
    let is_tied = other.0 > chosen.0 - one_gap + TIE;
    let [chosen, other] = [chosen, other].map(|(utility, weights)| {
        let rounded: Vec<_> = weights.iter().map(|weight| (weight * 1e3).round() / 1e3).collect();
        match rounded[..] {
            [lambda, _] => format!("λ = {lambda} has {}", show(objective, utility)),
            _ => format!("{rounded:?} has {}", show(objective, utility)),
        }
    });
    is_tied.then(|| {
        format!("far-apart weights tie, so dev does not tell which is better: in {objective}, the chosen {chosen}, and {other}")
    })
}
