//! The encoder's own masked-word head, asked about a few words.

use super::Pretrained;
use crate::layers::transformer::cpu::{self, Dense};
use crate::layers::transformer::{Affine, Config};
use crate::simd::{self, Matrix, Precision};

/// The names of the head's dense layer, normalisation and output layer: RoBERTa's, and BERT's.
const NAMES: [[&str; 3]; 2] = [
    ["lm_head.dense", "lm_head.layer_norm", "lm_head.decoder"],
    [
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "cls.predictions.decoder",
    ],
];

pub(crate) struct MaskedLm {
    config: Config,
    transform: Dense,
    norm: Affine,
    /// Each word as it is, and then with a capital.
    words: Dense,
}

impl MaskedLm {
    /// A word counts by its first token. `None` without words, and for an encoder that was saved
    /// without such a head.
    pub fn new(encoder: &Pretrained, words: &[&str]) -> Option<Self> {
        let (weights, width) = (&encoder.weights, encoder.width());
        let mut tokens = Vec::new();
        for &word in words {
            let mut letters = word.chars();
            for form in [word.to_owned(), letters.next()?.to_uppercase().chain(letters).collect()] {
                tokens.push(*encoder.tokenise(&format!(" {form}")).first()? as usize);
            }
        }
        NAMES.iter().find_map(|[transform, norm, output]| {
            let table =
                weights.table(&format!("{output}.weight"), tokens.iter().max()? + 1, width).ok()?;
            let bias =
                weights.table(&format!("{output}.bias"), 1, table.rows()).ok()?.gather([0]).values;
            let bias: Vec<_> = tokens.iter().map(|&token| bias[token]).collect();
            let transform = weights.affine(transform, width, width).ok()?;
            Some(Self {
                config: encoder.identity.config.clone(),
                transform: Dense::new(&transform.weights, &transform.bias.values, Precision::F32),
                norm: weights.affine(norm, 1, width).ok()?,
                words: Dense::new(&table.gather(tokens.iter().copied()), &bias, Precision::F32),
            })
        })
    }

    /// The softmax over the words, given the last state of a mask.
    pub fn probabilities(&self, state: &[f32]) -> Vec<f32> {
        let mut hidden =
            self.transform.apply(&Matrix { columns: state.len(), values: state.to_vec() });
        // RoBERTa's head has the exact GELU, whatever its layers have.
        let config = &self.config;
        cpu::gelu(&mut hidden, config.is_bert() && config.has_tanh_gelu());
        cpu::normalise(&mut hidden, &self.norm, config, None);
        let mut scores = self.words.apply(&hidden);
        simd::softmax_rows(&mut scores.values, scores.columns, 1.0);
        scores.values.chunks(2).map(|forms| forms.iter().sum()).collect()
    }
}
