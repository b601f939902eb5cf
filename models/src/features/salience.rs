//! A few link features that hold for any word: agreement, distance and grammatical role.
//!
//! The only teacher of a latent link is the pronoun's gender. That is too faint a signal for CORT's
//! thousands of lexical features.

use std::fmt::Arguments;

use super::links::{Candidate, candidates, capped};
use super::mentions::{Analysed, Mention};

/// Hands `add` the features of the link from `anaphor` to the candidate at `index` of `all`.
pub(crate) fn describe(
    window: &[Analysed<'_>],
    anaphor: &Mention,
    all: &[Candidate<'_>],
    index: usize,
    mut add: impl FnMut(Arguments<'_>),
) {
    let (candidate, number) = (&all[index], anaphor.number);
    let (Candidate { sentence, mention, .. }, agrees) = (candidate, candidate.is_noun_for(number));
    let (distance, head) = (capped(candidate.sentences_between, 4), sentence.word(mention.head));
    let rank = capped(all[..index].iter().filter(|one| one.is_noun_for(number)).count(), 6);
    add(format_args!("agrees {agrees}"));
    add(format_args!("number {number} {}", mention.number));
    add(format_args!("rank {rank}"));
    add(format_args!("sentence distance {distance}"));
    add(format_args!("token distance {}", (candidate.tokens_between + 1).ilog2()));
    add(format_args!("type {} {number}", mention.kind));
    add(format_args!("gender {} {}", mention.gender, anaphor.gender));
    let repeats = all.iter().filter(|one| one.sentence.word(one.mention.head) == head).count();
    add(format_args!("mentioned {}", capped(repeats, 3)));

    // A pronoun like this one keeps an earlier noun in mind, and hides those that come after it.
    let is_alike =
        |one: &Candidate<'_>| one.mention.kind == "pronoun" && one.mention.number == number;
    let is_own = |one: &Candidate<'_>| std::ptr::eq(one.mention, *mention);
    let earlier = || candidates(window, anaphor.head).take(4 * all.len());
    let between = earlier().take_while(|one| !is_own(one)).filter(is_alike).count();
    let beyond = earlier().skip_while(|one| !is_own(one)).find(is_alike);
    let beyond =
        beyond.map_or("none", |one| capped(one.sentences_between - candidate.sentences_between, 2));
    add(format_args!("pronouns between {} distance {distance}", capped(between, 2)));
    add(format_args!("pronoun before {beyond}"));

    let Some((own, theirs)) = anaphor.syntax.as_ref().zip(mention.syntax.as_ref()) else { return };
    add(format_args!("label {}", theirs.label));
    add(format_args!("label {} distance {}", theirs.label, capped(candidate.sentences_between, 2)));
    add(format_args!("class {} {number}", theirs.class));
    add(format_args!("same governor {}", own.governor == theirs.governor));
    add(format_args!("holds the pronoun {}", candidate.holds(anaphor)));
    let holds_it =
        |other: &&Mention| other.head != mention.head && other.span.contains(&mention.head);
    add(format_args!("depth {}", capped(sentence.mentions.iter().filter(holds_it).count(), 2)));
    if candidate.corefers_with(anaphor) {
        add(format_args!("same entity"));
    }
}
