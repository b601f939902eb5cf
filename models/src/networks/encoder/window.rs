//! A gap's input: the source words round the pronoun, then the target lemmas round the gap.
//!
//! Both sides reach back into earlier sentences and stop at the end of the gap's own. Every gap is
//! the mask token, so no gold class is seen.

use pronomix_task::{Sentence, Token};

use super::Encoder;
use crate::features::{Analysed, GapContext};
use crate::pretrained::{Input, Tokeniser};

/// No more letters of a word are read, however long it is.
const LONGEST_WORD: usize = 40;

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

    fn word<'a>(self, context: GapContext<'a>, analysed: &'a Analysed<'a>, at: usize) -> Word<'a> {
        let target = |at: usize| match analysed.sentence.target_token(at) {
            Some(Token::Word { lemma, .. }) => Word {
                text: Some(lemma),
                noun: analysed.is_noun(context.pair, at).then_some(lemma),
            },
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

impl Tokeniser {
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
        context: GapContext<'a>,
        side: Side,
        at: usize,
        [before, after]: [usize; 2],
        pieces: &mut Vec<Piece<'a>>,
    ) -> usize {
        let (earlier, own) = (
            &context.analysed()[..context.earlier.len()],
            &context.analysed()[context.earlier.len()],
        );
        let ends = [(own, at)]
            .into_iter()
            .chain(earlier.iter().rev().map(|one| (one, side.length(one.sentence))));
        let backwards =
            ends.flat_map(|(one, end)| (0..end).rev().map(move |at| side.word(context, one, at)));
        let mut left: Vec<_> = backwards.take(before).collect();
        left.reverse();
        let left = self.running(&left);
        pieces.extend(&left[left.len().saturating_sub(before)..]);

        let right: Vec<_> = (at..side.length(own.sentence))
            .take(1 + after)
            .map(|at| side.word(context, own, at))
            .collect();
        let mark = pieces.len() + self.running(&right[..1]).len().clamp(1, 1 + after) - 1;
        pieces.extend(self.running(&right).into_iter().take(1 + after));
        mark.min(pieces.len())
    }

    pub(super) fn window(&self, settings: &Encoder, context: GapContext<'_>) -> Window {
        let Encoder { source_before, target_before, after, .. } = *settings;
        let mut pieces = vec![(self.first, None)];
        let pronoun = self.add_side(
            context,
            Side::Source,
            context.gap.source,
            [source_before, after],
            &mut pieces,
        );
        pieces.extend(std::iter::repeat_n((self.separator, None), self.separators));
        let first_part = pieces.len();
        let gap = self.add_side(
            context,
            Side::Target,
            context.gap.target,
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
    pub(super) fn framed(&self, frame: &str, noun: &str) -> Input {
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
