//! What every n-gram model can do, whoever stores it.

use crate::WordId;

/// The highest order that a model may have.
pub const MAX_ORDER: usize = 10;

/// The history that matters to a model: its longest suffix that is an n-gram.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    /// The words, latest first.
    pub words: [WordId; MAX_ORDER - 1],
    /// `backoffs[i]` is the log10 back-off weight of the latest `i + 1` words.
    pub backoffs: [f32; MAX_ORDER - 1],
    /// How many words count. The default, 0, is no history at all.
    pub length: usize,
}

impl State {
    /// The words that count, latest first.
    pub fn history(&self) -> &[WordId] {
        &self.words[..self.length]
    }

    /// These words with `word` after them. The back-off weights and the length are left to set.
    #[inline]
    pub fn followed_by(&self, word: WordId) -> Self {
        let mut next = Self::default();
        next.words[0] = word;
        next.words[1..].copy_from_slice(&self.words[..MAX_ORDER - 2]);
        next
    }
}

/// A word's probability after some history.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Score {
    /// log10 of the probability, back-off weights included.
    pub log10: f32,
    /// The order of the longest n-gram that matched.
    pub order: u32,
}

/// Several word sequences to score at once, which lets a model overlap its memory accesses.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    words: Vec<WordId>,
    continues: Vec<bool>,
}

impl Batch {
    /// An empty batch with room for some `words`.
    pub fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), continues: Vec::with_capacity(words) }
    }

    /// Adds a sequence whose first word has no history. A sentence starts with `<s>`.
    pub fn push(&mut self, sequence: impl IntoIterator<Item = WordId>) {
        let start = self.words.len();
        self.words.extend(sequence);
        self.continues.extend((start..self.words.len()).map(|at| at > start));
    }

    /// The words of all sequences, one after another.
    pub fn words(&self) -> &[WordId] {
        &self.words
    }

    /// For each word, whether it follows the one before it in the same sequence.
    pub fn continues(&self) -> &[bool] {
        &self.continues
    }
}

/// A back-off n-gram model. An id that is not the model's own is scored as `<unk>`.
pub trait LanguageModel: Send + Sync {
    /// The length of its longest n-grams.
    fn order(&self) -> usize;

    /// The id of a word, or [`WordId::UNKNOWN`].
    fn word(&self, spelling: &[u8]) -> WordId;

    /// Scores `word` after `state`, and returns the state that follows it.
    fn score(&self, state: &State, word: WordId) -> (Score, State);

    /// One score for each word of the batch, equal to what [`LanguageModel::score`] gives.
    fn score_batch(&self, batch: &Batch) -> Vec<Score>;

    /// Says which words are about to be scored one by one. A model whose look-ups wait for each
    /// other can fetch their n-grams together first.
    fn prefetch(&self, _batch: &dyn Fn() -> Batch) {}

    /// The id of `<s>`.
    fn begin(&self) -> WordId {
        self.word(b"<s>")
    }

    /// The id of `</s>`.
    fn end(&self) -> WordId {
        self.word(b"</s>")
    }
}
