//! SentencePiece's unigram model (Kudo 2018), with the same tokens as `tokenizers` gives. That
//! library takes most of a second to build a trie of XLM-R's pieces, and this a twentieth.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use tokenizers::{
    NormalizedString, Normalizer, NormalizerWrapper, OffsetType, PreTokenizedString, PreTokenizer,
    PreTokenizerWrapper, Token,
};

/// How far below the rarest piece an unknown character scores.
const UNKNOWN_PENALTY: f64 = 10.0;

/// The parts of `tokenizer.json` that cut a text up.
#[derive(Deserialize)]
struct File {
    added_tokens: Vec<Added>,
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: Option<PreTokenizerWrapper>,
    model: Model,
}

#[derive(Deserialize)]
struct Added {
    content: String,
    special: bool,
}

#[derive(Deserialize)]
struct Model {
    vocab: Vec<(Box<str>, f64)>,
    unk_id: u32,
    #[serde(default)]
    byte_fallback: bool,
}

pub(super) struct Unigram {
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: Option<PreTokenizerWrapper>,
    /// Each piece's id and log-probability.
    pieces: FxHashMap<Box<str>, (u32, f64)>,
    unknown: (u32, f64),
    /// The bytes of the longest piece.
    longest: usize,
}

impl Unigram {
    /// `None` for any other model, and for one with byte tokens or with words added to it.
    pub fn new(json: &[u8]) -> Option<Self> {
        let File { added_tokens, normalizer, pre_tokenizer, model } =
            serde_json::from_slice(json).ok()?;
        let lowest = model.vocab.iter().map(|piece| piece.1).fold(f64::INFINITY, f64::min);
        let longest = model.vocab.iter().map(|piece| piece.0.len()).max()?;
        let has_unknown = (model.unk_id as usize) < model.vocab.len();
        let pieces: FxHashMap<_, _> =
            (0..).zip(model.vocab).map(|(id, (text, score))| (text, (id, score))).collect();
        let is_plain =
            added_tokens.iter().all(|token| token.special && pieces.contains_key(&*token.content));
        let unknown = (model.unk_id, lowest - UNKNOWN_PENALTY);
        (is_plain && has_unknown && !model.byte_fallback).then_some(Self {
            normalizer,
            pre_tokenizer,
            pieces,
            unknown,
            longest,
        })
    }

    pub fn id(&self, piece: &str) -> Option<u32> {
        self.pieces.get(piece).map(|piece| piece.0)
    }

    /// The most probable pieces of a word, by Viterbi's algorithm. Unknown characters that follow
    /// each other are one token.
    fn pieces(&self, word: &str) -> Vec<Token> {
        // For each end, the best score, and the start and the id of the last piece.
        let mut best: Vec<Option<(f64, usize, u32)>> = vec![None; word.len() + 1];
        for (start, first) in word.char_indices() {
            let before = best[start].map_or(0.0, |path| path.0);
            for end in (start + 1..=word.len().min(start + self.longest.max(4)))
                .filter(|&end| word.is_char_boundary(end))
            {
                let unknown = (end == start + first.len_utf8()).then_some(&self.unknown);
                if let Some(&(id, score)) = self.pieces.get(&word[start..end]).or(unknown)
                    && best[end].is_none_or(|path| before + score > path.0)
                {
                    best[end] = Some((before + score, start, id));
                }
            }
        }
        let (mut tokens, mut end) = (Vec::<Token>::new(), word.len());
        while let Some((_, start, id)) = best[end] {
            match tokens.last_mut() {
                Some(next) if [next.id, id] == [self.unknown.0; 2] => next.offsets.0 = start,
                _ => tokens.push(Token::new(id, String::new(), (start, end))),
            }
            end = start;
        }
        tokens.reverse();
        tokens
    }

    /// Each token's id, and its bytes in the text.
    pub fn tokenise(&self, text: &str) -> tokenizers::Result<Vec<(u32, Range<usize>)>> {
        let mut normalised = NormalizedString::from(text);
        self.normalizer.iter().try_for_each(|normalizer| normalizer.normalize(&mut normalised))?;
        if normalised.is_empty() {
            return Ok(Vec::new());
        }
        let mut words = PreTokenizedString::from(normalised);
        self.pre_tokenizer.iter().try_for_each(|splitter| splitter.pre_tokenize(&mut words))?;
        words.tokenize(|word| Ok(self.pieces(word.get())))?;
        Ok(with_spans(&words.into_encoding(None, 0, OffsetType::Byte)?))
    }
}

pub(super) fn with_spans(encoding: &tokenizers::Encoding) -> Vec<(u32, Range<usize>)> {
    let spans = encoding.get_offsets().iter().map(|&(start, end)| start..end);
    encoding.get_ids().iter().copied().zip(spans).collect()
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use serde_json::json;

    use super::*;

    #[test]
    fn tokens_and_spans_are_those_of_the_library() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut text = |letters: &[char], most: usize| -> String {
            (0..rng.random_range(0..=most)).filter_map(|_| letters.choose(&mut rng)).collect()
        };
        // Whole scores make many ties, and `x` and `語` are unknown.
        let pieces: Vec<_> = (0..80)
            .map(|_| text(&['▁', 'a', 'b', 'é', 'f', 'i'], 4))
            .filter(|piece| !piece.is_empty())
            .collect();
        let scored =
            pieces.iter().enumerate().map(|(at, piece)| json!([piece, -1.0 - (at % 5) as f64]));
        let vocab: Vec<_> = [json!(["<unk>", 0.0])].into_iter().chain(scored).collect();
        let file = json!({
            "added_tokens": [], "normalizer": { "type": "NFKC" },
            "pre_tokenizer": { "type": "Metaspace", "replacement": "▁", "prepend_scheme": "always" },
            "model": { "type": "Unigram", "unk_id": 0, "vocab": vocab },
        })
        .to_string();
        let (own, library) = (
            Unigram::new(file.as_bytes()).unwrap(),
            tokenizers::Tokenizer::from_bytes(&file).unwrap(),
        );
        for _ in 0..2000 {
            let text = text(&[' ', 'a', 'b', 'é', 'ﬁ', 'x', '語'], 12);
            assert_eq!(
                own.tokenise(&text).unwrap(),
                with_spans(&library.encode(&*text, false).unwrap()),
                "{text:?}"
            );
        }
    }
}
