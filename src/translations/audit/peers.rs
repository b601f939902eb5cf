//! Evidence from the reference and the other systems: how they translate the same source pronoun.

use std::collections::HashMap;

use super::checked::Checked;
use super::evidence::Evidence;
use crate::translations::Parallel;

/// The lower-case form of a pronoun's antecedent.
fn noun(texts: &Parallel, target: usize, pronoun: &Checked) -> Option<String> {
    let noun = pronoun.antecedent.as_ref()?;
    Some(texts.targets[target].lines[noun.line].words[noun.word].lower_case())
}

/// Each other translation votes for its own gender. Where it has chosen another noun, that says
/// little, so those votes are features of their own.
pub(crate) fn add_peers(texts: &Parallel, pronouns: &mut [Vec<Checked>]) {
    let mut by_source = HashMap::<_, Vec<(usize, Option<String>, Evidence)>>::new();
    for (target, own) in pronouns.iter().enumerate() {
        for one in own {
            let vote = (target, noun(texts, target, one), one.evidence.clone());
            by_source.entry((one.line, one.source)).or_default().push(vote);
        }
    }
    // One vote is added for the system itself, so that a single other one counts for less.
    let systems = texts.names.len() as f64;
    for (target, own) in pronouns.iter_mut().enumerate() {
        for one in own {
            let own_noun = noun(texts, target, one);
            for (other, other_noun, vote) in
                by_source[&(one.line, one.source)].iter().filter(|vote| vote.0 != target)
            {
                let (who, weight) = if Some(*other) == texts.reference() {
                    ("reference", 1.0)
                } else {
                    ("others", 1.0 / systems)
                };
                let which = if *other_noun == own_noun { "the same" } else { "another" };
                let form = one.evidence.form_like(vote, vote.written);
                one.evidence.add(&format!("{who}, with {which} antecedent"), form, weight);
            }
        }
    }
}
