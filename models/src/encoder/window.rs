//! A gap's input: the source words round the pronoun, then the target lemmas round the gap.
//!
//! Both sides reach back into earlier sentences and stop at the end of the gap's own. Every gap is
//! the mask token, so no gold class is seen.

use pronomix_task::{Sentence, Token};
use tokenizers::Tokenizer;

use super::Config;
use super::Input;
use crate::features::Scene;
use crate::features::mentions::Analysed;
use crate::networks::Encoder;

/// The most special tokens in an input, and the pronoun's and the gap's own.
pub(crate) const FIXED_TOKENS: usize = 6;
/// No more letters of a word are read, however long it is.
const LONGEST_WORD: usize = 40;

pub(super) struct Vocabulary {
    tokenizer: Tokenizer,
    first: u32,
    separator: u32,
    /// Between the two sides.
    separators: usize,
    mask: u32,
}

/// A gap's input, whose marks are the gap and the source pronoun.
pub(super) struct Window {
    pub input: Input,
    /// The tokens of target nouns and of their source words, each with the target lemma.
    pub nouns: Vec<(usize, Box<str>)>,
}

#[derive(Clone, Copy)]
struct Word<'a> {
    /// `None` for a gap.
    text: Option<&'a str>,
    noun: Option<&'a str>,
}

/// A token id, and the noun that it is a part of.
type Piece<'a> = (u32, Option<&'a str>);

/// One side of a sentence pair.
#[derive(Clone, Copy)]
enum Side {
    Source,
    Target,
}

impl Side {
    fn length(self, sentence: &Sentence) -> usize {
        match self {
            Self::Source => sentence.source().len(),
            Self::Target => sentence.target().len(),
        }
    }

    fn word<'a>(self, scene: Scene<'a>, analysed: &'a Analysed<'a>, at: usize) -> Word<'a> {
        let target = |at: usize| match analysed.sentence.target_token(at) {
            Some(Token::Word { lemma, tag }) => {
                let is_noun = scene.pair.mentions().is_noun(tag);
                Word { text: Some(lemma), noun: is_noun.then_some(lemma) }
            }
            _ => Word { text: None, noun: None },
        };
        match self {
            Self::Source => Word {
                text: analysed.sentence.source_word(at),
                noun: analysed.aligned(at).find_map(|at| target(at).noun),
            },
            Self::Target => target(at),
        }
    }
}

impl Vocabulary {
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
        let is_text = |id: &u32| ![self.first, self.separator, self.mask].contains(id);
        encoding.get_ids().iter().copied().filter(is_text).collect()
    }

    /// Some words as running text, in which punctuation and clitics have no space before them.
    fn running<'a>(&self, words: &[Word<'a>]) -> Vec<Piece<'a>> {
        let clings = |word: &Word<'_>, next: &Word<'_>| {
            let marks = [',', '.', ';', ':', '!', '?', ')', '\'', '’', '%'];
            word.text.and(next.text).is_some_and(|next| next.starts_with(marks) || next == "n't")
        };
        let pieces = |words: &[Word<'a>]| {
            let letters =
                words.iter().filter_map(|word| word.text).flat_map(str::chars).take(LONGEST_WORD);
            let text: String = [' '].into_iter().chain(letters).collect();
            let (Word { text: first, noun }, mask) = (words[0], vec![self.mask]);
            first.map_or(mask, |_| self.tokenise(&text)).into_iter().map(move |id| (id, noun))
        };
        words.chunk_by(clings).flat_map(pieces).collect()
    }

    /// Adds the tokens round the word `at`, and returns the position of that word's last one.
    fn add_side<'a>(
        &self,
        scene: Scene<'a>,
        side: Side,
        at: usize,
        [before, after]: [usize; 2],
        pieces: &mut Vec<Piece<'a>>,
    ) -> usize {
        let (earlier, own) =
            (&scene.analysed()[..scene.earlier.len()], &scene.analysed()[scene.earlier.len()]);
        let ends = [(own, at)]
            .into_iter()
            .chain(earlier.iter().rev().map(|one| (one, side.length(one.sentence))));
        let backwards =
            ends.flat_map(|(one, end)| (0..end).rev().map(move |at| side.word(scene, one, at)));
        let mut left: Vec<_> = backwards.take(before).collect();
        left.reverse();
        let left = self.running(&left);
        pieces.extend(&left[left.len().saturating_sub(before)..]);

        let right: Vec<_> = (at..side.length(own.sentence))
            .take(1 + after)
            .map(|at| side.word(scene, own, at))
            .collect();
        let mark = pieces.len() + self.running(&right[..1]).len().clamp(1, 1 + after) - 1;
        pieces.extend(self.running(&right).into_iter().take(1 + after));
        mark.min(pieces.len())
    }

    pub fn window(&self, settings: &Encoder, scene: Scene<'_>) -> Window {
        let Encoder { source_before, target_before, after, .. } = *settings;
        let mut pieces = vec![(self.first, None)];
        let pronoun = self.add_side(
            scene,
            Side::Source,
            scene.gap.source,
            [source_before, after],
            &mut pieces,
        );
        pieces.extend(std::iter::repeat_n((self.separator, None), self.separators));
        let first_part = pieces.len();
        let gap = self.add_side(
            scene,
            Side::Target,
            scene.gap.target,
            [target_before, after],
            &mut pieces,
        );
        pieces.push((self.separator, None));
        Window {
            nouns: pieces
                .iter()
                .enumerate()
                .filter_map(|(at, (_, noun))| Some((at, (*noun)?.into())))
                .collect(),
            input: Input {
                tokens: pieces.iter().map(|(id, _)| *id).collect(),
                first_part,
                marks: vec![gap, pronoun],
            },
        }
    }

    /// The input of a frame in which `*` is the noun, and `_` is masked and marked.
    pub fn framed(&self, frame: &str, noun: &str) -> Input {
        let word = |text| match text {
            "_" => Word { text: None, noun: None },
            text => Word { text: Some(if text == "*" { noun } else { text }), noun: None },
        };
        let words: Vec<_> = frame.split_whitespace().map(word).collect();
        let ids = self.running(&words).into_iter().map(|(id, _)| id);
        let tokens: Vec<_> = [self.first].into_iter().chain(ids).chain([self.separator]).collect();
        let mark = tokens.iter().position(|&id| id == self.mask).unwrap_or(0);
        Input { first_part: tokens.len(), marks: vec![mark], tokens }
    }
}
