//! The two forms of input: lines with a map, and text maps.

use std::borrow::Cow;
use std::io::BufRead;

use super::map::{self, Alternative, Map};
use crate::Result;
use crate::text::{self, LineReader};

/// An observed token and what it may stand for.
pub(super) struct Position<'a> {
    pub observed: Box<[u8]>,
    pub is_mapped: bool,
    pub alternatives: Cow<'a, [Alternative]>,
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
        let mut words: Vec<&[u8]> = text::words(line).collect();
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
    let mut sentence = Vec::new();
    while let Some((observed, alternatives)) = map::next_entry(lines, log_map)? {
        let is_end = &*observed == b"</s>";
        sentence.push(Position { observed, is_mapped: true, alternatives: alternatives.into() });
        if is_end {
            break;
        }
    }
    Ok(Some(sentence).filter(|sentence| !sentence.is_empty()))
}
