//! An encoder's tokeniser and its special tokens.

use std::ops::Range;

use tokenizers::Tokenizer;

use super::unigram::{Unigram, with_spans};
use crate::layers::transformer::Config;

enum Model {
    Unigram(Box<Unigram>),
    Other(Box<Tokenizer>),
}

pub(crate) struct Tokeniser {
    model: Model,
    pub first: u32,
    pub separator: u32,
    /// Between the two sides.
    pub separators: usize,
    pub mask: u32,
}

impl Tokeniser {
    pub fn new(json: &[u8], config: &Config) -> tokenizers::Result<Self> {
        let model = match Unigram::new(json) {
            Some(unigram) => Model::Unigram(unigram.into()),
            None => {
                let mut tokenizer = Tokenizer::from_bytes(json)?;
                tokenizer.with_padding(None).with_truncation(None)?;
                tokenizer.set_encode_special_tokens(true);
                Model::Other(tokenizer.into())
            }
        };
        let id = |name: &&str| match &model {
            Model::Unigram(unigram) => unigram.id(name),
            Model::Other(tokenizer) => tokenizer.token_to_id(name),
        };
        let special = |names: [&str; 2]| {
            names.iter().find_map(id).ok_or_else(|| format!("it has no token {}", names[0]))
        };
        let (first, separator, mask) = (
            special(["<s>", "[CLS]"])?,
            special(["</s>", "[SEP]"])?,
            special(["<mask>", "[MASK]"])?,
        );
        Ok(Self { model, first, separator, separators: if config.is_bert() { 1 } else { 2 }, mask })
    }

    /// Text has no tokens if the tokenizer cannot spell it, and never a special one.
    pub fn tokenise(&self, text: &str) -> Vec<u32> {
        self.tokenise_with_spans(text).into_iter().map(|(id, _)| id).collect()
    }

    /// The same, with the bytes of each token.
    pub fn tokenise_with_spans(&self, text: &str) -> Vec<(u32, Range<usize>)> {
        let tokens = match &self.model {
            Model::Unigram(unigram) => unigram.tokenise(text),
            Model::Other(tokenizer) => tokenizer.encode(text, false).map(|all| with_spans(&all)),
        };
        let mut tokens = tokens.unwrap_or_default();
        tokens.retain(|(id, _)| ![self.first, self.separator, self.mask].contains(id));
        tokens
    }
}
