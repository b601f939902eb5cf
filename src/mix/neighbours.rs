//! A second pass over a mix, in which each gap also learns from the gaps near it.
//!
//! Pronouns come in chains: a talk that says *elle* once tends to say it again. So the first pass's
//! probabilities are averaged over each gap's neighbours, and mixed with its own. This is stacked
//! sequential learning (Cohen and Carvalho 2005). It reads no gold class.

use pronomix_task::{GapId, Gaps};

/// Where a gap is.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    document: usize,
    line: usize,
}

impl Place {
    pub fn of_gaps(gaps: &Gaps) -> Vec<Self> {
        let places = gaps.ids().iter().zip(gaps.documents());
        places.map(|(id, &document)| Self { document, line: id.line }).collect()
    }

    pub fn in_one_document(ids: &[GapId]) -> Vec<Self> {
        ids.iter().map(|id| Self { document: 0, line: id.line }).collect()
    }
}

/// A weighted mean over the other gaps of a document.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Neighbours {
    /// The number of lines over which a gap's weight falls from 1 to 1/e.
    pub lines: f64,
    /// What the mean is smoothed with, for each class. It is all that a gap without neighbours gets.
    pub smoothing: Vec<f64>,
}

impl Neighbours {
    /// What the second pass mixes: the first pass's `rows`, and their mean over each gap's
    /// neighbours.
    pub fn tables(&self, mut rows: Vec<f64>, places: &[Place]) -> [Vec<f64>; 2] {
        let classes = self.smoothing.len();
        rows.chunks_exact_mut(classes).for_each(normalise);
        let mut sums = self.smoothing.repeat(places.len());
        // The weights are exponential, so one running sum serves for each direction.
        let mut sweep = |gaps: &mut dyn Iterator<Item = usize>| {
            let (mut running, mut last) = (vec![0.0; classes], None::<Place>);
            for gap in gaps {
                let place = places[gap];
                let decay =
                    |last: Place| (-(last.line.abs_diff(place.line) as f64) / self.lines).exp();
                let kept = last.filter(|last| last.document == place.document).map_or(0.0, decay);
                for (class, running) in running.iter_mut().enumerate() {
                    sums[gap * classes + class] += kept * *running;
                    *running = kept * *running + rows[gap * classes + class];
                }
                last = Some(place);
            }
        };
        sweep(&mut (0..places.len()));
        sweep(&mut (0..places.len()).rev());
        sums.chunks_exact_mut(classes).for_each(normalise);
        [rows, sums]
    }
}

/// Scales a row to sum to one, unless it is all zeros.
pub(super) fn normalise(row: &mut [f64]) {
    let total = row.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    row.iter_mut().for_each(|value| *value /= total);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_means_are_those_of_a_sum_over_all_pairs_of_gaps() {
        let places = [(0, 1), (0, 1), (0, 2), (0, 9), (1, 10), (2, 11), (2, 14)]
            .map(|(document, line)| Place { document, line });
        let firsts = [0.9, 0.2, 0.5, 1.0, 0.0, 0.3, 0.7];
        let rows: Vec<_> = firsts.iter().flat_map(|&p| [p, 1.0 - p]).collect();
        let [_, found] = Neighbours { lines: 3.0, smoothing: vec![0.5, 1.5] }.tables(rows, &places);
        for (gap, own) in places.iter().enumerate() {
            let (mut sum, mut total) = (0.5, 2.0);
            for (at, other) in places.iter().enumerate() {
                if at != gap && other.document == own.document {
                    let weight = (-(other.line as f64 - own.line as f64).abs() / 3.0).exp();
                    (sum, total) = (sum + weight * firsts[at], total + weight);
                }
            }
            assert!((found[2 * gap] - sum / total).abs() < 1e-12, "gap {gap} of {found:?}");
        }
    }
}
