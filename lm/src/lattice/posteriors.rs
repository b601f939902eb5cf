//! How probable each choice is, from a forward and a backward pass.

use std::f64::consts::{LN_10, LOG10_E};

use serde::{Deserialize, Serialize};

use super::Trellis;

/// What the probability of a choice means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Posterior {
    /// The sum over all paths through it: `disambig -fb -posteriors`.
    Exact,
    /// The best path through each of its states, summed over those states: `disambig -posteriors`.
    Approximate,
    /// The best path through it, so that the most probable choices make up the best path.
    BestPath,
}

/// Joins the log10 scores of two sets of paths.
type Join = fn(f64, f64) -> f64;

fn log_sum(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low == f64::NEG_INFINITY {
        high
    } else {
        high + ((low - high) * LN_10).exp().ln_1p() * LOG10_E
    }
}

impl Trellis {
    /// log10 of the sum over all paths.
    pub fn total(&self) -> f64 {
        self.forward(log_sum)[self.last_nodes()].iter().copied().fold(f64::NEG_INFINITY, log_sum)
    }

    /// For each position, the probability of each choice.
    pub fn posteriors(&self, kind: Posterior) -> Vec<Vec<f64>> {
        let mut rows = self.log10_posteriors(kind);
        rows.iter_mut().flatten().for_each(|value| *value = 10f64.powf(*value));
        rows
    }

    pub(crate) fn log10_posteriors(&self, kind: Posterior) -> Vec<Vec<f64>> {
        let (within_state, across_states): (Join, Join) = match kind {
            Posterior::Exact => (log_sum, log_sum),
            Posterior::Approximate => (f64::max, log_sum),
            Posterior::BestPath => (f64::max, f64::max),
        };
        let (forward, backward) = (self.forward(within_state), self.backward(within_state));
        let normalised = |layer: &super::trellis::Layer| {
            let mut scores = vec![f64::NEG_INFINITY; layer.choices];
            for node in layer.nodes.clone() {
                let score = &mut scores[self.choice_of[node]];
                *score = across_states(*score, forward[node] + backward[node]);
            }
            let total = scores.iter().copied().fold(f64::NEG_INFINITY, log_sum);
            scores.into_iter().map(|score| score - total).collect()
        };
        self.layers.iter().map(normalised).collect()
    }

    fn forward(&self, join: Join) -> Vec<f64> {
        let mut scores = vec![f64::NEG_INFINITY; self.choice_of.len()];
        scores[0] = 0.0;
        for arc in &self.arcs {
            scores[arc.to] = join(scores[arc.to], scores[arc.from] + arc.score);
        }
        scores
    }

    fn backward(&self, join: Join) -> Vec<f64> {
        let mut scores = vec![f64::NEG_INFINITY; self.choice_of.len()];
        scores[self.last_nodes()].fill(0.0);
        for arc in self.arcs.iter().rev() {
            scores[arc.from] = join(scores[arc.from], scores[arc.to] + arc.score);
        }
        scores
    }
}
