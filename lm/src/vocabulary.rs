//! Words and their ids. Words are bytes: a model's text need not be UTF-8.

use std::hash::Hasher;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// A word's number in one model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct WordId(pub u32);

impl WordId {
    /// `<unk>`, in every model.
    pub const UNKNOWN: Self = Self(0);
    /// `<s>` in a [`Vocabulary`]. Other models have [`crate::LanguageModel::begin`].
    pub const BEGIN: Self = Self(1);
    /// `</s>` in a [`Vocabulary`]. Other models have [`crate::LanguageModel::end`].
    pub const END: Self = Self(2);

    /// The id as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn is_symbol(self) -> bool {
        self <= Self::END
    }
}

/// Most words are told apart by these fields alone, without a visit to their spelling.
#[derive(Clone, Copy)]
struct IndexedWord {
    head: u64,
    length: u32,
    id: WordId,
}

/// The words of a model: `<unk>`, `<s>` and `</s>`, then the others in the order they came.
#[derive(Clone)]
pub struct Vocabulary {
    spellings: Vec<u8>,
    bounds: Vec<usize>,
    index: HashTable<IndexedWord>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        let mut vocabulary =
            Self { spellings: Vec::new(), bounds: vec![0], index: HashTable::new() };
        for symbol in ["<unk>", "<s>", "</s>"] {
            vocabulary.insert(symbol.as_bytes());
        }
        vocabulary
    }
}

impl Vocabulary {
    /// The number of words, the three symbols included.
    pub fn size(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The id of a known word.
    #[inline(always)]
    pub fn get(&self, word: &[u8]) -> Option<WordId> {
        let head = head(word);
        let same = |entry: &IndexedWord| {
            entry.head == head
                && entry.length as usize == word.len()
                && (word.len() <= 8 || self.spells(entry.id, word))
        };
        self.index.find(hash(head, word), same).map(|entry| entry.id)
    }

    /// Kept apart, so that the rest of a look-up is small enough to be inlined.
    #[inline(never)]
    fn spells(&self, id: WordId, word: &[u8]) -> bool {
        self.spelling(id) == word
    }

    /// The id of a word, which is added if it is new.
    #[inline]
    pub fn insert(&mut self, word: &[u8]) -> WordId {
        self.get(word).unwrap_or_else(|| self.push(word))
    }

    fn push(&mut self, word: &[u8]) -> WordId {
        let entry = IndexedWord {
            head: head(word),
            length: word.len() as u32,
            id: WordId(self.size() as u32),
        };
        self.spellings.extend_from_slice(word);
        self.bounds.push(self.spellings.len());
        let Self { spellings, bounds, index } = self;
        let rehash = |entry: &IndexedWord| {
            hash(entry.head, &spellings[bounds[entry.id.index()]..bounds[entry.id.index() + 1]])
        };
        index.insert_unique(rehash(&entry), entry, rehash);
        entry.id
    }

    /// The word with this id.
    ///
    /// # Panics
    /// If the id is not from this vocabulary.
    #[inline]
    pub fn spelling(&self, id: WordId) -> &[u8] {
        &self.spellings[self.bounds[id.index()]..self.bounds[id.index() + 1]]
    }

    /// All ids, in order.
    pub fn ids(&self) -> impl Iterator<Item = WordId> + use<> {
        (0..self.size() as u32).map(WordId)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.spellings.capacity()
            + self.bounds.capacity() * size_of::<usize>()
            + self.index.allocation_size()
    }
}

/// With the length, this determines a word of up to eight bytes.
#[inline]
fn head(word: &[u8]) -> u64 {
    if let Some(first) = word.first_chunk() {
        u64::from_le_bytes(*first)
    } else if let (Some(first), Some(last)) = (word.first_chunk(), word.last_chunk()) {
        u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << 32
    } else if let (Some(&first), Some(&last)) = (word.first(), word.last()) {
        u64::from(first) | u64::from(word[word.len() / 2]) << 8 | u64::from(last) << 16
    } else {
        0
    }
}

#[inline]
fn hash(head: u64, word: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    if word.len() > 8 {
        hasher.write(word);
    } else {
        hasher.write_u64((head ^ head >> 29).wrapping_add(word.len() as u64));
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_differ_in_any_byte_or_in_length_get_their_own_ids() {
        let mut words: Vec<Vec<u8>> = Vec::new();
        for length in 1..20 {
            words.push(vec![b'a'; length]);
            words.extend(
                (0..length)
                    .map(|at| (0..length).map(|i| if i == at { b'b' } else { b'a' }).collect()),
            );
        }
        let mut vocabulary = Vocabulary::default();
        let ids: Vec<_> = words.iter().map(|word| vocabulary.insert(word)).collect();
        assert_eq!(vocabulary.size(), words.len() + 3);
        for (word, id) in words.iter().zip(ids) {
            assert_eq!((vocabulary.get(word), vocabulary.spelling(id)), (Some(id), &word[..]));
        }
    }
}
