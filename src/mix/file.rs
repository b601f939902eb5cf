//! The TOML file of a mix.

use std::collections::BTreeMap;
use std::path::Path;

use pronomix_task::{Pair, Problem, output};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Mix, Mixing, Origin, Part, Weights};
use crate::Result;
use crate::store::versioned::{self, Integrity};

impl Weights {
    /// Writes the weights as TOML.
    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(output::write(path, self.to_toml(path)?)?)
    }

    /// What [`Weights::save`] writes to `path`.
    pub(crate) fn to_toml(&self, path: &Path) -> Result<String> {
        versioned::to_text(path, self, Integrity::EndMark)
    }

    /// Reads weights, which the user may have written or edited.
    pub fn load(path: &Path) -> Result<Self> {
        let stored: Stored = versioned::read(path, "weights")?;
        Ok(stored.into_weights().map_err(|problem| problem.in_file(path))?)
    }
}

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        Stored::new(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.into_weights().map_err(serde::de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "format", skip_serializing)]
    _format: Option<u32>,
    #[serde(rename = "has_end", skip_serializing)]
    _has_end: Option<bool>,
    #[serde(rename = "end", skip_serializing)]
    _end: Option<toml::Table>,
    #[serde(default)]
    mixing: Mixing,
    pair: StoredPair,
    system: Vec<StoredPart>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    bias: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tuned_on: Option<Origin>,
}

/// A built-in pair goes by its name, which keeps the file short.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredPair {
    Builtin(String),
    Defined(Box<Pair>),
}

impl StoredPair {
    fn new(pair: &Pair) -> Self {
        match Pair::builtin(pair.name()) {
            Some(builtin) if builtin == *pair => Self::Builtin(pair.name().to_owned()),
            _ => Self::Defined(Box::new(pair.clone())),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPart {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    class_weights: BTreeMap<String, f64>,
}

impl Stored {
    fn new(Weights { pair, names, mix, origin }: &Weights) -> Self {
        let by_class = |values: &[f64], base: f64| -> BTreeMap<_, _> {
            let names = pair.classes().map(|class| pair.class_name(class).to_owned());
            let is_needed = values.iter().any(|&value| value != base);
            names.zip(values.iter().copied()).filter(|_| is_needed).collect()
        };
        let system = names.iter().cloned().zip(&mix.parts).map(|(name, part)| {
            let class_weights = by_class(&part.weights, part.weights[0]);
            StoredPart {
                name,
                weight: Some(part.weights[0]).filter(|_| class_weights.is_empty()),
                temperature: Some(part.temperature).filter(|&value| value != 1.0),
                class_weights,
            }
        });
        Self {
            _format: None,
            _has_end: None,
            _end: None,
            mixing: mix.mixing,
            pair: StoredPair::new(pair),
            system: system.collect(),
            bias: by_class(&mix.bias, 0.0),
            tuned_on: origin.clone(),
        }
    }

    fn into_weights(self) -> std::result::Result<Weights, Problem> {
        let pair = match self.pair {
            StoredPair::Defined(pair) => *pair,
            StoredPair::Builtin(name) => Pair::builtin(&name).ok_or_else(|| {
                Problem::new(format!("`{name}` is not a built-in pair"), "define it under [pair]")
            })?,
        };
        let by_class = |named: &BTreeMap<String, f64>, base: f64| {
            let mut values = vec![base; pair.class_count()];
            named
                .iter()
                .try_for_each(|(name, &value)| {
                    pair.require_class(name).map(|class| values[class.0] = value)
                })
                .map(|()| values)
        };
        let part = |part: &StoredPart| {
            Ok(Part {
                weights: by_class(&part.class_weights, part.weight.unwrap_or(0.0))?,
                temperature: part.temperature.unwrap_or(1.0),
            })
        };
        let parts: Vec<_> =
            self.system.iter().map(part).collect::<std::result::Result<_, Problem>>()?;
        let mix = Mix { mixing: self.mixing, parts, bias: by_class(&self.bias, 0.0)? };

        let lowest = if mix.mixing == Mixing::Linear { 0.0 } else { -1e6 };
        let weights = || mix.parts.iter().flat_map(|part| &part.weights);
        if !weights().all(|weight| (lowest..=1e6).contains(weight))
            || weights().all(|&weight| weight == 0.0)
        {
            return Err(Problem::new(
                "a weight is negative or not a number, or all are zero",
                "give each [[system]] a weight from 0 to 1",
            ));
        }
        if !mix.parts.iter().all(|part| (1e-3..=1e3).contains(&part.temperature))
            || !mix.bias.iter().all(|bias| bias.abs() <= 500.0)
        {
            return Err(Problem::new(
                "a temperature or a bias is out of range",
                "keep temperatures from 0.001 to 1000, and biases within 500 of 0",
            ));
        }
        Ok(Weights {
            names: self.system.into_iter().map(|part| part.name).collect(),
            pair,
            mix,
            origin: self.tuned_on,
        })
    }
}
