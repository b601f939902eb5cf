//! A pretrained transformer encoder of the BERT family, such as XLM-R.
//!
//! A gap's surroundings become one [`Input`], which [`Pretrained::states`] encodes. The states are
//! cached on disk, and the head in [`crate::networks::Encoder`] is trained on them.

mod cache;
mod config;
mod fused;
mod hub;
mod layer;
pub(crate) mod plain;
#[cfg(target_arch = "x86_64")]
mod product;
pub(crate) mod reader;
mod run;
mod subset;
mod votes;
mod weights;
mod window;
mod words;

use std::sync::OnceLock;

use pronomix_task::{Error as FileError, Fault};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Observer, Result};
pub(crate) use config::Config;
pub(crate) use layer::{Affine, Layer};
use weights::Weights;
pub(crate) use window::FIXED_TOKENS;
use window::Vocabulary;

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

/// How an input is to be encoded.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted {
    /// Also keep the states of all tokens after so many layers, which must be fewer than all.
    pub whole_after: Option<usize>,
    /// Whether 16 bits will do, which is faster on a CPU with AVX2.
    pub rounded: bool,
}

/// What an encoder makes of one input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct States {
    /// `[layers, marks, width]`: the marks' states after each layer.
    pub marked: Vec<f32>,
    /// `[layers, heads, marks, tokens]`: what the marks attend to.
    pub attention: Vec<f32>,
    /// `[tokens, width]`, if that was [`Wanted`].
    pub whole: Vec<f32>,
}

/// What a trained head records of its encoder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    /// Of the three files.
    pub checksum: String,
    pub config: Config,
}

/// An encoder's tokenizer and weights.
pub struct Pretrained {
    pub(crate) identity: Identity,
    vocabulary: Vocabulary,
    weights: Weights,
    /// The layers for the CPU, exact and rounded, each made when it is first needed.
    fused: [OnceLock<Vec<Layer<fused::Dense, Affine>>>; 2],
}

impl Pretrained {
    /// Loads the encoder in a folder, or the one of that name on the Hugging Face Hub. That is
    /// downloaded into the Hub's usual cache, unless it is there.
    pub fn load(name_or_folder: &str, observe: &mut Observer<'_>) -> Result<Self> {
        let [config_path, tokenizer_path, weights_path] = hub::locate(name_or_folder, observe)?;
        let (config, weights) = (Config::read(&config_path)?, Weights::open(&weights_path)?);
        let tokenizer =
            std::fs::read(&tokenizer_path).map_err(FileError::reading(&tokenizer_path))?;
        let checksum = || {
            let mut hasher = Xxh3Default::new();
            let sizes = format!(
                "{} {} {}",
                config.num_hidden_layers, config.num_attention_heads, config.layer_norm_eps
            );
            [sizes.as_bytes(), &tokenizer, weights.bytes()]
                .iter()
                .for_each(|bytes| hasher.update(bytes));
            format!("{:016x}", hasher.digest())
        };
        let (checksum, vocabulary) = rayon::join(checksum, || Vocabulary::new(&tokenizer, &config));
        let vocabulary = vocabulary.map_err(|cause| {
            Fault::new(
                format!("the tokenizer cannot be used ({cause})"),
                "copy or download it again",
            )
            .in_file(&tokenizer_path)
        })?;
        Ok(Self {
            identity: Identity { checksum, config },
            vocabulary,
            weights,
            fused: Default::default(),
        })
    }

    /// The width of a state.
    pub fn width(&self) -> usize {
        self.identity.config.hidden_size
    }

    /// The number of layers.
    pub fn layers(&self) -> usize {
        self.identity.config.num_hidden_layers
    }

    /// The ids of some text, without special tokens.
    pub fn tokenise(&self, text: &str) -> Vec<u32> {
        self.vocabulary.tokenise(text)
    }

    pub(crate) fn layer(&self, index: usize) -> Result<Layer<Affine>> {
        self.weights.layer(index, &self.identity.config)
    }
}

#[cfg(test)]
pub(crate) mod tests;
