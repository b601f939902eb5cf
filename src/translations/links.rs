//! Where word alignments come from: the user's file, or the encoder.

use pronomix_task::Pair;
use pronomix_task::extract::{self, BETWEEN_DOCUMENTS, Links};
use pronomix_task::input::Lines;

use super::in_memory::InMemory;
use super::text::{Line, Text};
use crate::{Context, Result};

/// The settings of aligning by an encoder.
pub(crate) struct Aligner<'a> {
    pub encoder: &'a str,
    pub pair: &'a Pair,
    /// Whether the word at some place in a translation is a pronoun.
    pub is_pronoun: &'a dyn Fn(&[String], usize) -> bool,
    /// Whether sentences without a source pronoun need links too.
    pub aligns_all: bool,
    pub context: &'a Context,
}

#[cfg(not(feature = "networks"))]
impl Aligner<'_> {
    pub fn align(&self, _: &[Vec<String>], _: &[&[Vec<String>]]) -> Result<Vec<Vec<Links>>> {
        let message = "aligning needs the encoder, and this pronomix was built without networks; \
                       give --alignment";
        Err(crate::Error::Request(message.to_owned()))
    }
}

/// An aligner that was run on plain text has a line for each line between documents too. Those
/// are marked and not dropped, so that errors name the file's own lines.
pub(crate) fn read_links(mut lines: Lines, source: &Text) -> Result<InMemory> {
    let (text, places) = (lines.rest(usize::MAX)?, source.places());
    let has_all_lines = places.last().is_some_and(|&last| text.lines().count() > last);
    let mark = |(at, line): (usize, &str)| {
        let is_between =
            has_all_lines && places.binary_search(&at).is_err() && line.trim().is_empty();
        format!("{}\n", if is_between { BETWEEN_DOCUMENTS } else { line })
    };
    Ok(InMemory::new(lines.path(), text.lines().enumerate().map(mark).collect()))
}

/// The links between the words of two texts, from a `file` of those between their tokens.
pub(crate) fn between_words(file: &InMemory, source: &Text, target: &Text) -> Result<Vec<Links>> {
    let pairs = || source.lines.iter().zip(&target.lines).map(<[&Line; 2]>::from);
    let tokens =
        |line: &Line| line.written.split([' ', '\t']).filter(|token| !token.is_empty()).count();
    let lengths: Vec<_> = pairs().map(|sides| sides.map(tokens)).collect();
    let words = |line: &Line, token: usize| {
        line.words.partition_point(|word| word.token < token)
            ..line.words.partition_point(|word| word.token <= token)
    };
    let expand = |(links, [source, target]): (Links, [&Line; 2])| {
        let ranges = links.into_iter().map(|(from, to)| (words(source, from), words(target, to)));
        ranges
            .flat_map(|(from, to)| from.flat_map(move |from| to.clone().map(move |to| (from, to))))
            .collect()
    };
    Ok(extract::links(file.lines(), &lengths)?.into_iter().zip(pairs()).map(expand).collect())
}

/// Links as a file in Pharaoh's format.
pub(super) fn to_pharaoh(lines: &[Links]) -> InMemory {
    let line = |links: &Links| {
        links.iter().map(|(from, to)| format!("{from}-{to}")).collect::<Vec<_>>().join(" ") + "\n"
    };
    InMemory::new("the links".as_ref(), lines.iter().map(line).collect())
}
