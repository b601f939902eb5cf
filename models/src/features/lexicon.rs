//! Numbering the most frequent symbols of one kind.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Which symbols a lexicon keeps.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// At most so many, the most frequent first.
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
    ids: FxHashMap<Box<str>, u32>,
    drops_unknown: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    symbols: Vec<Box<str>>,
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

    fn unknown(&self) -> Option<u32> {
        (!self.drops_unknown).then_some(0)
    }
}

/// Counts symbols under provisional ids while training files are read.
pub(super) struct Tally {
    limits: Limits,
    seen: FxHashMap<Box<str>, (u32, usize)>,
}

impl Tally {
    pub fn new(limits: Limits) -> Self {
        Self { limits, seen: FxHashMap::default() }
    }

    pub fn count(&mut self, symbol: &str) -> u32 {
        if let Some((id, count)) = self.seen.get_mut(symbol) {
            *count += 1;
            return *id;
        }
        let id = self.seen.len() as u32;
        self.seen.insert(symbol.into(), (id, 1));
        id
    }

    /// The lexicon, and what becomes of each provisional id. Of equally frequent symbols, those
    /// seen first are kept.
    pub fn finish(self) -> (Lexicon, Vec<Option<u32>>) {
        let mut lexicon =
            Lexicon { ids: FxHashMap::default(), drops_unknown: self.limits.drops_unknown };
        let mut new_ids = vec![lexicon.unknown(); self.seen.len()];
        let mut symbols: Vec<_> = self
            .seen
            .into_iter()
            .filter(|(_, (_, count))| *count >= self.limits.min_count)
            .collect();
        symbols.sort_unstable_by_key(|(_, (id, count))| (std::cmp::Reverse(*count), *id));
        for ((symbol, (old, _)), new) in symbols.into_iter().take(self.limits.size).zip(1..) {
            new_ids[old as usize] = Some(new);
            lexicon.ids.insert(symbol, new);
        }
        (lexicon, new_ids)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(limits: Limits) -> [Option<u32>; 4] {
        let mut tally = Tally::new(limits);
        let provisional = ["a", "b", "c", "d", "c", "b", "c"].map(|symbol| tally.count(symbol));
        let (lexicon, new_ids) = tally.finish();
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
