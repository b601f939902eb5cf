//! Recognising the same source sentence in another file.

use std::hash::{DefaultHasher, Hasher};

use crate::Sentence;

/// The source side of a sentence, whatever its case, punctuation and tokenisation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SourceText {
    pub hash: u64,
    pub words: usize,
}

impl SourceText {
    pub fn new(sentence: &Sentence) -> Self {
        let bytes = sentence.source().flat_map(str::bytes);
        let letters = bytes.filter(|byte| !byte.is_ascii_punctuation());
        let mut hasher = DefaultHasher::new();
        hasher.write(&letters.map(|byte| byte.to_ascii_lowercase()).collect::<Vec<_>>());
        Self { hash: hasher.finish(), words: sentence.source().len() }
    }
}
