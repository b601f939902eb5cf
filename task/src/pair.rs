//! Language pairs: their classes, spellings and source pronouns.

mod definition;
mod inflection;
mod measure;
mod rules;

use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{Problem, Result, input};
use definition::{Definition, OTHER, fold};
pub use inflection::{Inflection, Noun};
pub use measure::Measure;
pub use rules::{ExtractionRules, GenderTest, Head, MentionRules};
pub(crate) use rules::{Side, bare_form};

const BUILTIN: [&str; 6] = [
    include_str!("../pairs/en-fr.toml"),
    include_str!("../pairs/en-de.toml"),
    include_str!("../pairs/fr-en.toml"),
    include_str!("../pairs/de-en.toml"),
    include_str!("../pairs/es-en.toml"),
    include_str!("../pairs/en-fr-2015.toml"),
];

/// A pronoun class, as its position in its pair's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Class(pub usize);

impl Class {
    /// The class with the highest of some scores; of tied classes, the first.
    #[inline]
    pub fn most_probable(scores: &[f64]) -> Self {
        let better = |best: (usize, f64), (at, &score): (usize, &f64)| {
            if score > best.1 { (at, score) } else { best }
        };
        Self(scores.iter().enumerate().fold((0, f64::NEG_INFINITY), better).0)
    }
}

/// A translation direction and its classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Definition", into = "Definition")]
pub struct Pair(Definition);

impl From<Pair> for Definition {
    fn from(pair: Pair) -> Self {
        pair.0
    }
}

impl TryFrom<Definition> for Pair {
    type Error = String;

    fn try_from(definition: Definition) -> std::result::Result<Self, String> {
        definition.validated().map(Self)
    }
}

impl Pair {
    /// The pairs of the WMT16 and DiscoMT 2017 tasks, and that of DiscoMT 2015.
    pub fn builtins() -> impl Iterator<Item = Self> {
        static PAIRS: LazyLock<[Pair; 6]> = LazyLock::new(|| {
            BUILTIN.map(|text| toml::from_str(text).expect("built-in pairs are valid"))
        });
        PAIRS.iter().cloned()
    }

    /// The built-in pair called `name`.
    pub fn builtin(name: &str) -> Option<Self> {
        Self::builtins().find(|pair| pair.name().eq_ignore_ascii_case(name))
    }

    /// A built-in pair by name, or else the pair that a TOML file defines.
    pub fn load(name_or_path: &Path) -> Result<Self> {
        if let Some(pair) = name_or_path.to_str().and_then(Self::builtin) {
            return Ok(pair);
        }
        if !name_or_path.exists() {
            let names: Vec<_> = Self::builtins().map(|pair| pair.0.name).collect();
            let fix = format!("use one of {}, or a pair's TOML file", names.join(", "));
            return Err(Problem::new("no such language pair", fix).in_file(name_or_path));
        }
        input::parse_toml(name_or_path, &input::read_text(name_or_path)?, "language pairs")
    }

    /// The built-in pair in a name such as `TEDdev.en-fr.data.gz`, if there is just one.
    pub fn from_file_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let mut named =
            Self::builtins().filter(|pair| name.split(['.', '_']).any(|part| part == pair.name()));
        named.next().filter(|_| named.next().is_none())
    }

    /// The name, such as `en-fr`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What stands for it in the names of files: `en-fr` for `en-fr-2015`, and otherwise its name.
    pub fn languages(&self) -> &str {
        self.0.languages.as_ref().unwrap_or(&self.0.name)
    }

    /// The official score.
    pub fn measure(&self) -> Measure {
        self.0.measure
    }

    /// The pair of the coarse evaluation, if there is one. The classes that it merges into others
    /// are spellings of those.
    pub fn coarse(&self) -> Option<Self> {
        if self.0.coarse.is_empty() {
            return None;
        }
        let mut coarse = self.0.clone();
        for (fine, merged) in std::mem::take(&mut coarse.coarse) {
            coarse.classes.retain(|name| *name != fine);
            coarse.unaligned.class.iter_mut().filter(|name| **name == fine).for_each(|name| {
                name.clone_from(&merged);
            });
            let spellings = coarse.spellings.remove(&fine).into_iter().flatten().chain([fine]);
            coarse.spellings.entry(merged).or_default().extend(spellings);
        }
        Some(Self(coarse))
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.0.classes.len()
    }

    /// The classes, in the official scorer's order.
    pub fn classes(&self) -> impl Iterator<Item = Class> + use<> {
        (0..self.class_count()).map(Class)
    }

    /// The name of a class.
    pub fn class_name(&self, class: Class) -> &str {
        &self.0.classes[class.0]
    }

    /// The class of everything that is not one of the pronouns.
    pub fn other(&self) -> Class {
        Class(self.0.classes.iter().position(|name| name == OTHER).expect("checked on loading"))
    }

    /// The class of a pronoun without a translation: OTHER, unless the pair has one for that.
    pub fn unaligned(&self) -> Class {
        let own =
            self.0.classes.iter().position(|name| self.0.unaligned.class.as_ref() == Some(name));
        own.map_or_else(|| self.other(), Class)
    }

    pub(crate) fn unaligned_side(&self) -> Side {
        self.0.unaligned.side
    }

    /// Whether a class is that of a target word, as OTHER and that of no translation are not.
    pub fn is_pronoun(&self, class: Class) -> bool {
        class != self.other() && class != self.unaligned()
    }

    /// Whether a label is a class's own name, in any case.
    pub(crate) fn is_class_name(&self, label: &str) -> bool {
        let classes = &self.0.classes;
        classes.iter().any(|name| name == label)
            || classes.iter().any(|name| fold(name) == fold(label))
    }

    /// A class's name, then its other spellings.
    pub fn spellings(&self, class: Class) -> impl Iterator<Item = &str> {
        let name = self.class_name(class);
        let others = self.0.spellings.get(name).into_iter().flatten();
        std::iter::once(name).chain(others.map(String::as_str))
    }

    /// The class that `label` spells, in any case. `NONE` is [`Pair::unaligned`].
    pub fn class(&self, label: &str) -> Option<Class> {
        if let Some(exact) = self.0.classes.iter().position(|name| name == label) {
            return Some(Class(exact));
        }
        let label = fold(label);
        self.classes()
            .find(|&class| self.spellings(class).any(|spelling| fold(spelling) == label))
            .or_else(|| (label == "none").then(|| self.unaligned()))
    }

    /// Like [`Pair::class`], with a problem that lists the classes.
    pub fn require_class(&self, label: &str) -> std::result::Result<Class, Problem> {
        self.class(label).ok_or_else(|| {
            Problem::new(
                format!("`{label}` is not a class of {}", self.name()),
                format!("use one of {}, or check the language pair", self.0.classes.join(" ")),
            )
        })
    }

    /// The source pronouns, in lower case; none where subjects are dropped.
    pub fn source_pronouns(&self) -> &[String] {
        &self.0.source_pronouns
    }

    /// The position of `word` among the source pronouns, ignoring case and the marks of French
    /// inversion.
    pub fn source_pronoun(&self, word: &str) -> Option<usize> {
        let word = bare_form(word);
        self.0.source_pronouns.iter().position(|pronoun| *pronoun == word)
    }

    /// The baseline's words for OTHER when there is no training data to choose them from.
    pub fn fillers(&self) -> &[String] {
        &self.0.fillers
    }

    /// How to find antecedent candidates.
    pub fn mentions(&self) -> &MentionRules {
        &self.0.mentions
    }

    /// How to find target nouns, if the target is inflected and untagged.
    pub fn inflection(&self) -> Option<&Inflection> {
        self.0.inflection.as_ref()
    }

    /// How to ask an encoder for a noun's gender; without words if the pair has no such test.
    pub fn gender_test(&self) -> &GenderTest {
        &self.0.gender_test
    }

    /// How to make a task file from parsed text.
    pub fn extraction(&self) -> &ExtractionRules {
        &self.0.extraction
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_fold_as_in_the_official_scorer() {
        for (pair, label, class) in [
            ("en-fr", "c'", "ce"),
            ("en-fr", "C’", "ce"),
            ("en-fr", "Ça", "cela"),
            ("en-fr", "ç'", "cela"),
            ("en-de", "NONE", "OTHER"),
            ("fr-en", "that", "this"),
            ("de-en", "those", "these"),
            ("es-en", "other", "OTHER"),
        ] {
            let pair = Pair::builtin(pair).unwrap();
            assert_eq!(pair.class_name(pair.class(label).unwrap()), class);
        }
        assert_eq!(Pair::builtin("es-en").unwrap().class("this"), None);
    }

    #[test]
    fn a_file_name_tells_the_pair_only_when_it_names_one() {
        let told = |name| Pair::from_file_name(Path::new(name)).map(|pair| pair.0.name);
        assert_eq!(told("en-fr/NCv9.de-en.data.filtered.gz").as_deref(), Some("de-en"));
        assert_eq!(told("open-friday.txt"), None);
        assert_eq!(told("a.en-fr.fr-en.gz"), None);
    }
}
