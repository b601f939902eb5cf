//! An encoder's tokeniser and its special tokens.

use std::ops::Range;

use tokenizers::Tokenizer;

use crate::layers::transformer::Config;

pub(crate) struct Tokeniser {
    tokenizer: Tokenizer,
    pub first: u32,
    pub separator: u32,
    /// Between the two sides.
    pub separators: usize,
    pub mask: u32,
}

impl Tokeniser {
    pub fn new(json: &[u8], config: &Config) -> tokenizers::Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(json)?;
        tokenizer.with_padding(None).with_truncation(None)?;
        tokenizer.set_encode_special_tokens(true);
        let special = |names: [&str; 2]| {
            names
                .iter()
                .find_map(|name| tokenizer.token_to_id(name))
                .ok_or_else(|| format!("it has no token {}", names[0]))
        };
        let (first, separator, mask) = (
            special(["<s>", "[CLS]"])?,
            special(["</s>", "[SEP]"])?,
            special(["<mask>", "[MASK]"])?,
        );
        Ok(Self {
            tokenizer,
            first,
            separator,
            separators: if config.is_bert() { 1 } else { 2 },
            mask,
        })
    }

    /// Text has no tokens if the tokenizer cannot spell it, and never a special one.
    pub fn tokenise(&self, text: &str) -> Vec<u32> {
        let encoding = self.tokenizer.encode_fast(text, false).unwrap_or_default();
        encoding.get_ids().iter().copied().filter(|&id| self.is_text(id)).collect()
    }

    /// The same, with the bytes of each token.
    pub fn tokenise_with_spans(&self, text: &str) -> Vec<(u32, Range<usize>)> {
        let encoding = self.tokenizer.encode(text, false).unwrap_or_default();
        let spans = encoding.get_offsets().iter().map(|&(start, end)| start..end);
        encoding.get_ids().iter().copied().zip(spans).filter(|&(id, _)| self.is_text(id)).collect()
    }

    fn is_text(&self, id: u32) -> bool {
        ![self.first, self.separator, self.mask].contains(&id)
    }
}
