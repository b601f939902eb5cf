//! How many errors each translation is expected to have, and whether two differ.

use std::collections::HashMap;

use pronomix_task::{Groups, Unit};

use super::checked::Checked;
use super::mix::Judgement;
use crate::evaluate::statistics::{mean, mean_difference, p_value_of_sums};
use crate::evaluate::{By, Difference, Estimate, Resampling};
use crate::translations::Parallel;
use crate::translations::language::is_acronym;

/// The sums of the doubts, for each source pronoun. All translations share those, so the tests
/// are paired.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rates {
    pub source_pronouns: usize,
    /// By system; none without a source pronoun.
    pub errors: Vec<Estimate>,
    pub differences: Vec<Difference>,
    /// What the intervals and tests take as independent, in words.
    pub groups: String,
    /// Whether there are enough of those for an interval.
    pub has_intervals: bool,
}

impl Rates {
    pub(super) fn new(
        texts: &Parallel,
        systems: &[Vec<(Checked, Judgement)>],
        resampling: Resampling,
    ) -> Self {
        let (known, mut places) = (&texts.languages.source.source, Vec::new());
        for (line, own) in texts.source.lines.iter().enumerate() {
            let is_checked = |&at: &usize| {
                known
                    .singular
                    .iter()
                    .chain(&known.plural)
                    .any(|word| *word == own.words[at].lower_case())
                    && !is_acronym(&own.words, at)
            };
            places.extend((0..own.words.len()).filter(is_checked).map(|word| (line, word)));
        }
        if places.is_empty() {
            return Self::default();
        }
        let sums = |own: &Vec<(Checked, Judgement)>| {
            let mut sums = HashMap::new();
            own.iter().for_each(|(one, judged)| {
                *sums.entry((one.line, one.source)).or_insert(0.0) += judged.doubt
            });
            places.iter().map(|place| sums.get(place).copied().unwrap_or(0.0)).collect::<Vec<f64>>()
        };
        let (doubts, documents): (Vec<_>, _) =
            (systems.iter().map(sums).collect(), texts.source.documents());
        let groups = match resampling.by {
            By::Gap => Groups::from_keys(Unit::Gap, &(0..places.len()).collect::<Vec<_>>()),
            By::Document => {
                let of_pronoun: Vec<_> = places.iter().map(|place| documents[place.0]).collect();
                Groups::of_lines(&of_pronoun, places.iter().map(|place| place.0), documents.len())
            }
        };
        let names = texts.names.iter().map(|name| &*name.full).enumerate();
        let differences = Difference::of(names, |[one, other]| {
            let terms: Vec<_> =
                doubts[one].iter().zip(&doubts[other]).map(|(a, b)| a - b).collect();
            (
                mean_difference(&doubts[one], &doubts[other], &groups),
                p_value_of_sums(&terms, &groups, resampling),
            )
        });
        Self {
            source_pronouns: places.len(),
            errors: doubts.iter().map(|own| mean(own, &groups)).collect(),
            differences,
            groups: groups.to_string().replace("gaps", "pronouns"),
            has_intervals: groups.count() > 1,
        }
    }
}
