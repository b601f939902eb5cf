//! What a pair says about its two languages, beyond the classes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A form in lower case, without what French puts before a pronoun: the `-` and `-t-` of
/// inversion, and the `l'` of *l'on*.
pub(crate) fn bare_form(form: &str) -> String {
    let form = form.to_lowercase();
    if form == "l'on" || form == "l’on" {
        return "on".to_owned();
    }
    let bare = ["-t-", "t-", "-"].iter().find_map(|mark| form.strip_prefix(mark));
    bare.filter(|bare| !bare.is_empty()).map(str::to_owned).unwrap_or(form)
}

/// How a task file is made from parsed text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExtractionRules {
    /// The dependency labels of source pronouns that make a gap. Without any, all of them do.
    pub subjects: Vec<String>,
    /// The target tags that differ from the universal ones.
    pub tags: BTreeMap<String, String>,
    /// The target words that have a tag of their own.
    pub word_tags: BTreeMap<String, String>,
}

impl ExtractionRules {
    /// Whether a pronoun with this label makes a gap. `nsubj` covers subtypes such as `nsubj:outer`.
    pub(crate) fn is_subject(&self, label: &str) -> bool {
        let relation = label.split_once(':').map_or(label, |(relation, _)| relation);
        self.subjects.is_empty()
            || self.subjects.iter().any(|subject| subject == label || subject == relation)
    }
}

/// Which neighbour is asked first for the place of a gap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Left,
    #[default]
    Right,
}

/// What becomes of a source pronoun that is aligned to nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Unaligned {
    pub side: Side,
    /// Its class, unless that is OTHER.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
}

/// How to ask a pretrained encoder for the gender of a target noun.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GenderTest {
    /// Target words, among which `*` is the noun and `_` is what the encoder fills in.
    pub frame: String,
    /// What fills it for each gender.
    pub words: Vec<String>,
}

/// Which noun of a compound is its head.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Head {
    /// As in French *mot clé*.
    First,
    /// As in English *fishing lure*.
    #[default]
    Last,
}

/// How to find and describe source noun phrases without a parser. Words are in lower case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MentionRules {
    /// Target tags of nouns, names included.
    pub noun_tags: Vec<String>,
    /// Target tags of names.
    pub name_tags: Vec<String>,
    /// Target tags of words that may stand between a determiner and its noun.
    pub modifier_tags: Vec<String>,
    /// The head of a source compound.
    pub head: Head,
    /// Definite source determiners.
    pub definite: Vec<String>,
    /// Indefinite source determiners.
    pub indefinite: Vec<String>,
    /// Source words that show a singular.
    pub singular: Vec<String>,
    /// Source words that show a plural.
    pub plural: Vec<String>,
    /// Endings of plural source nouns.
    pub plural_endings: Vec<String>,
    /// Exceptions to `plural_endings`.
    pub singular_endings: Vec<String>,
    /// Source words that show a masculine.
    pub masculine: Vec<String>,
    /// Source words that show a feminine.
    pub feminine: Vec<String>,
    /// Source words that show a neuter.
    pub neuter: Vec<String>,
}

impl MentionRules {
    /// For the universal tags, which `extract` writes unless a pair names others.
    pub(super) fn universal() -> Self {
        let tags = |tags: &[&str]| tags.iter().map(|&tag| tag.to_owned()).collect();
        Self {
            noun_tags: tags(&["NOUN", "PROPN"]),
            name_tags: tags(&["PROPN"]),
            modifier_tags: tags(&["ADJ", "NUM"]),
            ..Self::default()
        }
    }

    /// Whether a target tag is that of a noun or a name.
    pub fn is_noun(&self, tag: &str) -> bool {
        self.noun_tags.iter().any(|noun| noun == tag)
    }
}
