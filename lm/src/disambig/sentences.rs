//! The two forms of input: lines with a map, and text maps.

use std::borrow::Cow;
use std::io::BufRead;

use super::map::{self, Alternative, Map};
use crate::lattice::TooLarge;
use crate::text::{self, LineReader};
use crate::{Error, Result, limits};

/// An observed token and what it may stand for.
pub(super) struct Position<'a> {
    pub observed: Box<[u8]>,
    pub is_mapped: bool,
    pub alternatives: Cow<'a, [Alternative]>,
}

/// The alternatives of all positions together.
pub(super) fn size(sentence: &[Position<'_>]) -> usize {
    sentence.iter().map(|position| position.alternatives.len()).sum()
}

fn too_long(lines: &LineReader<'_, impl BufRead>) -> Error {
    let cause = format!("the sentence has over {} tokens, which is the limit", limits::TOKENS);
    lines.error(cause, "give one sentence a line, or in a text map end each with </s>")
}

/// The next line, between `<s>` and `</s>` unless it has them already.
pub(super) fn next_line<'a>(
    lines: &mut LineReader<'_, impl BufRead>,
    map: &'a Map,
    add_end: bool,
    skipped: &mut usize,
) -> Result<Option<Vec<Position<'a>>>> {
    while let Some(line) = lines.next_line()? {
        if map::is_skipped(line) {
            *skipped += 1;
            continue;
        }
        let mut words: Vec<&[u8]> = text::words(line).take(limits::TOKENS + 1).collect();
        if words.len() > limits::TOKENS {
            return Err(too_long(lines));
        }
        if words[0] != b"<s>" {
            words.insert(0, b"<s>");
        }
        if add_end && words[words.len() - 1] != b"</s>" {
            words.push(b"</s>");
        }
        let position = |word: &[u8]| {
            let (alternatives, is_mapped) = map.get(word);
            Position { observed: word.into(), is_mapped, alternatives: alternatives.into() }
        };
        return Ok(Some(words.into_iter().map(position).collect()));
    }
    Ok(None)
}

/// The tokens of a text map up to the next `</s>`, or to its end.
pub(super) fn next_mapped(
    lines: &mut LineReader<'_, impl BufRead>,
    log_map: bool,
) -> Result<Option<Vec<Position<'static>>>> {
    let (mut sentence, mut size) = (Vec::new(), 0);
    while let Some((observed, alternatives)) = map::next_entry(lines, log_map)? {
        size += alternatives.len();
        if sentence.len() == limits::TOKENS {
            return Err(too_long(lines));
        } else if size > limits::TRANSITIONS {
            return Err(lines.error(TooLarge.to_string(), TooLarge::FIX));
        }
        let is_end = &*observed == b"</s>";
        sentence.push(Position { observed, is_mapped: true, alternatives: alternatives.into() });
        if is_end {
            break;
        }
    }
    Ok(Some(sentence).filter(|sentence| !sentence.is_empty()))
}
