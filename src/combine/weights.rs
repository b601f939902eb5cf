//! A mix with the names of its systems, and its TOML file.

use std::collections::BTreeMap;
use std::path::Path;

use pronomix_task::{Fault, Pair, Posteriors};
use serde::{Deserialize, Serialize};

use super::mix::{Mix, Mixing, Part, tidy};
use super::sample::{flatten, to_table};
use crate::versioned::{self, Seal};
use crate::{Error, Result};

/// How to mix the tables of some systems.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub(super) pair: Pair,
    pub(super) names: Vec<String>,
    pub(super) mix: Mix,
}

impl Weights {
    /// The plain mean of some systems.
    pub fn equal(pair: &Pair, names: Vec<String>) -> Self {
        let mix = Mix::plain(
            Mixing::Linear,
            &vec![1.0 / names.len() as f64; names.len()],
            pair.class_count(),
        );
        Self { pair: pair.clone(), names, mix }
    }

    /// The language pair.
    pub fn pair(&self) -> &Pair {
        &self.pair
    }

    /// The systems, in the order in which their tables are expected.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The weight of the first system, if this is a plain interpolation of two.
    pub fn lambda(&self) -> Option<f64> {
        let [first, second] = &self.mix.parts[..] else { return None };
        let weights = [first.weights[0], second.weights[0]];
        let is_plain = self.mix == Mix::plain(Mixing::Linear, &weights, self.pair.class_count());
        is_plain.then(|| tidy(weights[0] / (weights[0] + weights[1])))
    }

    /// Whether this is one system as it is.
    pub fn changes_nothing(&self) -> bool {
        self.mix == Mix::plain(Mixing::Linear, &[1.0], self.pair.class_count())
    }

    /// The same mix with one system's weight at zero.
    pub fn without(&self, system: usize) -> Self {
        let mut rest = self.clone();
        rest.mix.parts[system].weights.fill(0.0);
        // A log-linear bias keeps its say only if the others make up the weight that was lost.
        let total = |mix: &Mix| mix.parts.iter().flat_map(|part| &part.weights).sum::<f64>();
        let scale = total(&self.mix) / total(&rest.mix);
        if scale.is_finite() && scale > 0.0 {
            rest.mix
                .parts
                .iter_mut()
                .flat_map(|part| &mut part.weights)
                .for_each(|weight| *weight *= scale);
        }
        rest
    }

    /// Mixes one table for each system, all for the same gaps.
    pub fn apply(&self, tables: &[Posteriors]) -> Result<Posteriors> {
        if tables.len() != self.names.len() {
            let names = self.names.join(", ");
            return Err(Error::Request(format!(
                "the weights need one table for each of: {names}; give them in that order"
            )));
        }
        let rows = self.mix.apply(&flatten(&self.pair, tables)?);
        Ok(to_table(&self.pair, tables[0].ids(), &rows))
    }

    /// Writes the weights as TOML.
    pub fn save(&self, path: &Path) -> Result<()> {
        let by_class = |values: &[f64], base: f64| -> BTreeMap<_, _> {
            let named = self
                .pair
                .classes()
                .map(|class| (self.pair.class_name(class).to_owned(), values[class.0]));
            if values.iter().all(|&value| value == base) {
                BTreeMap::new()
            } else {
                named.collect()
            }
        };
        let system = self.names.iter().zip(&self.mix.parts).map(|(name, part)| {
            let class_weights = by_class(&part.weights, part.weights[0]);
            let (weight, temperature) = (
                Some(part.weights[0]).filter(|_| class_weights.is_empty()),
                Some(part.temperature),
            );
            StoredPart {
                name: name.clone(),
                weight,
                temperature: temperature.filter(|&value| value != 1.0),
                class_weights,
            }
        });
        let (mixing, bias) = (self.mix.mixing, by_class(&self.mix.bias, 0.0));
        versioned::write(
            path,
            &Stored {
                _format: None,
                _has_end: None,
                _end: None,
                mixing,
                system: system.collect(),
                bias,
                pair: StoredPair::new(&self.pair),
            },
            Seal::End,
        )
    }

    /// Reads weights, which the user may have written or edited.
    pub fn load(path: &Path) -> Result<Self> {
        let stored: Stored = versioned::read(path, "weights")?;
        Ok(stored.into_weights().map_err(|fault| fault.in_file(path))?)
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
    weight: Option<f64>,
    temperature: Option<f64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    class_weights: BTreeMap<String, f64>,
}

impl Stored {
    fn into_weights(self) -> std::result::Result<Weights, Fault> {
        let pair = match self.pair {
            StoredPair::Defined(pair) => *pair,
            StoredPair::Builtin(name) => Pair::builtin(&name).ok_or_else(|| {
                Fault::new(format!("`{name}` is not a built-in pair"), "define it under [pair]")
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
            self.system.iter().map(part).collect::<std::result::Result<_, Fault>>()?;
        let mix = Mix { mixing: self.mixing, parts, bias: by_class(&self.bias, 0.0)? };

        let lowest = if mix.mixing == Mixing::Linear { 0.0 } else { -1e6 };
        let weights = || mix.parts.iter().flat_map(|part| &part.weights);
        if !weights().all(|weight| (lowest..=1e6).contains(weight))
            || weights().all(|&weight| weight == 0.0)
        {
            return Err(Fault::new(
                "a weight is negative or not a number, or all are zero",
                "give each [[system]] a weight from 0 to 1",
            ));
        }
        if !mix.parts.iter().all(|part| (1e-3..=1e3).contains(&part.temperature))
            || !mix.bias.iter().all(|bias| bias.abs() <= 500.0)
        {
            return Err(Fault::new(
                "a temperature or a bias is out of range",
                "keep temperatures from 0.001 to 1000, and biases within 500 of 0",
            ));
        }
        Ok(Weights { names: self.system.into_iter().map(|part| part.name).collect(), pair, mix })
    }
}
