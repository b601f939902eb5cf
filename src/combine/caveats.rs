//! Reasons to doubt a tuned mix.

use super::sample::Sample;
use super::{Objective, TIE, grid};
use crate::mix::{Mix, Mixing, tidy};

/// Weights are far apart if one of them differs by this much.
const FAR: f64 = 0.3;
/// Ties are looked for on the finest of these grids that has few enough points.
const STEPS: [f64; 4] = [0.1, 0.2, 0.5, 1.0];
const MOST_POINTS: f64 = 300.0;

/// The scores are the objective's.
#[derive(Clone, Debug)]
pub(super) enum Caveat {
    /// Dev has no gap of this class.
    Absent(String),
    /// One system alone does better.
    Worse { system: usize, alone: f64, mix: f64, is_held_out: bool },
    /// Quite other weights do as well.
    Tie { chosen: (Vec<f64>, f64), other: (Vec<f64>, f64) },
}

impl Caveat {
    /// The best system, if it beats the mix's `utility`.
    pub fn worse(
        sample: &Sample,
        objective: Objective,
        utility: f64,
        is_held_out: bool,
    ) -> Option<Self> {
        let alone = sample.tables.iter().map(|table| objective.of_rows(&sample.gold, table));
        let (system, alone) = alone.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let is_worse = alone > utility + TIE;
        let [alone, mix] = [alone, utility].map(|utility| objective.oriented(utility));
        is_worse.then_some(Self::Worse { system, alone, mix, is_held_out })
    }

    /// The best distant weights, if they come within one gap of a plain linear mix.
    pub fn tie(sample: &Sample, objective: Objective, mix: &Mix) -> Option<Self> {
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
        let [chosen, other] =
            [chosen, other].map(|(utility, weights)| (weights, objective.oriented(utility)));
        is_tied.then_some(Self::Tie { chosen, other })
    }

    /// In words, with the systems called `names`.
    pub fn describe(&self, objective: Objective, names: &[&str]) -> String {
        let show = |score: f64| match objective {
            Objective::LogLoss => format!("{score:.4}"),
            _ => format!("{:.2}%", 100.0 * score),
        };
        let point = |(weights, score): &(Vec<f64>, f64)| {
            let rounded: Vec<_> =
                weights.iter().map(|weight| (weight * 1e3).round() / 1e3).collect();
            match rounded[..] {
                [lambda, _] => format!("λ = {lambda} has {}", show(*score)),
                _ => format!("{rounded:?} has {}", show(*score)),
            }
        };
        match self {
            Self::Absent(class) => format!(
                "dev has no gap of the class `{class}`, so nothing is tuned for it: it gets the systems' common weights and a neutral bias"
            ),
            Self::Worse { system, alone, mix, is_held_out } => format!(
                "the mix is worse than `{}` alone: its {objective} {} is {}, against {}",
                names.get(*system).unwrap_or(&"one system"),
                if *is_held_out { "on held-out documents" } else { "on dev" },
                show(*mix),
                show(*alone)
            ),
            Self::Tie { chosen, other } => format!(
                "far-apart weights tie, so dev does not tell which is better: in {objective}, the chosen {}, and {}",
                point(chosen),
                point(other)
            ),
        }
    }
}
