//! A pretrained encoder's `config.json`.

use std::path::Path;

use pronomix_task::Problem;
use serde::{Deserialize, Serialize};

use crate::hyperparameters::MAX_WIDTH;
use crate::{Error, Result};

/// The sizes of an encoder, under the names that `transformers` gives them, and with its defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Config {
    model_type: String,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    max_position_embeddings: usize,
    #[serde(default = "default_epsilon")]
    pub layer_norm_eps: f32,
    hidden_act: Option<String>,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
}

fn default_epsilon() -> f32 {
    1e-12
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |cause: String| {
            let fix = "give an encoder of the kind bert, roberta, xlm-roberta or camembert";
            Error::from(Problem::new(cause, fix).in_file(path))
        };
        let config: Self = serde_json::from_str(&pronomix_task::input::read_text(path)?)
            .map_err(|error| refuse(error.to_string()))?;
        match config.is_supported() {
            true => Ok(config),
            false => Err(refuse(format!("pronomix cannot run this `{}`", config.model_type))),
        }
    }

    pub fn is_supported(&self) -> bool {
        let sizes = [self.hidden_size, self.intermediate_size / 4 + 1, self.num_hidden_layers];
        ["bert", "roberta", "xlm-roberta", "camembert"].contains(&self.model_type.as_str())
            && (self.has_tanh_gelu()
                || self.hidden_act.as_deref().is_none_or(|name| name == "gelu"))
            && self.position_embedding_type.as_deref().is_none_or(|kind| kind == "absolute")
            && sizes.iter().all(|size| (1..=MAX_WIDTH).contains(size))
            && self.intermediate_size > 0
            && self.hidden_size.is_multiple_of(self.num_attention_heads)
            && self.pad_token_id.unwrap_or(1) < self.max_position_embeddings
    }

    /// Whether GELU is approximated through tanh.
    pub fn has_tanh_gelu(&self) -> bool {
        matches!(self.hidden_act.as_deref(), Some("gelu_new" | "gelu_fast" | "gelu_pytorch_tanh"))
    }

    pub fn is_bert(&self) -> bool {
        self.model_type == "bert"
    }

    /// RoBERTa counts positions from after its padding token.
    pub fn first_position(&self) -> usize {
        if self.is_bert() { 0 } else { self.pad_token_id.unwrap_or(1) + 1 }
    }

    pub fn most_tokens(&self) -> usize {
        self.max_position_embeddings - self.first_position()
    }

    pub fn head_width(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }
}
