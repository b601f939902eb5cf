//! Linear weights on a grid.

use pronomix_task::{Class, Pair, Posteriors};
use rayon::prelude::*;
use serde::Serialize;

use super::mix::{Mix, Mixing, tidy};
use super::sample::Sample;
use super::{Objective, TIE};
use crate::Result;

/// The objective at one λ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The weight of the first system.
    pub lambda: f64,
    /// The objective's value.
    pub score: f64,
}

/// The objective at λ = 0, `step`, …, 1.
pub fn curve(
    pair: &Pair,
    gold: &[Class],
    tables: &[Posteriors; 2],
    objective: Objective,
    step: f64,
) -> Result<Vec<Point>> {
    let sample = Sample::new(pair, gold, tables)?;
    let point = |weights: Vec<f64>| Point {
        lambda: weights[0],
        score: objective.oriented(utility(&sample, objective, &weights)),
    };
    Ok(points(step, 2, 1.0).into_par_iter().map(point).collect())
}

/// About how many points a grid has.
pub(super) fn size(step: f64, systems: usize) -> f64 {
    (1..systems).map(|system| (1.0 / step + system as f64) / system as f64).product()
}

/// All ways to share `total` in steps. What a step leaves over can go to any system.
fn points(step: f64, systems: usize, total: f64) -> Vec<Vec<f64>> {
    if systems == 1 {
        return vec![vec![total]];
    }
    let firsts = (0..)
        .map(|steps| tidy(f64::from(steps) * step))
        .take_while(|&first| first < total)
        .chain([total]);
    let with_first = |first: f64| {
        points(step, systems - 1, tidy(total - first))
            .into_iter()
            .map(move |rest| [vec![first], rest].concat())
    };
    firsts.flat_map(with_first).collect()
}

pub(super) fn utility(sample: &Sample, objective: Objective, weights: &[f64]) -> f64 {
    objective.utility(&sample.gold, sample.classes, |gap, row| {
        row.fill(0.0);
        for (system, weight) in weights.iter().enumerate() {
            row.iter_mut()
                .zip(sample.row(system, gap))
                .for_each(|(sum, value)| *sum += weight * value);
        }
    })
}

/// The best point. Of tied ones it takes that nearest to equal weights, and of two equally near,
/// the one that gives the first system less.
pub(super) fn fit(sample: &Sample, objective: Objective, step: f64) -> Mix {
    let points = points(step, sample.tables.len(), 1.0);
    let utilitys: Vec<_> =
        points.par_iter().map(|weights| utility(sample, objective, weights)).collect();
    let best = utilitys.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let unevenness = |&at: &usize| {
        (points[at].iter().map(|weight| weight * weight).sum::<f64>() * 1e12).round() as u64
    };
    let chosen = (0..points.len())
        .filter(|&at| best - utilitys[at] < TIE)
        .min_by_key(unevenness)
        .unwrap_or(0);
    Mix::plain(Mixing::Linear, &points[chosen], sample.classes)
}
