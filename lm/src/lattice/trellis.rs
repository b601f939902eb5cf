//! The graph of merged states.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Choice, Token};
use crate::limits::TRANSITIONS;
use crate::{Batch, LanguageModel, LogProbs, MAX_ORDER, State, WordId};

/// The number of positions whose n-grams are fetched together.
const PREFETCHED: usize = 128;
/// How many words on each side of a choice are fetched with it. Few longer n-grams match.
const NEIGHBOURS: usize = 3;

/// How the model scores a path.
#[derive(Clone, Copy, Debug)]
pub struct Scoring {
    /// No longer n-grams are used, whatever the model holds.
    pub order: usize,
    /// The factor of the model's log probabilities.
    pub lm_weight: f64,
    /// Whether a state drops the words that no later score depends on, as in SRILM: its n-gram
    /// must have a back-off weight or begin a longer one. Of all results, this changes only
    /// [`super::Posterior::Approximate`] and the choice among tied paths.
    pub shortest_states: bool,
}

impl Default for Scoring {
    /// The whole model, at weight 1.
    fn default() -> Self {
        Self { order: MAX_ORDER, lm_weight: 1.0, shortest_states: false }
    }
}

/// A lattice has more than [`TRANSITIONS`] transitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the sentence's lattice has over {TRANSITIONS} transitions, which is the limit")]
pub struct TooLarge;

impl TooLarge {
    /// What the owner of the sentence can do.
    pub const FIX: &str = "split the sentence, or use a lower order or fewer alternatives";
}

/// A transition, with its weighted log10 score.
#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub from: usize,
    pub to: usize,
    pub score: f64,
}

/// The nodes that one position leads to.
pub(super) struct Layer {
    pub nodes: Range<usize>,
    pub choices: usize,
}

/// A lattice with all its transitions scored.
pub struct Trellis {
    /// The choice that leads to each node. Node 0 is the start.
    pub(super) choice_of: Vec<usize>,
    /// In the order of their positions.
    pub(super) arcs: Vec<Arc>,
    pub(super) layers: Vec<Layer>,
}

impl Trellis {
    pub(super) fn new(
        positions: &[Vec<Choice>],
        model: &dyn LanguageModel,
        scoring: Scoring,
    ) -> Result<Self, TooLarge> {
        let room = 4 * positions.len();
        let (arcs, layers) = (Vec::with_capacity(room), Vec::with_capacity(positions.len()));
        let mut trellis = Self { choice_of: Vec::with_capacity(room), arcs, layers };
        trellis.choice_of.push(0);
        let (mut states, mut next_states) = (vec![State::default()], Vec::new());
        let mut merged = FxHashMap::default();
        for (at, choices) in positions.iter().enumerate() {
            if at % PREFETCHED == 0 {
                model.prefetch(&|| {
                    likely_paths(&positions[at..positions.len().min(at + PREFETCHED)])
                });
            }
            if trellis.arcs.len() + states.len() * choices.len() > TRANSITIONS {
                return Err(TooLarge);
            }
            let start = trellis.choice_of.len();
            for (state, from) in states.iter().zip(start - states.len()..) {
                for (index, choice) in choices.iter().enumerate() {
                    let (log10, mut next) = step(model, state, choice.token);
                    next.length = next.length.min(scoring.order.saturating_sub(1));
                    while scoring.shortest_states
                        && next.length > 1
                        && LogProbs::is_no_context(next.backoffs[next.length - 1])
                    {
                        next.length -= 1;
                    }
                    let mut add = |next| {
                        next_states.push(next);
                        trellis.choice_of.push(index);
                        trellis.choice_of.len() - 1
                    };
                    // Paths from one state differ in their choices, and so cannot merge.
                    let to = if states.len() == 1 {
                        add(next)
                    } else {
                        next.words[next.length..].fill(WordId::UNKNOWN);
                        *merged.entry((index, next.length, next.words)).or_insert_with(|| add(next))
                    };
                    trellis.arcs.push(Arc {
                        from,
                        to,
                        score: scoring.lm_weight * f64::from(log10) + choice.weight,
                    });
                }
            }
            trellis
                .layers
                .push(Layer { nodes: start..trellis.choice_of.len(), choices: choices.len() });
            std::mem::swap(&mut states, &mut next_states);
            next_states.clear();
            merged.clear();
        }
        Ok(trellis)
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.choice_of.len()
    }

    /// The number of transitions, which is what decoding costs.
    pub fn transitions(&self) -> usize {
        self.arcs.len()
    }

    /// The nodes where paths end.
    pub(super) fn last_nodes(&self) -> Range<usize> {
        self.layers.last().map_or(0..1, |layer| layer.nodes.clone())
    }
}

/// The path of first choices, and each other choice between its neighbours on that path.
fn likely_paths(positions: &[Vec<Choice>]) -> Batch {
    let word = |choice: &Choice| match choice.token {
        Token::Word(word) | Token::Context(word) => Some(word),
        Token::OutOfVocabulary(_) | Token::Empty => None,
    };
    let first =
        |range: Range<usize>| positions[range].iter().filter_map(|choices| word(&choices[0]));
    let mut batch = Batch::with_capacity(4 * positions.len());
    batch.push(first(0..positions.len()));
    for (at, choices) in positions.iter().enumerate() {
        let (before, after) =
            (at.saturating_sub(NEIGHBOURS)..at, at + 1..positions.len().min(at + 1 + NEIGHBOURS));
        for choice in &choices[1..] {
            batch.push(first(before.clone()).chain(word(choice)).chain(first(after.clone())));
        }
    }
    batch
}

fn step(model: &dyn LanguageModel, state: &State, token: Token) -> (f32, State) {
    match token {
        Token::Word(word) => {
            let (score, next) = model.score(state, word);
            (score.log10, next)
        }
        Token::Context(word) => (0.0, model.score(state, word).1),
        Token::OutOfVocabulary(log10) => (log10, State::default()),
        Token::Empty => (0.0, *state),
    }
}
