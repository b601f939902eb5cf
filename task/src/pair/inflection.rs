//! Finding nouns and their gender in a target that has inflected words and no tags.

use serde::{Deserialize, Serialize};

/// The target words that announce a noun, in lower case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Inflection {
    masculine: Vec<String>,
    feminine: Vec<String>,
    neuter: Vec<String>,
    /// Those that show no gender.
    determiners: Vec<String>,
    /// Determiners only where a plural follows, as French *de*.
    before_plurals: Vec<String>,
    plural_endings: Vec<String>,
    /// What may stand between a determiner and its noun.
    modifiers: Vec<String>,
    /// What often follows a word that looks like a determiner, as in *ce que* and *l'a*.
    no_nouns: Vec<String>,
}

/// A target noun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Noun {
    /// Its position in the target.
    pub position: usize,
    /// The index among [`Inflection::GENDERS`] of the gender that its determiner shows.
    pub gender: Option<usize>,
}

fn lists(list: &[String], word: &str) -> bool {
    list.iter().any(|listed| listed == word)
}

impl Inflection {
    /// The genders that a determiner may show.
    pub const GENDERS: [&str; 3] = ["masculine", "feminine", "neuter"];

    fn gender(&self, determiner: &str) -> Option<usize> {
        let genders = [&self.masculine, &self.feminine, &self.neuter];
        genders.iter().position(|list| lists(list, determiner))
    }

    /// Whether a word in lower case announces a noun.
    pub fn is_determiner(&self, word: &str) -> bool {
        self.gender(word).is_some() || lists(&self.determiners, word)
    }

    /// A word without its plural ending.
    pub fn singular<'w>(&self, word: &'w str) -> &'w str {
        let stem = self.plural_endings.iter().find_map(|ending| word.strip_suffix(ending));
        stem.unwrap_or(word)
    }

    /// The nouns among a target's words, which are in lower case, and empty for a gap.
    pub fn nouns(&self, words: &[impl AsRef<str>]) -> Vec<Noun> {
        // The gender that the phrase has shown, and whether only a plural can end it.
        let (mut nouns, mut phrase) = (Vec::new(), None::<(Option<usize>, bool)>);
        for (position, word) in words.iter().map(AsRef::as_ref).enumerate() {
            if self.is_determiner(word) {
                phrase = Some((self.gender(word).or(phrase.and_then(|(gender, _)| gender)), false));
            } else if lists(&self.before_plurals, word) {
                phrase = Some((None, true));
            } else if phrase.is_some()
                && !lists(&self.modifiers, word)
                && let Some((gender, needs_plural)) = phrase.take()
                && word.starts_with(char::is_alphabetic)
                && !lists(&self.no_nouns, word)
                && (!needs_plural || self.singular(word) != word)
            {
                nouns.push(Noun { position, gender });
            }
        }
        nouns
    }
}

#[cfg(test)]
mod tests {
    use crate::Pair;

    #[test]
    fn determiners_show_nouns_and_their_gender() {
        let text =
            "ce que la plus grande ville et toutes les routes ont de faire un pont de pierres";
        let words: Vec<_> = text.split(' ').collect();
        let nouns = Pair::builtin("en-fr-2015").unwrap().inflection().unwrap().nouns(&words);
        assert_eq!(
            nouns.iter().map(|noun| (words[noun.position], noun.gender)).collect::<Vec<_>>(),
            [("ville", Some(1)), ("routes", Some(1)), ("pont", Some(0)), ("pierres", None)]
        );
    }
}
