//! The task's rules for cutting gaps into one sentence pair.

use super::alignment::Links;
use super::apostrophes;
use crate::Pair;
use crate::conllu::Word;
use crate::links::aligned;
use crate::pair::{Side, bare_form};

enum TargetToken<'a> {
    Word(&'a Word),
    Gap { source: usize, class: &'a str, removed: String },
}

/// The token of a word: `text` with its tag, or the word's own form if the target stays inflected.
fn tagged(pair: &Pair, text: &str, word: &Word) -> String {
    if pair.inflection().is_some() {
        return word.form.clone();
    }
    let rules = pair.extraction();
    let tag = rules.word_tags.get(&word.form).or(rules.tags.get(&word.upos));
    format!("{text}|{}", tag.unwrap_or(&word.upos))
}

/// The line of the task file.
pub(super) fn apply(
    pair: &Pair,
    source: &[Word],
    mut target: Vec<Word>,
    mut links: Links,
) -> String {
    apostrophes::join(pair, &mut target, &mut links);
    let mut slots: Vec<_> = target.iter().map(TargetToken::Word).collect();
    links.sort_unstable();
    links.dedup();
    let pronouns = source.iter().enumerate().filter(|(_, word)| {
        pair.source_pronoun(&word.form).is_some() && pair.extraction().is_subject(&word.label)
    });
    // One gap past the limit is enough to have the line refused.
    for (position, _) in pronouns.take(crate::limits::GAPS + 1) {
        if !replace(pair, position, &mut slots, &links) {
            insert(pair, position, source.len(), &mut slots, &mut links);
        }
    }

    let [mut classes, mut removed_tokens, mut tokens] = [const { Vec::new() }; 3];
    for slot in slots {
        match slot {
            TargetToken::Word(word) => tokens.push(tagged(pair, &word.lemma, word)),
            TargetToken::Gap { source, class, removed } => {
                classes.push(class.to_owned());
                removed_tokens.push(removed);
                tokens.push(format!("REPLACE_{source}"));
            }
        }
    }
    let forms = source.iter().map(|word| word.form.clone()).collect();
    let links = links.iter().map(|(source, target)| format!("{source}-{target}")).collect();
    [classes, removed_tokens, forms, tokens, links].map(|column| column.join(" ")).join("\t")
}

/// Replaces the first aligned word that spells a class, or else the shortest. Returns whether
/// there was any.
fn replace<'a>(
    pair: &'a Pair,
    source: usize,
    slots: &mut [TargetToken<'a>],
    links: &Links,
) -> bool {
    let word =
        |at: usize| if let TargetToken::Word(word) = slots[at] { Some((at, word)) } else { None };
    let words: Vec<_> = aligned(links, source).filter_map(word).collect();
    let pronoun = words.iter().find_map(|&(at, word)| {
        let form = bare_form(&apostrophes::unescape(&word.form));
        let class = pair.class(&form).filter(|&class| pair.is_pronoun(class))?;
        Some((at, class, tagged(pair, &form, word)))
    });
    let shortest = || {
        let &(at, word) = words.iter().min_by_key(|(_, word)| word.form.chars().count())?;
        Some((at, pair.other(), tagged(pair, &word.lemma, word)))
    };
    let Some((at, class, removed)) = pronoun.or_else(shortest) else { return false };
    slots[at] = TargetToken::Gap { source, class: pair.class_name(class), removed };
    true
}

/// Inserts a gap beside the translation of the nearest aligned source word: before that of one to
/// the right, or after that of one to the left. The pair says which side wins a tie.
fn insert<'a>(
    pair: &'a Pair,
    source: usize,
    sources: usize,
    slots: &mut Vec<TargetToken<'a>>,
    links: &mut Links,
) {
    let beside = |distance: usize| {
        let left = source.checked_sub(distance).and_then(|left| aligned(links, left).last());
        let (left, right) = (left.map(|at| at + 1), aligned(links, source + distance).next());
        match pair.unaligned_side() {
            Side::Left => left.or(right),
            Side::Right => right.or(left),
        }
    };
    let at = (1..sources).find_map(beside).unwrap_or(0);
    slots.insert(
        at,
        TargetToken::Gap {
            source,
            class: pair.class_name(pair.unaligned()),
            removed: "NONE".to_owned(),
        },
    );
    links.iter_mut().filter(|link| link.1 >= at).for_each(|link| link.1 += 1);
    links.insert(links.partition_point(|link| *link < (source, at)), (source, at));
}
