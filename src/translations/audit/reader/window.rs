//! What the encoder reads for a group of pronouns: their source, and their translation after some
//! of what came before it.

use std::cell::OnceCell;

use pronomix_models::pretrained::{Input, Pretrained};

use super::candidates::Group;
use crate::translations::Parallel;
use crate::translations::text::{Line, join};

/// The tokens of the source before its first pronoun and after its last, within their sentence.
const SOURCE_AROUND: [usize; 2] = [12, 10];
/// A shorter source is filled up to this length with what came before it.
const SOURCE_LEAST: usize = 24;
/// The tokens of the translation before its first pronoun, and within the sentence after its last.
const TARGET_AROUND: [usize; 2] = [44, 12];

/// A line among its text's, and a word there.
pub(super) type Place = (usize, usize);

pub(super) struct Window {
    /// Its marks are the group's candidates.
    pub input: Input,
    /// On each side, every token's position in the input and its word.
    pub words: [Vec<(usize, Place)>; 2],
}

/// A token's id, and its word.
type Token = (u32, Place);

pub(super) struct Windows<'a> {
    texts: &'a Parallel,
    encoder: &'a Pretrained,
    /// Of the source and then of each target, by line.
    tokens: Vec<Vec<OnceCell<Vec<Token>>>>,
}

impl<'a> Windows<'a> {
    pub fn new(texts: &'a Parallel, encoder: &'a Pretrained) -> Self {
        let tokens = vec![vec![OnceCell::new(); texts.source.lines.len()]; 1 + texts.targets.len()];
        Self { texts, encoder, tokens }
    }

    /// The source is text 0.
    fn tokens(&self, text: usize, line: usize) -> &[Token] {
        self.tokens[text][line].get_or_init(|| {
            let Line { words, .. } =
                &text.checked_sub(1).map_or(&self.texts.source, |at| &self.texts.targets[at]).lines
                    [line];
            let (joined, spans) = join(words);
            let word =
                |end: usize| spans.partition_point(|span| span.end < end).min(spans.len() - 1);
            let tokens = self.encoder.tokenise_with_spans(&joined).into_iter();
            tokens.map(|(id, span)| (id, (line, word(span.end)))).collect()
        })
    }

    /// Up to `most` tokens of a text that come before the token `end` of a line, in its document.
    fn before(&self, text: usize, line: usize, end: usize, most: usize) -> Vec<Token> {
        let earlier =
            (0..line).rev().take_while(|at| self.texts.source.lines[at + 1].new_document.is_none());
        let lines = [&self.tokens(text, line)[..end]]
            .into_iter()
            .chain(earlier.map(|at| self.tokens(text, at)));
        let mut found: Vec<_> =
            lines.flat_map(|tokens| tokens.iter().rev()).take(most).copied().collect();
        found.reverse();
        found
    }

    fn source(&self, group: &Group<'_>) -> Vec<Token> {
        let start =
            |word: usize| self.tokens(0, group.line).partition_point(|token| token.1.1 < word);
        let checked = || group.sources.iter().filter(|one| one.other.is_none()).map(|one| one.word);
        let [first, last] = [checked().min(), checked().max()].map(Option::unwrap_or_default);
        let from = start(first).saturating_sub(SOURCE_AROUND[0]).max(start(group.segment[0].start));
        let end = (start(last + 1) + SOURCE_AROUND[1]).min(start(group.segment[0].end));
        self.before(0, group.line, end, (end - from).max(SOURCE_LEAST))
    }

    /// From the first candidate on, each is one token without an id.
    fn target(&self, group: &Group<'_>) -> Vec<(Option<u32>, Place)> {
        let (text, line) = (1 + group.target, group.line);
        let tokens = self.tokens(text, line);
        let start = |word: usize| tokens.partition_point(|token| token.1.1 < word);
        let shown = |tokens: &[Token]| {
            tokens.iter().map(|&(id, place)| (Some(id), place)).collect::<Vec<_>>()
        };
        let mut at = start(group.candidates[0].word);
        let mut all = shown(&self.before(text, line, at, TARGET_AROUND[0]));
        for candidate in &group.candidates {
            all.extend(
                shown(&tokens[at..start(candidate.word)])
                    .into_iter()
                    .chain([(None, (line, candidate.word))]),
            );
            at = start(candidate.word + 1);
        }
        let end = (at + TARGET_AROUND[1]).min(start(group.segment[1].end));
        let cut = group.agreement.filter(|&word| start(word) < end);
        all.extend(shown(&tokens[at..cut.map_or(end, start)]));
        // The dots keep the sentence from looking complete.
        let dots = cut.map(|word| {
            self.encoder.tokenise(" ...").into_iter().map(move |id| (Some(id), (line, word)))
        });
        all.extend(dots.into_iter().flatten());
        all
    }

    pub fn of(&self, group: &Group<'_>) -> Window {
        let (mut source, mut target) = (self.source(group), self.target(group));
        // Where the encoder is too short, the tokens that are furthest back go, but never a mask.
        source.drain(..source.len().saturating_sub(self.encoder.room() / 3));
        let mut excess = (source.len() + target.len()).saturating_sub(self.encoder.room());
        target.retain(|(id, _)| {
            let goes = excess > 0 && id.is_some();
            excess -= usize::from(goes);
            !goes
        });
        let (source_ids, source): (Vec<_>, Vec<_>) = source.into_iter().unzip();
        let (target_ids, target): (Vec<_>, Vec<_>) = target.into_iter().unzip();
        let (input, starts) = self.encoder.masked_input(&source_ids, &target_ids);
        Window {
            input,
            words: [(starts[0]..).zip(source).collect(), (starts[1]..).zip(target).collect()],
        }
    }
}
