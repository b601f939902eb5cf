//! The best λ for two linearly mixed systems.
//!
//! Each class's probability is a line in λ, so a gap's prediction changes only where another line
//! overtakes the highest (Och 2003). Between such breakpoints the objective is constant.

use pronomix_task::{Class, Tally};

use super::sample::Sample;
use super::{Objective, TIE, grid};
use crate::mix::Mix;

/// Breakpoints closer than this are one, and differ only by rounding.
const NARROWEST: f64 = 1e-9;

struct Breakpoint {
    lambda: f64,
    gold: Class,
    from: Class,
    to: Class,
}

/// Adds the breakpoints of one gap, and returns its prediction just above λ = 0.
fn follow_highest(
    first: &[f64],
    second: &[f64],
    gold: Class,
    breakpoints: &mut Vec<Breakpoint>,
) -> Class {
    let slope = |class: usize| first[class] - second[class];
    let start = (1..first.len()).fold(0, |best, class| {
        if (second[class], slope(class)) > (second[best], slope(best)) { class } else { best }
    });
    let mut highest = start;
    loop {
        let steeper = (0..first.len()).filter(|&class| slope(class) > slope(highest));
        let crossings = steeper.map(|class| {
            ((second[highest] - second[class]) / (slope(class) - slope(highest)), class)
        });
        match crossings.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((lambda, class)) if lambda < 1.0 => {
                breakpoints.push(Breakpoint {
                    lambda,
                    gold,
                    from: Class(highest),
                    to: Class(class),
                });
                highest = class;
            }
            _ => return Class(start),
        }
    }
}

/// The middle of the best plateau, and of the widest if several are best.
pub(super) fn fit(sample: &Sample, objective: Objective) -> Mix {
    let utility = |lambda: f64| grid::utility(sample, objective, &[lambda, 1.0 - lambda]);
    let inside = if objective == Objective::LogLoss {
        peak(utility)
    } else {
        best_plateau(sample, objective)
    };
    // A system's own ties fall another way at the very end, where the other has no say.
    let lambda = [0.0, 1.0]
        .into_iter()
        .fold(inside, |best, end| if utility(end) > utility(best) + TIE { end } else { best });
    Mix::interpolation(lambda, sample.classes)
}

fn best_plateau(sample: &Sample, objective: Objective) -> f64 {
    let mut breakpoints = Vec::new();
    let start = |(gap, &gold)| {
        (gold, follow_highest(sample.row(0, gap), sample.row(1, gap), gold, &mut breakpoints))
    };
    let mut tally = Tally::new(sample.classes, sample.gold.iter().enumerate().map(start));
    breakpoints.sort_by(|a, b| a.lambda.total_cmp(&b.lambda));

    // As (utility, from, to).
    let mut plateaus: Vec<(f64, f64, f64)> = Vec::new();
    let mut close = |tally: &Tally, from: f64, to: f64| {
        let utility = objective.of_tally(tally).unwrap_or_default();
        match plateaus.last_mut() {
            _ if to - from < NARROWEST => {}
            Some(last) if (last.0 - utility).abs() < TIE => last.2 = to,
            _ => plateaus.push((utility, from, to)),
        }
    };
    let mut from = 0.0;
    for together in breakpoints.chunk_by(|a, b| b.lambda - a.lambda < NARROWEST) {
        close(&tally, from, together[0].lambda);
        // Rounding may have swapped two changes of one gap, so count all arrivals before leaving.
        together.iter().for_each(|change| tally.add(change.gold, change.to, 1));
        together.iter().for_each(|change| tally.remove(change.gold, change.from));
        from = together[together.len() - 1].lambda;
    }
    close(&tally, from, 1.0);

    let best = plateaus.iter().map(|plateau| plateau.0).fold(0.0, f64::max);
    let tied = plateaus.into_iter().filter(|plateau| best - plateau.0 < TIE);
    tied.max_by(|a, b| (a.2 - a.1).total_cmp(&(b.2 - b.1)))
        .map_or(0.5, |(_, from, to)| (from + to) / 2.0)
}

/// Log-likelihood has no plateaus, but is concave: a ternary search finds its peak.
fn peak(utility: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    while high - low > 1e-6 {
        let third = (high - low) / 3.0;
        if utility(low + third) < utility(high - third) { low += third } else { high -= third }
    }
    (low + high) / 2.0
}
