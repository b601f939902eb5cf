//! The flags of `disambig`.

use crate::lattice::Scoring;

/// What to print for each sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// The hidden words.
    Best,
    /// This number of best paths, each with its rank and score: `-nbest`.
    NBest(usize),
    /// A line for each token, with the probability of each alternative: `-posteriors`.
    Posteriors,
    /// The log10 score: `-totals`.
    Totals,
}

/// The flags of `disambig`.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// `-order` and `-lmw`.
    pub scoring: Scoring,
    /// The factor of the map's log weights: `-mapw`.
    pub map_weight: f64,
    /// Whether the map's weights are log10 already: `-logmap`.
    pub log_map: bool,
    /// Whether to divide the map's weights by the unigram probabilities: `-scale`.
    pub scale: bool,
    /// Whether to sum over paths rather than take the best: `-fb`.
    pub forward_backward: bool,
    /// Whether a word that the map lacks is printed as it was, not as `<unk>`: `-keep-unk`.
    pub keep_unknown: bool,
    /// Whether to end each line with `</s>`; `-no-eos` turns it off.
    pub add_end: bool,
    /// What to print.
    pub report: Report,
}

impl Default for Options {
    /// SRILM's defaults, with its order of 2.
    fn default() -> Self {
        Self {
            scoring: Scoring { order: 2, lm_weight: 1.0, shortest_states: true },
            map_weight: 1.0,
            log_map: false,
            scale: false,
            forward_backward: false,
            keep_unknown: false,
            add_end: true,
            report: Report::Best,
        }
    }
}
