//! The pronouns of some translations, the most doubtful first.

use serde::Serialize;
use serde_json::{Map, Value};

use super::checked::{Checked, Reading};
use super::evidence::Evidence;
use super::mix::Judgement;
use super::rates::Rates;
use crate::evaluate::Resampling;
use crate::translations::{Excerpt, Name, Parallel};

/// A noun of the translation.
#[derive(Serialize)]
pub(crate) struct Noun {
    pub word: String,
    pub gender: String,
    pub line: usize,
    pub start: usize,
    pub end: usize,
}

/// One pronoun of a translation, and what the audit thinks of it.
#[derive(Serialize)]
pub(crate) struct Finding {
    /// The place of its translation among the systems.
    #[serde(skip)]
    pub system: usize,
    pub doubt: f64,
    /// The likeliest other form, with the capitals of the written one.
    pub suggestion: String,
    pub antecedent: Option<Noun>,
    pub source: Excerpt,
    pub translation: Excerpt,
    /// By form, from the evidence alone.
    pub probabilities: Map<String, Value>,
    pub evidence: Evidence,
}

/// One translation.
pub(crate) struct Audited {
    pub name: Name,
    pub file: String,
    /// The pronouns that were checked, and the sum of their doubts.
    pub pronouns: usize,
    pub expected_errors: f64,
}

/// What `audit` has found.
pub struct Audit {
    pub(crate) threshold: f64,
    pub(crate) systems: Vec<Audited>,
    /// Those whose doubt reaches the threshold.
    pub(crate) findings: Vec<Finding>,
    pub(crate) rates: Rates,
}

impl Audit {
    pub(crate) fn new(
        texts: &Parallel,
        reading: Reading,
        threshold: f64,
        resampling: Resampling,
    ) -> Self {
        let Reading { pronouns, mix } = reading;
        let judge = |own: Vec<Checked>| {
            let judged: Vec<_> = own.iter().map(|one| mix.judge(&one.evidence)).collect();
            own.into_iter().zip(judged).collect::<Vec<_>>()
        };
        let judged: Vec<_> = pronouns.into_iter().take(texts.names.len()).map(judge).collect();
        let (rates, mut systems, mut findings) =
            (Rates::new(texts, &judged, resampling), Vec::new(), Vec::new());
        for (system, own) in judged.into_iter().enumerate() {
            systems.push(Audited {
                name: texts.names[system].clone(),
                file: texts.targets[system].path.display().to_string(),
                pronouns: own.len(),
                expected_errors: own.iter().fold(0.0, |sum, (_, judged)| sum + judged.doubt),
            });
            let listed = own.into_iter().filter(|(_, judged)| judged.doubt >= threshold);
            findings.extend(listed.map(|(one, judged)| Finding::new(texts, system, one, &judged)));
        }
        findings.sort_by(|a, b| b.doubt.total_cmp(&a.doubt));
        Self { threshold, systems, findings, rates }
    }
}

/// A form in capitals, with one, or without, as `written` is.
fn with_case_of(written: &str, form: &str) -> String {
    let mut letters = form.chars();
    match written.chars().filter(|letter| letter.is_uppercase()).count() {
        0 => form.to_owned(),
        1 => letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect(),
        _ => form.to_uppercase(),
    }
}

impl Finding {
    fn new(texts: &Parallel, system: usize, one: Checked, judged: &Judgement) -> Self {
        let (lines, forms) = (&texts.targets[system].lines, &one.evidence.forms);
        let [source, translation] = texts.excerpts(system, one.line, one.source, Some(one.word));
        let antecedent = one.antecedent.map(|noun| {
            let [_, Excerpt { word, line, start, end, .. }] =
                texts.excerpts(system, noun.line, 0, Some(noun.word));
            let gender =
                texts.languages.target.genders().nth(noun.gender).cloned().unwrap_or_default();
            Noun { word, gender, line, start, end }
        });
        Self {
            system,
            doubt: judged.doubt,
            suggestion: with_case_of(
                &lines[one.line].words[one.word].form,
                &forms[judged.suggestion],
            ),
            probabilities: forms
                .iter()
                .cloned()
                .zip(judged.probabilities.iter().map(|&p| p.into()))
                .collect(),
            antecedent,
            source,
            translation,
            evidence: one.evidence,
        }
    }
}
