//! A whole model as sorted streams: what estimation and reading give, and writers take.
//!
//! The trie is reversed. Level 1 holds each word; a node's children are the n-grams that extend
//! it by one word to the left. Each level lists its nodes in the order of their parents, and
//! siblings in scrambled order, so a count of children is all the structure that a node needs.

mod assemble;
mod builder;
mod probe;

use bytemuck::{Pod, Zeroable};

pub(crate) use builder::TrieBuilder;

use crate::store::{Chunk, Cursor};
use crate::{MAX_ORDER, Result, Vocabulary, WordId};

/// The two numbers of an ARPA line.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LogProbs {
    /// log10 of the probability of the n-gram's last word after its others.
    pub probability: f32,
    /// log10 of the n-gram's back-off weight as a context.
    pub backoff: f32,
}

impl LogProbs {
    /// Marks a node that a pruned model lacks, but that leads to a longer n-gram.
    pub(crate) const BLANK: Self = Self { probability: f32::INFINITY, backoff: Self::NO_CONTEXT };

    /// The back-off weight of an n-gram that has none of its own and is no context of a longer
    /// one, so that no score depends on it as history. KenLM marks those with this zero too.
    pub(crate) const NO_CONTEXT: f32 = -0.0;

    /// What ARPA files write for log10 of zero.
    pub(crate) const LOG_ZERO: f32 = -99.0;

    pub(crate) fn is_no_context(backoff: f32) -> bool {
        backoff.to_bits() == Self::NO_CONTEXT.to_bits()
    }

    #[inline]
    pub(crate) fn is_blank(self) -> bool {
        self.probability == f32::INFINITY
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// The n-gram's first word; its parent holds the rest.
    pub word: WordId,
    pub weights: LogProbs,
    pub children: u32,
}

/// N-grams of one order, side by side.
#[derive(Clone, Debug, Default)]
pub struct Ngrams {
    /// The words of each n-gram in turn, in text order.
    pub words: Vec<WordId>,
    /// The weights of each n-gram.
    pub weights: Vec<LogProbs>,
}

impl Ngrams {
    /// Each n-gram's words and weights.
    pub fn iter(&self) -> impl Iterator<Item = (&[WordId], LogProbs)> {
        let order = self.words.len().checked_div(self.weights.len()).unwrap_or(1);
        self.words.chunks_exact(order).zip(self.weights.iter().copied())
    }
}

/// A back-off model's vocabulary and n-grams, in memory or partly on disk.
pub struct Trie {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) levels: Vec<Vec<Chunk<Node>>>,
    /// The n-grams of each order, blanks not counted.
    pub(crate) counts: Vec<usize>,
}

impl Trie {
    /// The words.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.levels.len()
    }

    /// The number of n-grams of each order, from 1.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// The nodes of the level that holds n-grams of `order`, blanks included.
    pub(crate) fn nodes(&self, order: usize) -> impl Iterator<Item = Result<Node>> {
        let level = &self.levels[order - 1];
        let mut cursor = Cursor::new(level);
        (0..level.iter().map(Chunk::len).sum()).map(move |_| cursor.next())
    }

    pub(crate) fn walk(&self, order: usize) -> Walk<'_> {
        Walk {
            cursors: self.levels[..order].iter().map(|level| Cursor::new(level)).collect(),
            unvisited: [0; MAX_ORDER],
            path: [WordId::UNKNOWN; MAX_ORDER],
        }
    }

    /// Streams the n-grams of one order in batches of up to `batch`.
    pub fn ngrams(&self, order: usize, batch: usize) -> impl Iterator<Item = Result<Ngrams>> {
        let mut walk = self.walk(order);
        let count = self.counts[order - 1];
        (0..count).step_by(batch).map(move |done| walk.take(batch.min(count - done)))
    }
}

/// A depth-first walk down to one level.
pub(crate) struct Walk<'a> {
    cursors: Vec<Cursor<'a, Node>>,
    /// The children still to visit of the current node of each level.
    unvisited: [u32; MAX_ORDER],
    /// The current n-gram in text order, at the end of the array.
    path: [WordId; MAX_ORDER],
}

impl Walk<'_> {
    /// The next node's words and weights, even if it is blank. Callers know that there is one.
    #[inline]
    pub fn next(&mut self) -> Result<(&[WordId], LogProbs)> {
        let order = self.cursors.len();
        let mut level = order - 1;
        loop {
            while level > 0 && self.unvisited[level - 1] == 0 {
                level -= 1;
            }
            if level > 0 {
                self.unvisited[level - 1] -= 1;
            }
            let node = self.cursors[level].next()?;
            self.path[MAX_ORDER - 1 - level] = node.word;
            if level + 1 == order {
                return Ok((&self.path[MAX_ORDER - order..], node.weights));
            }
            self.unvisited[level] = node.children;
            level += 1;
        }
    }

    fn take(&mut self, count: usize) -> Result<Ngrams> {
        let words = Vec::with_capacity(count * self.cursors.len());
        let mut ngrams = Ngrams { words, weights: Vec::with_capacity(count) };
        while ngrams.weights.len() < count {
            let (words, weights) = self.next()?;
            if !weights.is_blank() {
                ngrams.words.extend_from_slice(words);
                ngrams.weights.push(weights);
            }
        }
        Ok(ngrams)
    }
}
