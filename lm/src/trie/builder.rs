//! Sorting n-grams that come in any order into a [`Trie`].

use rayon::prelude::*;

use super::{LogProbs, Ngrams, Node, Trie};
use crate::key::{Key, Layout, Ranking};
use crate::store::Store;
use crate::{Result, Vocabulary, text};

/// The n-grams that came again, and were dropped.
#[derive(Default)]
pub(crate) struct Repeats {
    pub count: usize,
    /// One of the shortest, in quotes.
    pub first: Option<String>,
}

/// Collects n-grams under keys that are no wider than the model needs.
pub(crate) enum TrieBuilder {
    Narrow(Levels<2>),
    Wide(Levels<5>),
}

impl TrieBuilder {
    pub fn new(words: usize, order: usize) -> Self {
        let layout = Layout::new(words, order);
        match layout.width {
            2 => Self::Narrow(Levels::new(layout, words, order)),
            _ => Self::Wide(Levels::new(layout, words, order)),
        }
    }

    pub fn add(&mut self, order: usize, batches: &[Ngrams]) {
        match self {
            Self::Narrow(levels) => levels.add(order, batches),
            Self::Wide(levels) => levels.add(order, batches),
        }
    }

    pub fn finish(self, vocabulary: Vocabulary) -> Result<(Trie, Repeats)> {
        match self {
            Self::Narrow(levels) => levels.finish(vocabulary),
            Self::Wide(levels) => levels.finish(vocabulary),
        }
    }
}

/// An n-gram's words, last first, and its weights.
type PackedNgram<const W: usize> = (Key<W>, LogProbs);

pub(crate) struct Levels<const W: usize> {
    layout: Layout,
    ranking: Ranking,
    levels: Vec<Vec<PackedNgram<W>>>,
}

impl<const W: usize> Levels<W> {
    fn new(layout: Layout, words: usize, order: usize) -> Self {
        Self { layout, ranking: Ranking::new(words), levels: vec![Vec::new(); order] }
    }

    fn add(&mut self, order: usize, batches: &[Ngrams]) {
        let Self { layout, ranking, levels } = self;
        let pack = |batch: &Ngrams| -> Vec<PackedNgram<W>> {
            let key = |words: &[crate::WordId]| {
                layout.pack(words.iter().rev().map(|word| ranking.rank_of[word.index()]))
            };
            batch.iter().map(|(words, weights)| (key(words), weights)).collect()
        };
        for packed in batches.par_iter().map(pack).collect::<Vec<_>>() {
            levels[order - 1].extend_from_slice(&packed);
        }
    }

    /// Works down from the longest n-grams, since each level can add blanks to the one below.
    fn finish(mut self, vocabulary: Vocabulary) -> Result<(Trie, Repeats)> {
        let (mut counts, mut repeats) = (vec![0; self.levels.len()], Repeats::default());
        let store = Store::in_memory();
        let mut levels = Vec::new();
        let mut longer: Vec<PackedNgram<W>> = Vec::new();
        while let Some(mut entries) = self.levels.pop() {
            let order = self.levels.len() + 1;
            // Stable, so that the first of two equal n-grams stays.
            entries.par_sort_by(|a, b| a.0.cmp(&b.0));
            if let Some(equal) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                let words =
                    (0..order).rev().map(|at| vocabulary.spelling(self.word(&equal[0].0, at)));
                repeats.first = Some(text::quoted(&words.collect::<Vec<_>>().join(&b' ')));
                let listed = entries.len();
                entries.dedup_by_key(|entry| entry.0);
                repeats.count += listed - entries.len();
            }
            counts[order - 1] = entries.len();
            let contexts = self.contexts(&longer, order);
            self.add_blanks(&mut entries, &contexts, &longer, order);
            if entries.iter().any(|(_, weights)| LogProbs::is_no_context(weights.backoff)) {
                mark_as_contexts(&mut entries, contexts.into_iter());
                // A history is found through its suffixes, and the longest n-grams are no histories.
                let histories = longer.iter().filter(|(_, weights)| {
                    order + 1 < counts.len() && !LogProbs::is_no_context(weights.backoff)
                });
                mark_as_contexts(
                    &mut entries,
                    histories.map(|entry| self.layout.without(entry.0, order)),
                );
            }
            levels.push(vec![store.put(self.nodes(&entries, &longer, order))?]);
            longer = entries;
        }
        levels.reverse();
        Ok((Trie { vocabulary, levels, counts }, repeats))
    }

    fn word(&self, key: &Key<W>, position: usize) -> crate::WordId {
        self.ranking.word_at[self.layout.get(key, position) as usize]
    }

    /// The contexts of the n-grams that are one word longer than `order`, sorted.
    fn contexts(&self, longer: &[PackedNgram<W>], order: usize) -> Vec<Key<W>> {
        let layout = &self.layout;
        let context =
            |(key, _): &PackedNgram<W>| layout.pack((1..=order).map(|at| layout.get(key, at)));
        let mut contexts: Vec<_> = longer.par_iter().map(context).collect();
        contexts.par_sort_unstable();
        contexts
    }

    /// Adds the suffixes and contexts of `longer` that pruning removed: a look-up passes through
    /// the suffix, and a state holds only histories that are nodes.
    fn add_blanks(
        &self,
        entries: &mut Vec<PackedNgram<W>>,
        contexts: &[Key<W>],
        longer: &[PackedNgram<W>],
        order: usize,
    ) {
        let layout = &self.layout;
        let (mut blanks, more) = rayon::join(
            || missing(entries, contexts.iter().copied()),
            || missing(entries, longer.iter().map(|entry| layout.without(entry.0, order))),
        );
        blanks.extend(more);
        if !blanks.is_empty() {
            blanks.par_sort_unstable();
            blanks.dedup();
            entries.extend(blanks.into_iter().map(|key| (key, LogProbs::BLANK)));
            entries.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
        }
    }

    fn nodes(
        &self,
        entries: &[PackedNgram<W>],
        mut longer: &[PackedNgram<W>],
        order: usize,
    ) -> Vec<Node> {
        let node = |(key, weights): &PackedNgram<W>| {
            let children = longer
                .iter()
                .take_while(|child| self.layout.without(child.0, order) == *key)
                .count();
            longer = &longer[children..];
            Node { word: self.word(key, order - 1), weights: *weights, children: children as u32 }
        };
        entries.iter().map(node).collect()
    }
}

/// Gives the sorted `entries` that have one of the sorted `keys` a back-off weight, if only 0.
fn mark_as_contexts<const W: usize>(
    entries: &mut [PackedNgram<W>],
    keys: impl Iterator<Item = Key<W>>,
) {
    let mut keys = keys.peekable();
    for (key, weights) in entries {
        while keys.next_if(|earlier| earlier < key).is_some() {}
        if keys.peek() == Some(key) && LogProbs::is_no_context(weights.backoff) {
            weights.backoff = 0.0;
        }
    }
}

/// The sorted keys of `wanted` that the sorted `entries` lack.
fn missing<const W: usize>(
    entries: &[PackedNgram<W>],
    wanted: impl Iterator<Item = Key<W>>,
) -> Vec<Key<W>> {
    let mut present = entries.iter().map(|entry| entry.0).peekable();
    let lacks = |key: &Key<W>| {
        while present.next_if(|entry| entry < key).is_some() {}
        present.peek() != Some(key)
    };
    wanted.filter(lacks).collect()
}
