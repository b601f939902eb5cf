//! How a KenLM binary is laid out.

use std::path::PathBuf;

/// The choices of KenLM's `build_binary`.
pub struct Binary {
    /// Whether it is a trie, rather than probing hash tables.
    pub trie: bool,
    /// The bits of a trie's probabilities and back-off weights, if they are quantised.
    pub bits: Option<(u8, u8)>,
    /// The most bits of a trie's pointers that go into an array of offsets.
    pub pointer_bits: Option<u8>,
    /// The size of a hash table, as a multiple of its entries.
    pub probing_multiplier: f32,
    /// Whether the words' spellings are stored.
    pub has_vocabulary: bool,
    /// The memory for sorting a trie, if not the default.
    pub sort_bytes: Option<usize>,
    /// Where temporary files go, if not beside the binary.
    pub temp_dir: Option<PathBuf>,
}

impl Binary {
    /// Hash tables with `build_binary`'s defaults.
    pub const PROBING: Self = Self::new(false);
    /// A trie with those defaults.
    pub const TRIE: Self = Self::new(true);

    const fn new(trie: bool) -> Self {
        Self {
            trie,
            bits: None,
            pointer_bits: None,
            probing_multiplier: 1.5,
            has_vocabulary: true,
            sort_bytes: None,
            temp_dir: None,
        }
    }
}
