//! The weights that come with pronomix, for each encoder that they were fitted to.
//!
//! `scripts/fit_antecedents.py` and `scripts/fit_audit.py` make the files.

use std::collections::BTreeMap;

use pronomix_models::pretrained::Pretrained;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::states::dot;
use crate::translations::audit::mix::{Mix, softmax};
use crate::translations::language::Language;
use crate::{Progress, Result};

/// Each encoder's antecedents and mix. An unknown one gets the last mix.
const FILES: [[&str; 2]; 2] = [
    [
        include_str!("../fitted/xlm-roberta-large.antecedents.json"),
        include_str!("../fitted/xlm-roberta-large.mix.json"),
    ],
    [
        include_str!("../fitted/xlm-roberta-base.antecedents.json"),
        include_str!("../fitted/xlm-roberta-base.mix.json"),
    ],
];

#[derive(Deserialize)]
struct Antecedents {
    fingerprint: String,
    layer: usize,
    heads: Vec<usize>,
    nouns: BTreeMap<String, Vec<Vec<f32>>>,
}

pub(super) struct Fitted {
    /// The number of layers after which words' states are read.
    pub layer: usize,
    /// The attention heads that link a pronoun to its antecedent.
    pub heads: Vec<usize>,
    /// A linear classifier of states: a row for words that are no nouns, and one for each gender,
    /// with the bias last. It is empty if there is none for this encoder and language.
    nouns: Vec<Vec<f32>>,
    pub mix: Mix,
}

impl Fitted {
    pub fn new(encoder: &Pretrained, language: &Language, progress: Progress) -> Result<Self> {
        const VALID: &str = "the fitted weights are valid";
        let gains: Vec<_> = encoder.last_gains()?.into_iter().flat_map(f32::to_le_bytes).collect();
        let fingerprint = format!("{:.16x}", Sha256::digest(gains));
        let mut all = FILES
            .iter()
            .map(|[own, mix]| (serde_json::from_str::<Antecedents>(own).expect(VALID), *mix));
        let (known, mix) = all.find(|(own, _)| own.fingerprint == fingerprint).unzip();
        let mix = serde_json::from_str(mix.unwrap_or(FILES[FILES.len() - 1][1])).expect(VALID);
        let mut own =
            Self { layer: 5 * encoder.layers() / 6, heads: Vec::new(), nouns: Vec::new(), mix };
        if let Some(Antecedents { layer, heads, mut nouns, .. }) = known {
            let fits = |rows: &Vec<Vec<f32>>| rows.len() == 1 + language.genders().count();
            (own.layer, own.heads, own.nouns) =
                (layer, heads, nouns.remove(&language.code).filter(fits).unwrap_or_default());
        }
        if own.nouns.is_empty() {
            progress.warn("no weights were fitted for this encoder and language, so no antecedents are found and doubts are not calibrated");
        }
        Ok(own)
    }

    /// The probability that a word with this state is a noun of each gender.
    pub fn genders(&self, state: &[f32]) -> Vec<f64> {
        let scores: Vec<_> =
            self.nouns.iter().map(|row| f64::from(dot(row, state) + row[state.len()])).collect();
        softmax(&scores, None).0.into_iter().skip(1).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoder_has_a_mix_and_a_row_for_each_gender() {
        for ([antecedents, mix], width) in FILES.into_iter().zip([1024, 768]) {
            let own: Antecedents = serde_json::from_str(antecedents).unwrap();
            for language in Language::builtins().filter(|language| !language.paradigms.is_empty()) {
                let widths: Vec<_> = own.nouns[&language.code].iter().map(Vec::len).collect();
                assert_eq!(widths, vec![width + 1; 1 + language.genders().count()]);
            }
            let mix: BTreeMap<String, f64> = serde_json::from_str(mix).unwrap();
            assert!(
                ["masked word", "antecedent", "model", "scale"].iter().all(|name| mix[*name] > 0.0)
            );
        }
    }
}
