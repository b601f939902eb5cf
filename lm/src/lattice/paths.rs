//! The best paths: Viterbi, keeping several hypotheses in each node.

use super::Trellis;

/// One way through a lattice.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The index of the choice at each position.
    pub choices: Vec<usize>,
    /// Its weighted log10 score.
    pub score: f64,
}

/// A path so far, as its score and the hypothesis that it continues.
#[derive(Clone, Copy)]
struct Hypothesis {
    score: f64,
    node: usize,
    rank: usize,
}

impl Trellis {
    /// The best path. Of tied paths, the one found first, which prefers earlier choices.
    pub fn best(&self) -> Path {
        self.n_best(1).swap_remove(0)
    }

    /// Up to `count` paths, best first.
    pub fn n_best(&self, count: usize) -> Vec<Path> {
        let mut kept: Vec<Vec<Hypothesis>> = vec![Vec::new(); self.choice_of.len()];
        kept[0].push(Hypothesis { score: 0.0, node: 0, rank: 0 });
        for arc in &self.arcs {
            let (earlier, later) = kept.split_at_mut(arc.to);
            merge(&mut later[0], &earlier[arc.from], arc.from, arc.score, count);
        }
        let mut ends = Vec::new();
        for node in self.last_nodes() {
            merge(&mut ends, &kept[node], node, 0.0, count);
        }
        let trace = |end: Hypothesis| {
            let steps = std::iter::successors(Some(end), |step| Some(kept[step.node][step.rank]));
            let mut choices: Vec<_> =
                steps.take(self.layers.len()).map(|step| self.choice_of[step.node]).collect();
            choices.reverse();
            Path { choices, score: end.score }
        };
        ends.into_iter().map(trace).collect()
    }
}

/// Continues the hypotheses of `node` into `best`, and keeps the best `count`.
fn merge(best: &mut Vec<Hypothesis>, from: &[Hypothesis], node: usize, score: f64, count: usize) {
    best.extend(from.iter().zip(0..).map(|(earlier, rank)| Hypothesis {
        score: earlier.score + score,
        node,
        rank,
    }));
    best.sort_by(|a, b| b.score.total_cmp(&a.score));
    best.truncate(count);
}
