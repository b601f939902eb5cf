//! Aligning the sentences within a paragraph by their lengths (Gale and Church 1993).

use std::ops::Range;

/// A line of up to this many words is left whole.
const SHORT: usize = 50;
/// A sentence of more words, as in text without punctuation, is cut into equal parts.
const LONGEST: usize = 150;
/// How many sentences of each side may correspond, and how probable that is.
const MATCHES: [([usize; 2], f64); 8] = [
    ([1, 1], 0.89),
    ([1, 2], 0.045),
    ([2, 1], 0.045),
    ([2, 2], 0.011),
    ([1, 3], 0.005),
    ([3, 1], 0.005),
    ([1, 0], 0.002),
    ([0, 1], 0.002),
];
/// Of a translation's length, for each character.
const VARIANCE: f64 = 6.8;

/// Some words of a source line, and those of its translation.
pub(crate) type Segment = [Range<usize>; 2];

/// Where each sentence starts, and last where all end: in words, and in characters.
fn boundaries(words: &[impl AsRef<str>]) -> Vec<(usize, f64)> {
    let is = |at: usize, marks: &[char]| words[at].as_ref().chars().all(|c| marks.contains(&c));
    let (mut found, mut characters, mut has_ended) = (vec![(0, 0.0)], 0.0, false);
    for (at, word) in words.iter().map(AsRef::as_ref).enumerate() {
        let (is_stop, is_closing) = (is(at, &['.', '!', '?', '…']), is(at, &['"', '”', '»', ')']));
        if has_ended
            && !is_stop
            && !is_closing
            && !word.starts_with(|c: char| c.is_numeric() || c == ',')
        {
            found.push((at, characters));
        }
        let follows_initial =
            at > 0 && words[at - 1].as_ref().chars().count() == 1 && is(at, &['.']);
        has_ended = (is_stop && (has_ended || !follows_initial)) || (has_ended && is_closing);
        characters += word.chars().count() as f64;
    }
    found.push((words.len(), characters));
    found
}

/// The segments of a line and its translation, which cover both in order.
pub(crate) fn segments(source: &[impl AsRef<str>], target: &[impl AsRef<str>]) -> Vec<Segment> {
    if source.len().max(target.len()) <= SHORT || source.is_empty() || target.is_empty() {
        return vec![[0..source.len(), 0..target.len()]];
    }
    let (left, right) = (boundaries(source), boundaries(target));
    let ratio = left[left.len() - 1].1 / right[right.len() - 1].1;
    // For each two boundaries, the least cost of getting there and the last match on the way.
    let mut best = vec![vec![(0.0, [0, 0]); right.len()]; left.len()];
    for (i, j) in (0..left.len()).flat_map(|i| (0..right.len()).map(move |j| (i, j))).skip(1) {
        let cost = |&([a, b], prior): &([usize; 2], f64)| {
            let (from, to) = (i.checked_sub(a)?, j.checked_sub(b)?);
            let (one, other) = (left[i].1 - left[from].1, ratio * (right[j].1 - right[to].1));
            let misfit = (one - other).powi(2) / (VARIANCE * (one + other));
            Some((best[from][to].0 + misfit - prior.ln(), [a, b]))
        };
        let cheapest = MATCHES.iter().filter_map(cost).min_by(|a, b| a.0.total_cmp(&b.0));
        best[i][j] = cheapest.unwrap_or_default();
    }
    let (mut i, mut j, mut found) = (left.len() - 1, right.len() - 1, Vec::new());
    while i + j > 0 {
        let [a, b] = best[i][j].1;
        found.push([left[i - a].0..left[i].0, right[j - b].0..right[j].0]);
        (i, j) = (i - a, j - b);
    }
    found.into_iter().rev().flat_map(equal_parts).collect()
}

fn equal_parts(segment: Segment) -> impl Iterator<Item = Segment> {
    let parts = segment[0].len().max(segment[1].len()).div_ceil(LONGEST);
    (0..parts).map(move |part| {
        segment.each_ref().map(|all| {
            all.start + all.len() * part / parts..all.start + all.len() * (part + 1) / parts
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paragraph(lengths: &[usize]) -> Vec<&'static str> {
        lengths.iter().flat_map(|&words| [vec!["word"; words - 1], vec!["."]].concat()).collect()
    }

    #[test]
    fn a_sentence_that_is_translated_as_two_stays_with_both() {
        let found = segments(&paragraph(&[10, 40, 5, 25]), &paragraph(&[11, 20, 22, 6, 27]));
        assert_eq!(found, [[0..10, 0..11], [10..50, 11..53], [50..55, 53..59], [55..80, 59..86]]);
    }

    #[test]
    fn text_without_punctuation_is_cut_into_parts_that_cover_it() {
        let found = segments(&["word"; 400], &["Wort"; 301]);
        assert_eq!(found, [[0..133, 0..100], [133..266, 100..200], [266..400, 200..301]]);
    }
}
