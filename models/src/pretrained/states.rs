//! What goes into an encoder, and what comes out.

use serde::{Deserialize, Serialize};

use crate::layers::transformer::Config;
use crate::simd::Precision;

/// One or two sentences as the encoder's token ids, special ones included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The ids.
    pub tokens: Vec<u32>,
    /// How many of them belong to the first sentence.
    pub first_part: usize,
    /// The positions whose states are wanted.
    pub marks: Vec<usize>,
}

impl Input {
    /// The rows of each token in the tables of words, of token types and of positions.
    pub(super) fn embedding_ids(&self, config: &Config) -> [Vec<u32>; 3] {
        let positions = 0..self.tokens.len();
        let types =
            positions.clone().map(|at| u32::from(config.is_bert() && at >= self.first_part));
        [
            self.tokens.clone(),
            types.collect(),
            positions.map(|at| (config.first_position() + at) as u32).collect(),
        ]
    }
}

/// How an input is to be encoded.
#[derive(Clone, Copy, Debug, Default)]
pub struct EncodeOptions {
    /// Also keep the states of all tokens after this number of layers, which must be below all.
    pub whole_after: Option<usize>,
    /// On a GPU, all but f32 mean f16 where it has that.
    pub precision: Precision,
}

/// What an encoder makes of one input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct States {
    /// `[layers, marks, width]`: the marks' states after each layer.
    pub marked: Vec<f32>,
    /// `[layers, heads, marks, tokens]`: what the marks attend to.
    pub attention: Vec<f32>,
    /// `[tokens, width]`, if the options ask for it.
    pub whole: Vec<f32>,
}

/// What a trained head records of its encoder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Identity {
    /// Of its weights, its tokenizer and some of its sizes.
    pub checksum: String,
    /// Of the whole `config.json`. Formats 1 and 2 lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config_checksum: Option<String>,
    pub config: Config,
    /// The commit, if it came from the Hub.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
}

impl Identity {
    /// Whether the encoder that was `found` has all the contents that this records.
    pub fn matches(&self, found: &Self) -> bool {
        (&self.checksum, &self.config) == (&found.checksum, &found.config)
            && (self.config_checksum.is_none() || self.config_checksum == found.config_checksum)
    }
}
