//! The words of the model, and the ranks by which the stages know them.

use crate::key::Ranking;
use crate::{Vocabulary, WordId};

pub(super) struct Words {
    /// The words that survive pruning.
    pub vocabulary: Vocabulary,
    /// Whether a list of words has pruned some, whatever their counts.
    is_limited: bool,
    /// The rank of each of the corpus's ids.
    pub rank_of: Vec<u32>,
    /// The model's id at each rank. Pruned words have ids past the vocabulary's end.
    pub word_at: Vec<WordId>,
    /// How often the word at each rank occurs.
    pub frequencies: Vec<u64>,
}

impl Words {
    pub fn new(
        all: Vocabulary,
        frequencies: &[u64],
        threshold: u32,
        allowed: Option<Vocabulary>,
    ) -> Self {
        let is_allowed =
            |word| allowed.as_ref().is_none_or(|allowed| allowed.get(all.spelling(word)).is_some());
        let stays = |word: &WordId| {
            word.is_symbol()
                || (frequencies[word.index()] > u64::from(threshold) && is_allowed(*word))
        };
        let (kept, pruned): (Vec<_>, Vec<_>) = all.ids().partition(stays);
        let ranking = Ranking::new(all.size());
        let (mut rank_of, mut by_rank) = (vec![0; all.size()], vec![0; all.size()]);
        for (word, &rank) in kept.iter().chain(&pruned).zip(&ranking.rank_of) {
            rank_of[word.index()] = rank;
            by_rank[rank as usize] = frequencies[word.index()];
        }
        let vocabulary = if pruned.is_empty() {
            all
        } else {
            kept.iter().fold(Vocabulary::default(), |mut vocabulary, &word| {
                vocabulary.insert(all.spelling(word));
                vocabulary
            })
        };
        Self {
            vocabulary,
            is_limited: allowed.is_some(),
            rank_of,
            word_at: ranking.word_at,
            frequencies: by_rank,
        }
    }

    /// The rank of one of the corpus's ids. The three symbols have the same ids in the model.
    #[inline]
    pub fn rank(&self, word: WordId) -> u32 {
        self.rank_of[word.index()]
    }

    /// Whether an n-gram with this word stays, if it is frequent enough.
    #[inline]
    pub fn allows(&self, rank: u32) -> bool {
        !self.is_limited || self.is_kept(rank as usize)
    }

    pub fn is_kept(&self, rank: usize) -> bool {
        self.word_at[rank].index() < self.vocabulary.size()
    }
}
