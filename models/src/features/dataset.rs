//! Many examples in little memory.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use pronomix_task::Class;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Encoded, Example};

struct PackedExample {
    /// Where the example starts among the packed bytes.
    start: usize,
    class: Option<Class>,
    length: usize,
    encoded: Option<Arc<Encoded>>,
}

/// Examples, packed into one allocation.
#[derive(Default)]
pub struct Dataset {
    entries: Vec<PackedExample>,
    bytes: Vec<u8>,
}

impl Dataset {
    pub(crate) fn push(&mut self, example: Example) {
        let start = self.bytes.len();
        self.bytes = example.pack(std::mem::take(&mut self.bytes));
        let Example { class, length, encoded, .. } = example;
        self.entries.push(PackedExample { start, class, length, encoded });
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        self.hash(&mut hasher);
        hasher.finish()
    }

    /// Unpacks one example.
    pub fn get(&self, index: usize) -> Example {
        let PackedExample { start, encoded, .. } = &self.entries[index];
        let mut example = Example::unpack(&self.bytes[*start..]);
        example.encoded = encoded.clone();
        example
    }

    /// Unpacks each example in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Example> {
        (0..self.entries.len()).map(|index| self.get(index))
    }

    /// Each example's class and length, which need no unpacking.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = (Option<Class>, usize)> {
        self.entries.iter().map(|entry| (entry.class, entry.length))
    }
}

impl Hash for Dataset {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.entries.len().hash(hasher);
        self.iter().for_each(|example| example.hash(hasher));
    }
}
