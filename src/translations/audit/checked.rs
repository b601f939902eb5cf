//! The pronouns that the encoder has read.

use super::evidence::Evidence;
use super::mix::Mix;

/// The noun that a pronoun most probably stands for.
#[derive(Clone, Debug)]
pub(crate) struct Antecedent {
    /// Its line among the text's, and its place there.
    pub line: usize,
    pub word: usize,
    pub gender: usize,
}

/// One pronoun of a translation.
#[derive(Clone, Debug)]
pub(crate) struct Checked {
    /// Its line among the text's, and its place there.
    pub line: usize,
    pub word: usize,
    /// The place of the source pronoun that it translates.
    pub source: usize,
    pub antecedent: Option<Antecedent>,
    pub evidence: Evidence,
}

impl Checked {
    /// Whether it has the gender of its antecedent, and no rival is likelier.
    pub fn agrees(&self, mix: &Mix) -> bool {
        let Evidence { form_of_gender, written, .. } = &self.evidence;
        self.antecedent.as_ref().is_some_and(|noun| form_of_gender[noun.gender] == *written)
            && mix.judge(&self.evidence).probabilities[*written] > 0.5
    }
}

/// What one encoder has found in some translations.
pub(crate) struct Reading {
    /// By translation, in the order of its text.
    pub pronouns: Vec<Vec<Checked>>,
    /// The weights that go with that encoder.
    pub mix: Mix,
}
