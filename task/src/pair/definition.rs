//! A pair as TOML holds it, and what makes that valid.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::inflection::Inflection;
use super::measure::Measure;
use super::rules::{ExtractionRules, GenderTest, MentionRules, Unaligned};
use crate::{input, limits};

pub(super) const OTHER: &str = "OTHER";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Definition {
    pub name: String,
    pub source_pronouns: Vec<String>,
    pub classes: Vec<String>,
    #[serde(default)]
    pub fillers: Vec<String>,
    #[serde(default)]
    pub spellings: BTreeMap<String, Vec<String>>,
    #[serde(default = "MentionRules::universal")]
    pub mentions: MentionRules,
    #[serde(default)]
    pub extraction: ExtractionRules,
    #[serde(default)]
    pub gender_test: GenderTest,
    // The keys from here on are stored only where a pair has them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub languages: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub measure: Measure,
    #[serde(default, skip_serializing_if = "is_default")]
    pub coarse: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unaligned: Unaligned,
    #[serde(default, skip_serializing_if = "is_default")]
    pub inflection: Option<Inflection>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(super) fn fold(label: &str) -> String {
    input::compose(label).to_lowercase().replace('’', "'")
}

impl Definition {
    pub fn validated(mut self) -> Result<Self, String> {
        let classes = &self.classes;
        if classes.len() > limits::CLASSES {
            return Err(format!("there are over {} classes, which is the limit", limits::CLASSES));
        }
        if classes.len() < 2 || !classes.iter().any(|name| name == OTHER) {
            return Err("`classes` needs OTHER and at least one pronoun".into());
        }
        if let Some(name) = self.spellings.keys().find(|name| !classes.contains(name)) {
            return Err(format!("`spellings` names `{name}`, which is not in `classes`"));
        }
        let dropped = self.unaligned.class.as_ref();
        let named = self.coarse.iter().flat_map(|(fine, coarse)| [fine, coarse]);
        if let Some(name) = named.chain(dropped).find(|name| !classes.contains(name)) {
            return Err(format!(
                "`coarse` or `unaligned` names `{name}`, which is not in `classes`"
            ));
        }
        let is_kept = |name: &&String| *name == OTHER || self.coarse.values().any(|to| to == *name);
        if let Some(name) = self.coarse.keys().find(is_kept) {
            return Err(format!(
                "`coarse` must keep the class `{name}`, and not merge it into another"
            ));
        }
        let mut seen = vec!["line".to_owned(), "gap".to_owned()];
        if dropped.is_none_or(|name| fold(name) != "none") {
            seen.push("none".to_owned());
        }
        for name in classes.iter().chain(self.spellings.values().flatten()) {
            // Class names head CSV columns, where a spreadsheet would run `=x` as a formula.
            if !name.starts_with(char::is_alphanumeric) || name.contains(char::is_whitespace) {
                return Err(format!(
                    "the class `{name}` must be one word that starts with a letter"
                ));
            }
            if seen.contains(&fold(name)) {
                return Err(format!("the class or spelling `{name}` is reserved or given twice"));
            }
            seen.push(fold(name));
        }
        let GenderTest { frame, words } = &self.gender_test;
        let has_one =
            |sign: &str| frame.split_whitespace().filter(|word| *word == sign).count() == 1;
        if !(words.is_empty() || has_one("*") && has_one("_")) {
            return Err(
                "the frame of `gender_test` needs one `*` and one `_`, each between spaces".into(),
            );
        }
        let mut tags = self.extraction.tags.values().chain(self.extraction.word_tags.values());
        if let Some(tag) = tags.find(|tag| tag.contains(|c: char| c.is_whitespace() || c == '|')) {
            return Err(format!("the tag `{tag}` must have neither a space nor a bar"));
        }
        for pronoun in &mut self.source_pronouns {
            *pronoun = pronoun.to_lowercase();
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use crate::Pair;

    #[test]
    fn a_pair_without_mentions_finds_nouns_by_their_universal_tags() {
        let is_noun = |more: &str| {
            let text =
                format!("name = 'x'\nsource_pronouns = []\nclasses = ['a', 'OTHER']\n{more}");
            toml::from_str::<Pair>(&text).unwrap().mentions().is_noun("NOUN")
        };
        assert!(is_noun("") && !is_noun("mentions.noun_tags = ['NN']"));
    }

    #[test]
    fn bad_definitions_are_refused() {
        for (body, expected) in [
            ("classes = ['a', 'b']", "needs OTHER"),
            ("classes = ['a', 'A', 'OTHER']", "given twice"),
            ("classes = ['=a', 'OTHER']", "starts with a letter"),
            ("classes = ['NONE', 'OTHER']", "reserved"),
            ("classes = ['a', 'OTHER']\nunaligned.class = 'b'", "not in `classes`"),
            ("classes = ['a', 'b', 'OTHER']\ncoarse = { a = 'b', b = 'a' }", "must keep"),
            ("classes = ['a', 'OTHER']\nspellings = { b = ['c'] }", "not in `classes`"),
        ] {
            let text = format!("name = 'x'\nsource_pronouns = []\n{body}");
            let error = toml::from_str::<Pair>(&text).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
