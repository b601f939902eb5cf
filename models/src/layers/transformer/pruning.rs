//! Token pruning: the tuned layers read only the tokens that the marks have attended to most in
//! the frozen ones, much as in PoWER-BERT (Goyal et al. 2020).

use super::{Group, Span};
use crate::simd::{self, Matrix};

/// The weight of a layer's attention, beside that of the next layer's.
pub(super) const DECAY: f32 = 0.7;
/// Added to a token's attention, so that its priority counts even if it has none.
pub(super) const FLOOR: f32 = 1e-6;
/// The priority of a token that always stays.
pub(crate) const ALWAYS: f32 = 1e30;

/// The positions of the `count` tokens whose attention times their priority is highest, in order.
/// Of equal ones, the earlier stay. `attention` is `[layers, rows, tokens]`.
fn kept(attention: &[f32], rows: usize, priorities: &[f32], count: usize) -> Vec<usize> {
    let mut sums = vec![0.0; priorities.len()];
    for layer in attention.chunks(rows * priorities.len()) {
        sums.iter_mut().for_each(|sum| *sum *= DECAY);
        layer.chunks(priorities.len()).for_each(|row| simd::add_scaled(&mut sums, row, 1.0));
    }
    let key = |at: usize| (sums[at] + FLOOR) * priorities[at];
    let mut positions: Vec<_> = (0..priorities.len()).collect();
    positions.sort_by(|&a, &b| key(b).total_cmp(&key(a)));
    positions.truncate(count);
    positions.sort_unstable();
    positions
}

impl Group {
    /// Joins some groups, with at most `count` tokens of each input and none of their attention so
    /// far. Also gives the positions of those tokens. The marks' priority must be [`ALWAYS`].
    pub fn pruned(
        groups: &[Self],
        priorities: &[Vec<f32>],
        heads: usize,
        count: usize,
    ) -> (Self, Vec<Vec<usize>>) {
        let (mut states, mut spans, mut all) =
            (Matrix::zeros(0, groups[0].states.columns), Vec::new(), Vec::new());
        let inputs =
            groups.iter().flat_map(|group| group.spans.iter().map(move |span| (group, span)));
        for ((group, span), priorities) in inputs.zip(priorities) {
            let positions = kept(&span.attention, heads * span.marks.len(), priorities, count);
            let rows = states.rows()..states.rows() + positions.len();
            let row = |at: &usize| group.states.row(span.rows.start + at);
            states.values.extend(positions.iter().flat_map(row));
            let marks = span.marks.iter().map(|mark| positions.partition_point(|at| at < mark));
            spans.push(Span { rows, marks: marks.collect(), attention: Vec::new() });
            all.push(positions);
        }
        (Self { states, spans }, all)
    }
}
