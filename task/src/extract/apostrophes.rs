//! Elided pronouns such as *c'*, whose apostrophe a tokeniser has escaped or split off.

use super::alignment::Links;
use crate::Pair;
use crate::conllu::Word;

/// Moses's escape, those of XML and HTML, and the characters that stand in for `'` and `’`.
const APOSTROPHES: [&str; 11] =
    ["&amp;apos;", "&apos;", "&#39;", "&#039;", "&#x27;", "&rsquo;", "&#8217;", "ʼ", "‘", "´", "`"];

/// A parser that tokenises `c&apos;` again makes up to four words of it.
const MOST_PIECES: usize = 4;

/// The text with each apostrophe as `'` or `’`.
pub(super) fn unescape(text: &str) -> String {
    APOSTROPHES.iter().fold(text.to_owned(), |text, other| text.replace(other, "'"))
}

/// Makes one word of each pronoun and its apostrophe, so that `c ' est` and `c 'est` become
/// `c' est`. Left behind, the apostrophe would give the gap's class away.
pub(super) fn join(pair: &Pair, target: &mut Vec<Word>, links: &mut Links) {
    let elided: Vec<_> = (pair.classes().flat_map(|class| pair.spellings(class)))
        .filter_map(|spelling| Some(spelling.strip_suffix(['\'', '’'])?.to_lowercase()))
        .collect();
    let mut at = 0;
    while at < target.len() && !elided.is_empty() {
        let is_elided = |text: &str| elided.contains(&text.to_lowercase());
        if target[at].form.split('&').next().is_some_and(is_elided)
            && let Some((pieces, pronoun, rest)) = find_apostrophe(&target[at..])
            && pieces > 1
            && is_elided(&pronoun)
        {
            target[at].form = pronoun + "'";
            let removed = pieces - 1 - usize::from(!rest.is_empty());
            if !rest.is_empty() {
                let next = &mut target[at + pieces - 1];
                let lemma = unescape(&next.lemma);
                next.lemma = lemma
                    .rsplit(['\'', '’'])
                    .find(|part| !part.is_empty())
                    .unwrap_or(&rest)
                    .to_owned();
                next.form = rest;
            }
            target.drain(at + 1..=at + removed);
            for (_, position) in links.iter_mut().filter(|link| link.1 > at) {
                *position = position.saturating_sub(removed).max(at);
            }
        }
        at += 1;
    }
}

/// How many words it takes to reach an apostrophe, and their text before and after it.
fn find_apostrophe(words: &[Word]) -> Option<(usize, String, String)> {
    (1..=words.len().min(MOST_PIECES)).find_map(|pieces| {
        let text = unescape(&words[..pieces].iter().map(|word| &*word.form).collect::<String>());
        let (before, after) = text.split_once(['\'', '’'])?;
        Some((pieces, before.to_owned(), after.to_owned()))
    })
}
