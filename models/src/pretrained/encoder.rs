//! Loading a pretrained encoder.

use std::sync::OnceLock;

use pronomix_task::{Error as FileError, Fault};
use xxhash_rust::xxh3::Xxh3Default;

use super::tensors::Tensors;
use super::{Identity, Tokeniser, hub};
use crate::layers::transformer::{Affine, Config, Layer, cpu};
use crate::{Observer, Result};

/// An encoder's tokenizer and weights.
pub struct Pretrained {
    pub(crate) identity: Identity,
    pub(crate) tokeniser: Tokeniser,
    pub(super) weights: Tensors,
    /// The weights as each device takes them, in 32 and in 16 bits, made when first needed.
    pub(super) on_cpu: [OnceLock<Vec<Layer<cpu::Dense, Affine>>>; 2],
    #[cfg(feature = "wgpu")]
    pub(super) on_gpu: [OnceLock<super::resident::Resident>; 2],
}

impl Pretrained {
    /// Loads the encoder in a folder, or the one of that name on the Hugging Face Hub. That is
    /// downloaded into the Hub's usual cache, unless it is there.
    pub fn load(name_or_folder: &str, observe: &mut Observer<'_>) -> Result<Self> {
        let [config_path, tokenizer_path, weights_path] = hub::locate(name_or_folder, observe)?;
        let (config, weights) = (Config::read(&config_path)?, Tensors::open(&weights_path)?);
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
        let (checksum, tokeniser) = rayon::join(checksum, || Tokeniser::new(&tokenizer, &config));
        let tokeniser = tokeniser.map_err(|cause| {
            Fault::new(
                format!("the tokenizer cannot be used ({cause})"),
                "copy or download it again",
            )
            .in_file(&tokenizer_path)
        })?;
        Ok(Self {
            identity: Identity { checksum, config },
            tokeniser,
            weights,
            on_cpu: Default::default(),
            #[cfg(feature = "wgpu")]
            on_gpu: Default::default(),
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
        self.tokeniser.tokenise(text)
    }

    pub(crate) fn layer(&self, index: usize) -> Result<Layer<Affine>> {
        self.weights.layer(index, &self.identity.config)
    }
}
