//! What speaks for a pronoun, and for each of its rivals.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The feature whose values are the logs of the masked word's probabilities.
pub(super) const MASKED_WORD: &str = "masked word";
/// No probability counts as less than this.
const LEAST: f64 = 1e-6;

/// All that is known of one pronoun.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    /// The different forms of its paradigm, its own among them.
    pub(crate) forms: Vec<String>,
    /// The place of its own.
    pub(crate) written: usize,
    /// For each gender, the place of its form.
    pub(crate) form_of_gender: Vec<usize>,
    /// By name, each feature's value for each form.
    pub(crate) features: BTreeMap<String, Vec<f64>>,
    /// What makes an error more or less probable, whichever form is written.
    pub(crate) conditions: Vec<String>,
}

impl Evidence {
    /// For the `written` one of a paradigm's forms, which are given by gender.
    pub(super) fn new(by_gender: &[String], written: &str) -> Self {
        let mut own = Self::default();
        for form in by_gender {
            let at = own.forms.iter().position(|other| other == form).unwrap_or(own.forms.len());
            own.forms.extend((at == own.forms.len()).then(|| form.clone()));
            own.form_of_gender.push(at);
        }
        own.written = own.forms.iter().position(|form| form == written).unwrap_or(0);
        own
    }

    /// The genders that a form stands for.
    pub(super) fn genders(&self, form: usize) -> impl Iterator<Item = usize> {
        (0..self.form_of_gender.len()).filter(move |&gender| self.form_of_gender[gender] == form)
    }

    /// The first gender of a form of another paradigm, as a form of this one.
    pub(super) fn form_like(&self, other: &Self, form: usize) -> usize {
        other
            .genders(form)
            .next()
            .and_then(|gender| self.form_of_gender.get(gender))
            .map_or(0, |&form| form)
    }

    /// Adds to a feature's value for one form.
    pub(super) fn add(&mut self, name: &str, form: usize, value: f64) {
        self.features.entry(name.to_owned()).or_insert_with(|| vec![0.0; self.forms.len()])
            [form] += value;
    }

    /// Adds a feature whose values are the logs of the forms' shares of some probabilities.
    pub(super) fn add_logs(&mut self, name: &str, probabilities: &[f64]) {
        let total = probabilities.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.features.insert(
            name.to_owned(),
            probabilities.iter().map(|p| (p / total).max(LEAST).ln()).collect(),
        );
    }
}
