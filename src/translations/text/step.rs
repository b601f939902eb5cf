//! Finding lines that are out of step with their source, by their lengths.
//!
//! A translation is about as long as its source line. A run of lines is out of step if their
//! lengths are far more probable as translations of lines nearby, or as lines drawn at random.

/// How far from its place a line is looked for.
const SHIFTS: [isize; 6] = [-1, 1, -2, 2, -3, 3];
/// The natural log of the likelihood ratio that a run must reach in a text of one line, for a shift
/// and for no relation. Aligned news, talks and subtitles stay at least 6 below.
const ENOUGH: [f64; 2] = [9.0, 13.0];

/// Where a run of lines starts, and how many lines later their sources are, if they are near.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Slip {
    pub start: usize,
    pub shift: Option<isize>,
}

/// The greatest sum of a run of some values, and where that run starts (Kadane's algorithm).
fn best_run(values: impl Iterator<Item = f64>) -> (f64, usize) {
    let (mut best, mut current) = ((0.0, 0), (0.0, 0));
    for (at, value) in values.enumerate() {
        current = if current.0 > 0.0 { (current.0 + value, current.1) } else { (value, at) };
        best = if current.0 > best.0 { current } else { best };
    }
    best
}

/// Takes the characters of each source line and of its translation. Empty ones say nothing.
pub(super) fn find_slip(lengths: &[[usize; 2]]) -> Option<Slip> {
    let side = |at: usize, side: usize| lengths[at][side] as f64 + 5.0;
    let translated = || (0..lengths.len()).filter(|&at| lengths[at][1] > 0);
    let mean = |value: &dyn Fn(usize) -> f64| {
        translated().map(value).sum::<f64>() / translated().count() as f64
    };
    let ratio = mean(&|at| side(at, 1)) / mean(&|at| side(at, 0));
    let centre = mean(&|at| side(at, 1).ln());
    let spread = mean(&|at| (side(at, 1).ln() - centre).powi(2)).sqrt().max(0.3);
    // The log of the ratio of lengths follows Student's t with 4 degrees, and varies more in short lines.
    let as_translation = |from: usize, at: usize| {
        let variance = 0.008 + 1.2 / (side(from, 0) + side(at, 1));
        let error = (side(at, 1) / side(from, 0) / ratio).ln();
        (0.375 / variance.sqrt()).ln() - 2.5 * (error * error / variance / 4.0).ln_1p()
    };
    let at_random =
        |at: usize| -spread.ln() - 0.919 - ((side(at, 1).ln() - centre) / spread).powi(2) / 2.0;
    let run = |shift: Option<isize>| {
        let gain = |at: usize| match shift.map(|shift| at.checked_add_signed(shift)) {
            _ if lengths[at][1] == 0 => 0.0,
            None => (at_random(at) - as_translation(at, at)).clamp(-4.0, 3.0),
            Some(Some(from)) if from < lengths.len() => {
                (as_translation(from, at) - as_translation(at, at)).clamp(-4.0, 4.0)
            }
            Some(_) => 0.0,
        };
        let (sum, start) = best_run((0..lengths.len()).map(gain));
        let enough = ENOUGH[usize::from(shift.is_none())] + (lengths.len() as f64).ln();
        (sum > enough).then_some((sum, Slip { start, shift }))
    };
    let runs = SHIFTS.map(Some).into_iter().chain([None]).filter_map(run);
    runs.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, slip)| slip)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_shift_and_a_new_order_are_found_and_honest_lines_are_not() {
        for seed in 0..20 {
            let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
            let source: Vec<_> = (0..200).map(|_| (rng.random_range(2.5..5.5f64)).exp()).collect();
            let mut target: Vec<_> =
                source.iter().map(|own| (own * rng.random_range(0.9..1.4)) as usize).collect();
            let slip = |target: &[usize]| {
                find_slip(
                    &source.iter().zip(target).map(|(&a, &b)| [a as usize, b]).collect::<Vec<_>>(),
                )
            };
            assert_eq!(slip(&target), None);
            target[100..130].rotate_left(1);
            let Slip { start, shift } = slip(&target).unwrap();
            assert!(start.abs_diff(100) < 5 && shift == Some(1), "{start} {shift:?}");
            target.sort_unstable();
            assert_eq!(slip(&target).unwrap().shift, None);
        }
    }
}
