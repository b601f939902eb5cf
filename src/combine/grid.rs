//! Linear weights on a grid.

use std::time::{Duration, Instant};

use pronomix_task::{Class, Tally};
use rayon::prelude::*;

use super::sample::Sample;
use super::splits::{Fits, Splits};
use super::{Objective, TIE};
use crate::mix::{Mix, Mixing, floored_ln, tidy};
use crate::{Error, Progress, Result};

/// The most points times systems times gaps, which is some minutes of work.
const MOST_WORK: f64 = 2e10;
/// The number of points that are tried at a time.
const BATCH: usize = 256;
const BETWEEN_NOTES: Duration = Duration::from_secs(5);

/// About how many points a grid has.
pub(super) fn size(step: f64, systems: usize) -> f64 {
    (1..systems).map(|system| (1.0 / step + system as f64) / system as f64).product()
}

/// All ways to share 1 in steps. What a step leaves over can go to any system.
pub(super) fn points(step: f64, systems: usize) -> impl Iterator<Item = Vec<f64>> {
    let mut first = vec![0.0; systems];
    first[systems - 1] = 1.0;
    // The last system with any weight gives a step to the one before it, and the rest to the last.
    std::iter::successors(Some(first), move |point| {
        let giver = point.iter().rposition(|&weight| weight > 0.0).filter(|&giver| giver > 0)?;
        let (mut next, total) = (point.clone(), tidy(point[giver - 1] + point[giver]));
        next[giver] = 0.0;
        next[giver - 1] = tidy(((point[giver - 1] / step).round() + 1.0) * step).min(total);
        next[systems - 1] = tidy(total - next[giver - 1]);
        Some(next)
    })
}

#[inline]
fn mix_row(sample: &Sample, weights: &[f64], gap: usize, row: &mut [f64]) {
    row.fill(0.0);
    for (system, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
        row.iter_mut().zip(sample.row(system, gap)).for_each(|(sum, value)| *sum += weight * value);
    }
}

pub(super) fn utility(sample: &Sample, objective: Objective, weights: &[f64]) -> f64 {
    objective.utility(&sample.gold, sample.classes, |gap, row| mix_row(sample, weights, gap, row))
}

/// One point's utility without each fold of each split, and last on all gaps. The tables are
/// mixed only once, however many folds there are.
fn utilities(sample: &Sample, objective: Objective, splits: &Splits, weights: &[f64]) -> Vec<f64> {
    let mut parts = vec![(Tally::new(sample.classes, []), 0.0); splits.size() + 1];
    let mut row = vec![0.0; sample.classes];
    for (gap, &gold) in sample.gold.iter().enumerate() {
        mix_row(sample, weights, gap, &mut row);
        let predicted = Class::most_probable(&row);
        let log_probability = match objective {
            Objective::LogLoss => floored_ln(row[gold.0] / row.iter().sum::<f64>()),
            _ => 0.0,
        };
        let folds =
            splits.fold_of.iter().zip(0..).map(|(of, split)| split * splits.folds + of[gap]);
        for part in folds.chain([splits.size()]) {
            parts[part].0.add(gold, predicted, 1);
            parts[part].1 += log_probability;
        }
    }
    let (whole, log_likelihood) = parts[splits.size()].clone();
    for (tally, own) in &mut parts[..splits.size()] {
        tally.complement(&whole);
        *own = log_likelihood - *own;
    }
    let utility = |(tally, log_likelihood): &(Tally, f64)| {
        let gaps = || tally.support.iter().sum::<usize>() as f64;
        objective.of_tally(tally).unwrap_or_else(|| log_likelihood / gaps())
    };
    parts.iter().map(utility).collect()
}

/// The best points. Of tied ones it takes that nearest to equal weights, and of two equally near,
/// the one that gives the first system less.
pub(super) fn fit(
    sample: &Sample,
    objective: Objective,
    step: f64,
    splits: &Splits,
    progress: Progress,
) -> Result<Fits> {
    let (size, gaps) = (size(step, sample.tables.len()), sample.gold.len());
    if size * (sample.tables.len() * gaps) as f64 > MOST_WORK {
        return Err(Error::Request(format!(
            "that grid has {size:.0} points, too many for {gaps} gaps; use a larger step, or the method linear"
        )));
    }
    // As (utility, unevenness, weights).
    let mut best = vec![(f64::NEG_INFINITY, 0, Vec::new()); splits.size() + 1];
    let (mut points, mut tried) = (points(step, sample.tables.len()).peekable(), 0);
    let (start, mut next_note) = (Instant::now(), Duration::from_secs(1));
    while points.peek().is_some() {
        let batch: Vec<_> = points.by_ref().take(BATCH).collect();
        let found: Vec<_> =
            batch.par_iter().map(|weights| utilities(sample, objective, splits, weights)).collect();
        for (weights, utilities) in batch.iter().zip(found) {
            let squares = weights.iter().map(|weight| weight * weight).sum::<f64>();
            let unevenness = (squares * 1e12).round() as u64;
            for (best, utility) in best.iter_mut().zip(utilities) {
                if utility >= best.0 + TIE || (utility > best.0 - TIE && unevenness < best.1) {
                    *best = (utility, unevenness, weights.clone());
                }
            }
        }
        tried += batch.len();
        if start.elapsed() > next_note && points.peek().is_some() {
            let left = start.elapsed().as_secs_f64() * (size / tried as f64 - 1.0).max(0.0);
            progress.note(format!("the grid: {tried} of {size:.0} points, about {left:.0} s left"));
            next_note = start.elapsed() + BETWEEN_NOTES.max(Duration::from_secs_f64(left / 10.0));
        }
    }
    let mut without: Vec<_> =
        best.iter().map(|best| Mix::plain(Mixing::Linear, &best.2, sample.classes)).collect();
    Ok(Fits { whole: without.swap_remove(splits.size()), without })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_points_are_all_the_ways_to_share_one() {
        let all = |step, systems| points(step, systems).collect::<Vec<_>>();
        assert_eq!(all(0.4, 2), [[0.0, 1.0], [0.4, 0.6], [0.8, 0.2], [1.0, 0.0]]);
        assert_eq!(all(0.1, 1), [[1.0]]);
        let four = all(0.1, 4);
        assert!(four.len() == 286 && four.is_sorted_by(|a, b| a < b));
        assert!(four.iter().all(|point| tidy(point.iter().sum()) == 1.0));
    }
}
