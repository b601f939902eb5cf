//! How a KenLM binary is laid out.

use std::path::PathBuf;

use pronomix_lm::Trie;

/// The choices of KenLM's `build_binary`.
#[cfg_attr(not(feature = "kenlm"), allow(dead_code))]
pub(crate) struct Binary {
    /// Whether it is a trie, rather than probing hash tables.
    pub trie: bool,
    /// The bits of a trie's probabilities and back-off weights, if they are quantised.
    pub bits: Option<(u8, u8)>,
    /// The most bits of a trie's pointers that go into an array of offsets.
    pub pointer_bits: Option<u8>,
    /// The size of a hash table, as a multiple of its entries.
    pub probing_multiplier: f32,
    /// For hash tables with rest costs, a model of each lower order.
    pub lower_orders: Vec<Trie>,
    /// Whether the words' spellings are stored.
    pub has_vocabulary: bool,
    /// The memory for sorting a trie.
    pub sort_bytes: usize,
    /// Where temporary files go, if not beside the binary.
    pub temporary_folder: Option<PathBuf>,
}

impl Binary {
    /// With `build_binary`'s defaults.
    pub fn new(trie: bool) -> Self {
        Self {
            trie,
            bits: None,
            pointer_bits: None,
            probing_multiplier: 1.5,
            lower_orders: Vec::new(),
            has_vocabulary: true,
            sort_bytes: (crate::memory::available() / 4).min(1 << 30),
            temporary_folder: None,
        }
    }
}
