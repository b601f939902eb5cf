//! Filling the holes that pruning has left in a model.

use super::MappedModel;
use crate::store::Store;
use crate::{LanguageModel, Result, State, Trie, WordId};

impl Trie {
    /// The same model with an n-gram for each suffix and context that it lacks, at the probability
    /// that backing off gives. `None` if it lacks none. KenLM's hash tables need them all.
    pub fn completed(&self) -> Result<Option<Self>> {
        let counts: Vec<usize> =
            self.levels.iter().map(|level| level.iter().map(|chunk| chunk.len()).sum()).collect();
        if counts == self.counts {
            return Ok(None);
        }
        let (model, store) = (MappedModel::from_trie(self)?, Store::in_memory());
        let score = |(_, state): (f32, State), &word: &WordId| {
            let (score, next) = model.score(&state, word);
            (score.log10, next)
        };
        let mut levels = Vec::new();
        for order in 1..=self.order() {
            let mut nodes: Vec<_> = self.nodes(order).collect::<Result<_>>()?;
            let mut walk = self.walk(order);
            for node in &mut nodes {
                let (words, weights) = walk.next()?;
                if weights.is_blank() {
                    node.weights.probability =
                        words.iter().fold((0.0, State::default()), score).0.min(0.0);
                }
            }
            levels.push(vec![store.put(nodes)?]);
        }
        Ok(Some(Self { vocabulary: self.vocabulary.clone(), levels, counts }))
    }
}
