//! Listing a mapped model's n-grams again.
//!
//! Queries check each index as they use it. A [`Trie`] is trusted, so what goes into one is
//! checked here: a checksum shows damage, but not that a file was sound when it was written.

use std::ops::Range;

use super::format::{Branch, Leaf, Slot, Unigram};
use super::{MappedModel, damaged};
use crate::key::{Ranking, unscramble};
use crate::store::Store;
use crate::trie::Node;
use crate::{LogProbs, Result, Trie, WordId};

/// The nodes of one order, each with the block of its children.
type Level = Vec<(Node, Range<u32>)>;

fn node(word: WordId, weights: LogProbs, block: Range<usize>) -> (Node, Range<u32>) {
    (Node { word, weights, children: 0 }, block.start as u32..block.end as u32)
}

impl MappedModel {
    /// Copies the n-grams out, for writing them in another format.
    pub fn to_trie(&self) -> Result<Trie> {
        let (store, unigrams) = (Store::in_memory(), self.level::<Unigram>(1));
        let unigram = |word: WordId| {
            node(word, unigrams[word.index()].weights, unigrams[word.index()].children())
        };
        let mut level: Level =
            Ranking::new(unigrams.len()).word_at.into_iter().map(unigram).collect();
        let mut levels = Vec::new();
        for (order, &count) in (1..).zip(&self.counts) {
            let next = match self.levels.len() - order {
                0 => Some(Vec::new()),
                1 => self.children::<Leaf>(order + 1, &mut level),
                _ => self.children::<Branch>(order + 1, &mut level),
            };
            let listed = level.iter().filter(|(node, _)| !node.weights.is_blank()).count();
            let next = next.filter(|_| listed == count).ok_or_else(|| damaged(&self.name))?;
            let nodes = std::mem::replace(&mut level, next).into_iter().map(|(node, _)| node);
            levels.push(vec![store.put(nodes.collect())?]);
        }
        Ok(Trie { vocabulary: self.vocabulary.clone(), levels, counts: self.counts.clone() })
    }

    /// The nodes of `order`, which are counted into their `parents`. `None` unless the parents'
    /// blocks follow each other, and each holds known words in the order of their keys.
    fn children<T: Slot>(&self, order: usize, parents: &mut Level) -> Option<Level> {
        let (slots, mut children, mut end) = (self.level::<T>(order), Vec::new(), 0);
        for (parent, block) in parents {
            if block.start != std::mem::replace(&mut end, block.end) {
                return None;
            }
            let (block, mut last_key) = (block.start as usize..block.end as usize, 0);
            for (slot, at) in
                slots.get(block.clone())?.iter().zip(block).filter(|(slot, _)| !slot.is_filler())
            {
                let word = unscramble(slot.key());
                if word.index() >= self.vocabulary.size()
                    || slot.key() <= std::mem::replace(&mut last_key, slot.key())
                {
                    return None;
                }
                children.push(node(word, slot.weights(), T::children(slots, at)));
                parent.children += 1;
            }
        }
        Some(children)
    }
}
