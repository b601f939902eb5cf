//! What a translation's pronoun counts as, given the reference's.

use pronomix_task::{Class, Pair};
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use super::renderings::Rendering;
use crate::translations::language::Language;

/// APT's six cases, in the order of their weights.
pub(crate) const CASES: [&str; 6] = [
    "identical",
    "equivalent",
    "different",
    "missing in translation",
    "missing in reference",
    "missing in both",
];

/// Whether a pronoun is correct, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    /// It is the reference's, an equivalent one, or that in another case.
    #[strum(serialize = "like the reference's")]
    Matches,
    #[strum(serialize = "agrees with its own antecedent")]
    Agrees,
    #[strum(serialize = "wrong pronoun")]
    Wrong,
    #[strum(serialize = "no pronoun")]
    Missing,
    /// The reference has no pronoun either to compare it with.
    #[strum(serialize = "not scored")]
    Unscored,
}

impl Verdict {
    pub fn is_error(self) -> bool {
        [Self::Wrong, Self::Missing].contains(&self)
    }
}

/// How a translation's pronoun earns credit.
#[derive(Clone, Debug)]
pub(crate) struct AptRules {
    pub weights: [f64; 6],
    pub equivalent: Vec<[Class; 2]>,
    /// Whether the same word is identical even if it is no pronoun.
    pub credits_other_words: bool,
    /// What has made the links.
    pub aligner: String,
    /// What finds antecedents, if anything does.
    pub encoder: Option<String>,
}

impl AptRules {
    pub(super) fn case(&self, pair: &Pair, reference: &Rendering, own: &Rendering) -> usize {
        let classes = [reference.class, own.class];
        let is_equivalent = |&[a, b]: &[Class; 2]| classes == [a, b] || classes == [b, a];
        match (&reference.word, &own.word) {
            (None, None) => 5,
            (None, _) => 4,
            (_, None) => 3,
            _ if own.class == reference.class && pair.is_pronoun(own.class) => 0,
            (Some((_, one)), Some((_, other)))
                if one == other && (self.credits_other_words || reference.is_pronoun) =>
            {
                0
            }
            _ if self.equivalent.iter().any(is_equivalent) => 1,
            _ => 2,
        }
    }

    /// The verdict before any antecedent is looked at.
    pub(super) fn verdict(
        &self,
        pair: &Pair,
        language: &Language,
        [reference, own]: [&Rendering; 2],
    ) -> Verdict {
        match (&reference.word, &own.word) {
            _ if !reference.is_pronoun => Verdict::Unscored,
            _ if self.case(pair, reference, own) < 2 => Verdict::Matches,
            (Some((_, one)), Some((_, other)))
                if own.is_pronoun && language.are_alike([one, other]) =>
            {
                Verdict::Matches
            }
            _ if own.is_pronoun => Verdict::Wrong,
            _ => Verdict::Missing,
        }
    }

    /// Their part of the signatures of APT, and of the share of correct pronouns.
    pub(super) fn signatures(&self, pair: &Pair) -> [String; 2] {
        let weights = self.weights.map(|weight| weight.to_string()).join(",");
        let name = |classes: &[Class; 2]| classes.map(|class| pair.class_name(class)).join("=");
        let equivalent = self.equivalent.iter().map(name).collect::<Vec<_>>().join(",");
        let other = if self.credits_other_words { "yes" } else { "no" };
        let (aligner, encoder) = (&self.aligner, self.encoder.as_deref().unwrap_or("none"));
        [
            format!(
                "APT|weights:{weights}|equivalent:{equivalent}|other-words:{other}|pronouns:all|aligner:{aligner}"
            ),
            format!("correct|equivalent:{equivalent}|aligner:{aligner}|antecedents:{encoder}"),
        ]
    }
}
