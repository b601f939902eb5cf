//! Inverted pronouns such as that of *est-il*, which a tokeniser has left on their verb.

use super::alignment::Links;
use super::apostrophes;
use crate::conllu::Word;
use crate::pair::bare_form;
use crate::{Class, Pair};

/// The class of the pronoun that a target word is, or that it ends in after a hyphen.
pub fn class_in(pair: &Pair, form: &str) -> Option<Class> {
    let last = split(form).map_or(form, |(_, pronoun)| pronoun);
    pair.class(&bare_form(&apostrophes::unescape(last))).filter(|&class| pair.is_pronoun(class))
}

/// *a-t-il* is *a* and *-t-il*.
fn split(form: &str) -> Option<(&str, &str)> {
    let (before, _) = form.rsplit_once('-')?;
    let verb = before.strip_suffix("-t").or(before.strip_suffix("-T")).unwrap_or(before);
    Some(form.split_at(verb.len())).filter(|_| !["", "t", "T"].contains(&verb))
}

/// Makes two words of each verb and its pronoun. Both keep its links. Only French inverts with a
/// hyphen: elsewhere that is a compound, such as *do-it*.
pub(super) fn separate(pair: &Pair, target: &mut Vec<Word>, links: &mut Links) {
    for at in (0..target.len()).rev().filter(|_| pair.languages().ends_with("fr")) {
        let form = target[at].form.clone();
        let Some((verb, pronoun)) = split(&form).filter(|_| class_in(pair, &form).is_some()) else {
            continue;
        };
        let word = &mut target[at];
        word.lemma = split(&word.lemma).map_or(&*word.lemma, |(verb, _)| verb).to_owned();
        (word.form, word.upos) = (verb.to_owned(), "VERB".to_owned());
        let (form, lemma) = (pronoun.to_owned(), bare_form(pronoun));
        target.insert(at + 1, Word { form, lemma, upos: "PRON".to_owned(), ..Word::default() });
        links.iter_mut().filter(|link| link.1 > at).for_each(|link| link.1 += 1);
        let shared = links.iter().filter(|link| link.1 == at).map(|link| (link.0, at + 1));
        links.extend(shared.collect::<Vec<_>>());
    }
}
