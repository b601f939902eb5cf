//! The settings of the encoder and its head.

use pronomix_task::Pair;

use crate::hyperparameters::check;
use crate::layers::transformer::Config;
use crate::simd::Precision;
use crate::{Error, Result};

/// The most special tokens in an input, and the pronoun's and the gap's own.
pub(super) const FIXED_TOKENS: usize = 6;

pronomix_task::settings! {
    /// The settings of the encoder and its head.
    pub(crate) struct Encoder {
        /// A name on the Hugging Face Hub, or a folder with config.json, tokenizer.json and
        /// model.safetensors
        encoder: String = "FacebookAI/xlm-roberta-base".to_owned(),
        /// The most training gaps to encode, shared evenly among the classes; 0 takes all
        gaps: usize = 4000,
        /// The most source tokens read before the pronoun
        source_before: usize = 34,
        /// The most target tokens read before the gap
        target_before: usize = 16,
        /// The most tokens read after the pronoun, and after the gap
        after: usize = 9,
        /// How many earlier sentences of the document those tokens may come from
        window: usize = 4,
        /// How many of the top layers' states the head of a frozen encoder reads
        layers: usize = 4,
        /// Whether the head reads the genders of the nouns that the encoder attends to
        antecedents: bool = true,
        /// How many of the top layers are fine-tuned. Above 0, the defaults become one epoch of AdamW
        /// at 5e-5 on batches of 16, with warm-up, linear decay, clipping and logit adjustment
        tuned_layers: usize = 0,
        /// The most tokens that the tuned layers read: those that the gap and the pronoun attend to
        /// most in the frozen layers. All are kept with 0, or if under half of the layers are frozen
        kept_tokens: usize = 0,
        /// What the factors of the encoder's products are rounded to: f32, bf16, int16 or int8
        precision: Precision = Precision::F32,
    }
}

/// The words among which the encoder's own head chooses for a gap.
pub(super) fn pronouns(pair: &Pair) -> Vec<&str> {
    pair.classes()
        .filter(|&class| class != pair.other())
        .flat_map(|class| pair.spellings(class))
        .collect()
}

/// The number of vote features of a token, and of a head: one for nouns, and one for each gender.
pub(super) fn vote_columns(pair: &Pair) -> usize {
    1 + pair.gender_test().words.len()
}

impl Encoder {
    /// Refuses what this encoder is too small for.
    pub(super) fn check_fits(&self, config: &Config) -> Result<()> {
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

    /// The number of tokens that pruning leaves. The attention of the lower half of an encoder does
    /// not tell which matter: pruning by it loses seven points on XLM-R base.
    pub(super) fn pruned_to(&self, config: &Config) -> Option<usize> {
        Some(self.kept_tokens)
            .filter(|&count| count > 0 && 2 * self.tuned_layers <= config.num_hidden_layers)
    }

    /// The features of the states, of the pronouns' scores and of the votes.
    pub(super) fn feature_counts(&self, pair: &Pair, config: &Config) -> [usize; 3] {
        let rows = 2 * config.num_hidden_layers * config.num_attention_heads;
        [
            2 * config.hidden_size * self.layers.min(config.num_hidden_layers),
            pronouns(pair).len(),
            usize::from(self.antecedents) * rows * vote_columns(pair),
        ]
    }
}
