//! A head on a pretrained encoder: a softmax over what the encoder makes of the gap.
//!
//! The head reads three groups of features: the states of the gap and of the source pronoun in the
//! top layers, the encoder's own scores for the pronouns, and its attention heads' votes for the
//! antecedent's gender. With fine-tuning, it also reads the two states of a trained copy of the
//! top layers.

mod head;

use crate::encoder::{Config, FIXED_TOKENS};
use crate::settings::{WIDEST, check};
use crate::train::{Balance, Training};
use crate::{Error, Result};

crate::settings! {
    /// The settings of the encoder and its head.
    pub struct Encoder {
        /// A name on the Hugging Face Hub, or a folder with config.json, tokenizer.json and
        /// model.safetensors
        encoder: String = "FacebookAI/xlm-roberta-base".to_owned(),
        /// The most training gaps to encode, shared evenly among the classes; 0 takes all
        gaps: usize = 4000,
        /// Whether states are computed and cached in 16 bits, which is faster and half the size
        rounded: bool = false,
        /// The most source tokens read before the pronoun
        source_before: usize = 34,
        /// The most target tokens read before the gap
        target_before: usize = 16,
        /// The most tokens read after the pronoun, and after the gap
        after: usize = 9,
        /// How many earlier sentences of the document those tokens may come from
        window: usize = 4,
        /// How many of the top layers' states the head reads
        layers: usize = 4,
        /// Whether the head reads the genders of the nouns that the encoder attends to
        antecedents: bool = true,
        /// How many of the top layers are fine-tuned, which wants a GPU
        tuned_layers: usize = 0,
    }
}

impl Encoder {
    pub(super) fn default_training() -> Training {
        Training { l2: 0.01, balance: Balance::Loss, ..Training::fixed_epochs(15, 64, 0.01) }
    }

    pub(super) fn check(&self) -> Result<()> {
        let reaches = [
            ("source_before", self.source_before),
            ("target_before", self.target_before),
            ("after", self.after),
            ("window", self.window),
        ];
        check(&reaches, 0..=WIDEST)?;
        check(&[("layers", self.layers)], 1..=WIDEST)
    }

    /// Refuses what this encoder is too small for.
    pub(crate) fn check_fits(&self, config: &Config) -> Result<()> {
        check(&[("tuned_layers", self.tuned_layers)], 0..=config.num_hidden_layers)?;
        let tokens = self.source_before + self.target_before + 2 * self.after + FIXED_TOKENS;
        if tokens > config.most_tokens() {
            return Err(Error::Settings(format!(
                "an input may have {tokens} tokens, and this encoder takes {}; lower source_before, target_before or after",
                config.most_tokens()
            )));
        }
        Ok(())
    }

    /// The same with a folder's whole path, so that the model finds it from anywhere.
    pub(crate) fn anchored(&self) -> Self {
        let path = std::fs::canonicalize(&self.encoder)
            .ok()
            .and_then(|path| path.into_os_string().into_string().ok());
        Self { encoder: path.unwrap_or_else(|| self.encoder.clone()), ..self.clone() }
    }
}
