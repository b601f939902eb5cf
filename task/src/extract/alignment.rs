//! Pharaoh alignments: a line of `source-target` links for each sentence pair.

use crate::input::Lines;
use crate::links::parse_link;
use crate::{Fault, Result};

pub(super) type Links = Vec<(usize, usize)>;

/// The links of the sentence pair called `name`, which has so many source and target words.
pub(super) fn next(
    lines: &mut Lines,
    name: &str,
    sources: usize,
    targets: usize,
) -> Result<Option<Links>> {
    let Some(line) = lines.next_line()? else { return Ok(None) };
    let link = |text: &str| match parse_link(text) {
        Some((source, target)) if source < sources && target < targets => Ok((source, target)),
        Some(_) => Err(Fault::new(
            format!(
                "the link `{text}` lies outside {name}, which has {sources} source and {targets} target words"
            ),
            "align the words of the CoNLL-U files, count from 0 with the source first, and check that the sides are not swapped",
        )),
        None => Err(Fault::new(
            format!("`{text}` in {name} is not a link"),
            "write links as source-target, such as 0-1",
        )),
    };
    let links = line.split_ascii_whitespace().map(link).collect::<std::result::Result<_, _>>();
    links.map(Some).map_err(|fault| lines.blame(fault))
}
