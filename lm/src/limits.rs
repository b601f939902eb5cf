//! The largest inputs that are taken. They lie far above real use, and keep a wrong or hostile
//! file from taking all memory.

/// The bytes in a line of a text, a map or an ARPA file.
pub const LINE_BYTES: usize = 16 << 20;
/// The n-grams of one order in an ARPA file, which is what our model is sure to hold.
pub const NGRAMS: usize = 2_800_000_000;
/// The tokens of a sentence for `disambig`.
pub const TOKENS: usize = 100_000;
/// The hidden words for one observed word.
pub const ALTERNATIVES: usize = 10_000;
/// The transitions between the states of one sentence's lattice, and so the states too.
pub const TRANSITIONS: usize = 1 << 22;
/// The states of one sentence's lattice times the best paths that are asked for.
pub const HYPOTHESES: usize = 1 << 23;
