//! The largest inputs that are read. They lie far above real use, and keep a wrong or hostile
//! file from taking all memory.

/// The bytes in a line of text.
pub const LINE_BYTES: usize = 1 << 20;
/// The tokens on either side of a sentence pair.
pub const TOKENS: usize = 10_000;
/// The gaps in a sentence.
pub const GAPS: usize = 1_000;
/// The classes of a language pair.
pub const CLASSES: usize = 200;
/// The bytes of a TOML or JSON file.
pub const SETTINGS_BYTES: usize = 1 << 20;
/// The bytes of a table of labels or antecedents.
pub const TABLE_BYTES: usize = 1 << 30;
/// Past [`FREE_EXPANSION_BYTES`], an archive may unpack to this many times its size.
pub const EXPANSION: u64 = 200;
/// Any archive may unpack to this many bytes.
pub const FREE_EXPANSION_BYTES: u64 = 128 << 20;
