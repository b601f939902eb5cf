//! A source and its translations, which have been read and checked.

use pronomix_task::extract::Links;
use serde::Serialize;

use super::language::Languages;
use super::text::{Line, Segment, Text, segments};

/// What a system is called.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// In printed tables: its file's name, or what the user has called it.
    pub full: String,
    /// On pages: the same without an ending.
    pub stem: String,
}

pub(crate) struct Parallel {
    pub languages: Languages,
    pub source: Text,
    /// The systems' translations, and after them any reference.
    pub targets: Vec<Text>,
    /// Of the systems.
    pub names: Vec<Name>,
    /// By target and line; none unless the user or the aligner has given them.
    pub links: Vec<Vec<Links>>,
}

/// A word in its sentence, exactly as that is written.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Excerpt {
    /// In the file, counted from 1.
    pub line: usize,
    /// The characters of the line before the word, and those up to its end.
    pub start: usize,
    pub end: usize,
    pub before: String,
    /// Empty where a pronoun has no translation.
    pub word: String,
    pub after: String,
    /// The sentence before, within the document.
    pub previous: String,
}

impl Excerpt {
    pub fn sentence(&self) -> String {
        [&*self.before, &self.word, &self.after].concat()
    }

    /// With the word in brackets.
    pub fn marked(&self) -> String {
        if self.word.is_empty() {
            self.sentence()
        } else {
            format!("{}[{}]{}", self.before, self.word, self.after)
        }
    }
}

/// The bytes of some words of a line, with the spaces at its ends if they reach those.
fn bytes(line: &Line, words: &std::ops::Range<usize>) -> std::ops::Range<usize> {
    let start =
        line.words.get(words.start).filter(|_| words.start > 0).map_or(0, |word| word.span.start);
    match words.end {
        _ if words.is_empty() => 0..0,
        end if end == line.words.len() => start..line.written.len(),
        end => start..line.words[end - 1].span.end,
    }
}

impl Parallel {
    pub fn reference(&self) -> Option<usize> {
        (self.targets.len() > self.names.len()).then_some(self.names.len())
    }

    /// Those of a line of one target.
    pub fn segments(&self, target: usize, line: usize) -> Vec<Segment> {
        segments(&self.source.lines[line].words, &self.targets[target].lines[line].words)
    }

    /// A `source` word of a line, and the `word` that translates it in one target.
    pub fn excerpts(
        &self,
        target: usize,
        line: usize,
        source: usize,
        word: Option<usize>,
    ) -> [Excerpt; 2] {
        let (all, words) = (self.segments(target, line), [Some(source), word]);
        let has_earlier = self.source.lines[line].new_document.is_none();
        let earlier = has_earlier.then(|| self.segments(target, line - 1).pop()).flatten();
        [0, 1].map(|side| {
            let lines = &[&self.source, &self.targets[target]][side].lines;
            let (own, (key_side, key)) =
                (&lines[line], words[side].map_or((0, source), |word| (side, word)));
            let at = all.iter().position(|segment| segment[key_side].contains(&key)).unwrap_or(0);
            let sentence = bytes(own, &all[at][side]);
            let span =
                words[side].map_or(sentence.end..sentence.end, |word| own.words[word].span.clone());
            let previous = match at.checked_sub(1) {
                Some(before) => Some((own, &all[before])),
                None => earlier.as_ref().map(|segment| (&lines[line - 1], segment)),
            };
            Excerpt {
                line: own.number,
                start: own.written[..span.start].chars().count(),
                end: own.written[..span.end].chars().count(),
                before: own.written[sentence.start..span.start].to_owned(),
                after: own.written[span.end..sentence.end].to_owned(),
                word: own.written[span].to_owned(),
                previous: previous.map_or(String::new(), |(line, segment)| {
                    line.written[bytes(line, &segment[side])].to_owned()
                }),
            }
        })
    }
}
