//! The result of tuning, for programs.

use std::path::Path;

use serde_json::{Value, json};

use super::CrossValidated;
use crate::{Error, Result};

impl CrossValidated {
    /// What `tune --json` prints: the figures as fractions, the warnings and the weights.
    pub fn to_json(&self) -> Result<Value> {
        let (weights, mut all) = (&self.tuned.weights, json!(self.tuned));
        let stored: toml::Table = toml::from_str(&weights.to_toml(Path::new("weights"))?)
            .map_err(|error| Error::Request(error.to_string()))?;
        all["held_out"] = json!(self.held_out);
        all["splits"] = json!(self.splits);
        all["warnings"] = json!(self.warnings(&weights.names().collect::<Vec<_>>()));
        all["lambda"] = json!(weights.lambda());
        all["weights"] = json!({
            "mixing": stored.get("mixing"), "system": stored.get("system"), "bias": stored.get("bias"),
        });
        Ok(all)
    }
}
