//! Pharaoh alignments: a line of `source-target` links for each sentence pair.

use crate::input::Lines;
use crate::{Problem, Result};

/// The positions of source words, each with that of a target word.
pub type Links = Vec<(usize, usize)>;

/// A line that stands for no sentence.
pub const BETWEEN_DOCUMENTS: &str = "# newdoc";

/// The links of the sentence pair called `name`, given the lengths of its two sides.
pub(super) fn next(
    lines: &mut Lines,
    name: &str,
    sources: usize,
    targets: usize,
) -> Result<Option<Links>> {
    while lines.peek(0) == Some(BETWEEN_DOCUMENTS) {
        lines.next_line()?;
    }
    let Some(line) = lines.next_line()? else { return Ok(None) };
    let link = |text: &str| match parse(text) {
        Some((source, target)) if source < sources && target < targets => Ok((source, target)),
        Some(_) => Err(Problem::new(
            format!(
                "the link `{text}` lies outside {name}, which has {sources} source and {targets} target words"
            ),
            "align the words of the CoNLL-U files, count from 0 with the source first, and check that the sides are not swapped",
        )),
        None => Err(Problem::new(
            format!("`{text}` in {name} is not a link"),
            "write links as source-target, such as 0-1",
        )),
    };
    let links = fields(line).map(link).collect::<std::result::Result<_, _>>();
    links.map(Some).map_err(|problem| lines.error(problem))
}

/// The links of a line, without SimAlign's sentence number before them or fast_align's score
/// after them. Its `force_align.py` also puts the two sentences first.
fn fields(line: &str) -> impl Iterator<Item = &str> {
    let links = line.rsplit("|||").nth(1).unwrap_or(line);
    let mut fields = links.split_ascii_whitespace().peekable();
    fields.next_if(|first| first.bytes().all(|byte| byte.is_ascii_digit()));
    fields
}

/// A sure link, `0-1`, or a possible one, `0p1` or `0?1`.
fn parse(text: &str) -> Option<(usize, usize)> {
    let (source, target) = text.split_once(['-', 'p', '?'])?;
    Some((source.parse().ok()?, target.parse().ok()?))
}
