//! Numbering the most frequent symbols of one kind.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Which symbols a lexicon keeps.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The most symbols to keep, the most frequent first.
    pub size: usize,
    /// None that is seen less often than this.
    pub min_count: usize,
    /// Whether the others are left out of examples, rather than share the id 0.
    pub drops_unknown: bool,
}

impl Limits {
    pub fn most_frequent(size: usize) -> Self {
        Self { size, min_count: 1, drops_unknown: false }
    }
}

/// The symbols that a network knows, numbered from 1. The id 0 is for unknown ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Lexicon {
    /// Nearly all symbols fit inside their keys, so loading and dropping allocate nothing for them.
    ids: FxHashMap<CompactString, u32>,
    drops_unknown: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    symbols: Vec<CompactString>,
    drops_unknown: bool,
}

impl From<Stored> for Lexicon {
    fn from(stored: Stored) -> Self {
        Self {
            ids: stored.symbols.into_iter().zip(1..).collect(),
            drops_unknown: stored.drops_unknown,
        }
    }
}

impl From<Lexicon> for Stored {
    fn from(lexicon: Lexicon) -> Self {
        let mut symbols: Vec<_> = lexicon.ids.into_iter().collect();
        symbols.sort_unstable_by_key(|(_, id)| *id);
        Self {
            symbols: symbols.into_iter().map(|(symbol, _)| symbol).collect(),
            drops_unknown: lexicon.drops_unknown,
        }
    }
}

impl Lexicon {
    /// The number of ids, that of unknown symbols included.
    pub fn size(&self) -> usize {
        self.ids.len() + 1
    }

    /// The id that a symbol gets in examples, or `None` if it is left out.
    pub fn id(&self, symbol: &str) -> Option<u32> {
        self.ids.get(symbol).copied().or(self.unknown())
    }

    /// Whether it can have been made under `limits`. A stored one may list a symbol twice.
    pub(crate) fn fits(&self, limits: Limits) -> bool {
        self.drops_unknown == limits.drops_unknown
            && self.ids.values().all(|&id| (id as usize) < self.size())
    }

    fn unknown(&self) -> Option<u32> {
        (!self.drops_unknown).then_some(0)
    }
}

/// Counts symbols under provisional ids while training files are read.
///
/// Symbols are told apart by a 64-bit hash, so that a sighting costs one cache miss and no visit
/// to the spelling. Among ten million, the chance that any two share a hash is 3 in a million.
pub(super) struct Counter {
    limits: Limits,
    /// The id and the count under each hash.
    seen: FxHashMap<u64, (u32, u32)>,
    spellings: String,
    /// Where each id's spelling starts, and then where the last ends.
    bounds: Vec<usize>,
}

impl Counter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, seen: FxHashMap::default(), spellings: String::new(), bounds: vec![0] }
    }

    pub fn count(&mut self, symbol: &str) -> u32 {
        let (id, count) = self.seen.entry(xxh3_64(symbol.as_bytes())).or_insert_with(|| {
            self.spellings += symbol;
            self.bounds.push(self.spellings.len());
            (self.bounds.len() as u32 - 2, 0)
        });
        *count = count.saturating_add(1);
        *id
    }

    /// The lexicon, and what becomes of each provisional id. Of equally frequent symbols, those
    /// seen first are kept.
    pub fn finish(self) -> (Lexicon, Vec<Option<u32>>) {
        let mut lexicon =
            Lexicon { ids: FxHashMap::default(), drops_unknown: self.limits.drops_unknown };
        let mut new_ids = vec![lexicon.unknown(); self.seen.len()];
        let mut symbols: Vec<_> = self
            .seen
            .into_values()
            .filter(|&(_, count)| count as usize >= self.limits.min_count)
            .collect();
        symbols.sort_unstable_by_key(|&(id, count)| (std::cmp::Reverse(count), id));
        for (old, new) in
            symbols.into_iter().map(|(id, _)| id as usize).take(self.limits.size).zip(1..)
        {
            new_ids[old] = Some(new);
            lexicon.ids.insert(self.spellings[self.bounds[old]..self.bounds[old + 1]].into(), new);
        }
        (lexicon, new_ids)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(limits: Limits) -> [Option<u32>; 4] {
        let mut counter = Counter::new(limits);
        let provisional = ["a", "b", "c", "d", "c", "b", "c"].map(|symbol| counter.count(symbol));
        let (lexicon, new_ids) = counter.finish();
        let ids = ["a", "b", "c", "d"].map(|symbol| lexicon.id(symbol));
        assert!(provisional.iter().zip(ids).all(|(&old, new)| new_ids[old as usize] == new));
        ids
    }

    #[test]
    fn the_most_frequent_symbols_are_kept() {
        assert_eq!(ids(Limits::most_frequent(3)), [Some(3), Some(2), Some(1), Some(0)]);
        assert_eq!(
            ids(Limits { size: 9, min_count: 2, drops_unknown: true }),
            [None, Some(2), Some(1), None]
        );
    }
}
