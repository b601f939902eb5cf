//! What the audit and `score-mt` know of a language. Each language is one TOML file.

use std::collections::BTreeMap;
use std::path::Path;

use pronomix_task::Pair;
use pronomix_task::input::{parse_toml, read_text};
use serde::Deserialize;

use crate::{Error, Result};

const BUILTINS: [&str; 3] = [
    include_str!("languages/de.toml"),
    include_str!("languages/en.toml"),
    include_str!("languages/fr.toml"),
];

/// The forms of one pronoun, such as the subject's: one for each of the language's genders.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Paradigm {
    pub forms: Vec<String>,
    pub possessive: bool,
    /// If either list has words, a form is a pronoun only after one of the first, or before one of
    /// the second.
    after: Vec<String>,
    before: Vec<String>,
}

/// A pronoun that is written as a part of the word before it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Clitic {
    written: String,
    word: String,
    #[serde(default)]
    not_after: Vec<String>,
}

/// The pronouns of a source language.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SourcePronouns {
    pub singular: Vec<String>,
    pub plural: Vec<String>,
    pub possessive: Vec<String>,
    /// Those that are not checked, each with the gender of its translation.
    pub others: BTreeMap<String, String>,
}

/// All words are in lower case.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Language {
    pub code: String,
    pub name: String,
    pub common_words: Vec<String>,
    /// The names of the genders. Elsewhere they are numbered, with those of the singular first.
    pub singular: Vec<String>,
    pub plural: Vec<String>,
    #[serde(rename = "paradigm")]
    pub paradigms: Vec<Paradigm>,
    /// Other words that show a gender, such as demonstratives.
    pub agreeing: Vec<Vec<String>>,
    /// The verbs after which a word agrees with the subject. The encoder does not see what follows.
    pub copulas: Vec<String>,
    /// The pronouns that show no gender.
    other_pronouns: Vec<String>,
    interchangeable: Vec<Vec<String>>,
    /// The words that keep an apostrophe after them.
    pub elided: Vec<String>,
    clitic: Option<Clitic>,
    pub source: SourcePronouns,
}

impl Language {
    pub fn builtins() -> impl Iterator<Item = Self> {
        BUILTINS.iter().map(|text| toml::from_str(text).expect("the built-in languages are valid"))
    }

    pub fn builtin(code: &str) -> Option<Self> {
        Self::builtins().find(|language| language.code == code)
    }

    fn read(path: &Path) -> Result<Self> {
        let own: Self = parse_toml(path, &read_text(path)?, "languages")?;
        let mut rows = own.paradigms.iter().map(|one| &one.forms).chain(&own.agreeing);
        let genders = own.genders().count();
        let cause = match rows.find(|row| {
            row.len() != genders
                || row.iter().any(|form| form.is_empty() || *form != form.to_lowercase())
        }) {
            Some(row) => {
                format!("{row:?} are not {genders} words in lower case, one for each gender")
            }
            None if own.code.is_empty()
                || own.name.is_empty()
                || own.paradigms.is_empty()
                || genders == 0 =>
            {
                "a language needs a `code`, a `name`, genders and a `[[paradigm]]`".to_owned()
            }
            None => return Ok(own),
        };
        Err(Error::in_file(path, cause, "see docs/formats.md for languages"))
    }

    pub fn genders(&self) -> impl Iterator<Item = &String> {
        self.singular.iter().chain(&self.plural)
    }

    /// The word that `written` stands for after the word `before`, if it is a clitic.
    pub fn clitic_after(&self, before: &str, written: &str) -> Option<&str> {
        let clitic = self.clitic.as_ref().filter(|clitic| clitic.written == written)?;
        clitic.not_after.iter().all(|word| word != before).then_some(&clitic.word)
    }

    /// The paradigms to which the word `at` among some `words` may belong.
    pub fn paradigms_at(&self, words: &[impl AsRef<str>], at: usize) -> Vec<&Paradigm> {
        let is_in = |list: &[String], at: usize| {
            words.get(at).is_some_and(|word| list.contains(&word.as_ref().to_lowercase()))
        };
        let fits = |Paradigm { after, before, .. }: &Paradigm| {
            (after.is_empty() && before.is_empty())
                || is_in(after, at.wrapping_sub(1))
                || is_in(before, at + 1)
        };
        self.paradigms
            .iter()
            .filter(|own| is_in(&own.forms, at) && fits(own) && !is_acronym(words, at))
            .collect()
    }

    /// Whether that word is a pronoun, and no possessive.
    pub fn is_pronoun(&self, words: &[impl AsRef<str>], at: usize) -> bool {
        self.paradigms_at(words, at).iter().any(|paradigm| !paradigm.possessive)
            || self.other_pronouns.contains(&words[at].as_ref().to_lowercase())
    }

    /// Whether two pronouns are interchangeable, or differ only in their case, as *er* and *ihn* do.
    pub fn are_alike(&self, words: [&String; 2]) -> bool {
        let shows = |word: &String, gender: usize| {
            self.paradigms.iter().any(|own| !own.possessive && own.forms[gender] == *word)
        };
        self.interchangeable.iter().any(|group| words.iter().all(|word| group.contains(word)))
            || (0..self.genders().count())
                .any(|gender| words.iter().all(|word| shows(word, gender)))
    }
}

/// Whether a word is written like *IT*, among words that are not all in capitals.
pub(crate) fn is_acronym(words: &[impl AsRef<str>], at: usize) -> bool {
    let word = words[at].as_ref();
    word.len() == 2
        && word.chars().all(char::is_uppercase)
        && words.iter().any(|other| other.as_ref().contains(char::is_lowercase))
}

/// The languages of a source and of its translations.
#[derive(Clone)]
pub(crate) struct Languages {
    pub source: Language,
    pub target: Language,
}

impl Languages {
    /// Those of a pair, in which the user's `file` is the target's. Where the target has no
    /// paradigms, the pair's source pronouns are checked, and its classes are their translations.
    pub fn new(pair: &Pair, file: Option<&Path>) -> Result<Self> {
        let (from, to) = pair.languages().split_once('-').unwrap_or_default();
        let [mut source, mut target] =
            [from, to].map(|code| Language::builtin(code).unwrap_or_default());
        if let Some(file) = file {
            target = Language::read(file)?;
        }
        if target.paradigms.is_empty() || source.source.singular.is_empty() {
            source.source = SourcePronouns {
                singular: pair.source_pronouns().to_vec(),
                ..SourcePronouns::default()
            };
        }
        if target.paradigms.is_empty() {
            let classes = pair.classes().filter(|&class| pair.is_pronoun(class));
            target.singular = classes.map(|class| pair.class_name(class).to_lowercase()).collect();
            target
                .paradigms
                .push(Paradigm { forms: target.singular.clone(), ..Paradigm::default() });
        }
        Ok(Self { source, target })
    }

    /// From English into the language of the user's `file`.
    pub fn from_english(file: &Path) -> Result<Self> {
        Ok(Self {
            source: Language::builtin("en").unwrap_or_default(),
            target: Language::read(file)?,
        })
    }
}
