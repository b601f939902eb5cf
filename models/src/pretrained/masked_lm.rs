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

/// The head that names a masked word.
pub struct MaskedLm {
    config: Config,
    transform: Dense,
    norm: Affine,
    tokens: Dense,
}

impl MaskedLm {
    /// For [`Self::probabilities`]. A word counts by its first token, as it is and with a capital.
    pub(crate) fn new(encoder: &Pretrained, words: &[&str]) -> Option<Self> {
        let mut tokens = Vec::new();
        for &word in words {
            let mut letters = word.chars();
            for form in [word.to_owned(), letters.next()?.to_uppercase().chain(letters).collect()] {
                tokens.push(*encoder.tokenise(&format!(" {form}")).first()?);
            }
        }
        Self::for_tokens(encoder, &tokens)
    }

    /// `None` without tokens, and for an encoder that was saved without such a head.
    pub fn for_tokens(encoder: &Pretrained, tokens: &[u32]) -> Option<Self> {
        let (weights, width) = (&encoder.weights, encoder.width());
        let tokens: Vec<_> = tokens.iter().map(|&token| token as usize).collect();
        NAMES.iter().find_map(|[transform, norm, output]| {
            let table =
                weights.table(&format!("{output}.weight"), tokens.iter().max()? + 1, width).ok()?;
            let bias =
                weights.table(&format!("{output}.bias"), 1, table.rows()).ok()?.gather([0]).values;
            let bias: Vec<_> = tokens.iter().map(|&token| bias[token]).collect();
            let transform = weights.affine(transform, width, width).ok()?;
            Some(Self {
                config: encoder.config.clone(),
                transform: Dense::new(&transform.weights, &transform.bias.values, Precision::F32),
                norm: weights.affine(norm, 1, width).ok()?,
                tokens: Dense::new(&table.gather(tokens.iter().copied()), &bias, Precision::F32),
            })
        })
    }

    /// The softmax over the words, given the last state of a mask.
    pub(crate) fn probabilities(&self, state: &[f32]) -> Vec<f32> {
        self.of_tokens(state).chunks(2).map(|forms| forms.iter().sum()).collect()
    }

    /// The softmax over the tokens, given the last state of a mask.
    pub fn of_tokens(&self, state: &[f32]) -> Vec<f32> {
        let mut hidden =
            self.transform.apply(&Matrix { columns: state.len(), values: state.to_vec() });
        // RoBERTa's head has the exact GELU, whatever its layers have.
        let config = &self.config;
        cpu::gelu(&mut hidden, config.is_bert() && config.has_tanh_gelu());
        cpu::normalise(&mut hidden, &self.norm, config, None);
        let mut scores = self.tokens.apply(&hidden);
        simd::softmax_rows(&mut scores.values, scores.columns, 1.0);
        scores.values
    }
}
