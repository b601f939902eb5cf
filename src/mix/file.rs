//! The TOML file of a mix.

use std::collections::BTreeMap;
use std::path::Path;

use pronomix_task::{Pair, Problem, output};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Mix, Mixing, Neighbours, Origin, Part, SecondPass, Weights};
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
    bias: ByClass,
    #[serde(skip_serializing_if = "Option::is_none")]
    second_pass: Option<StoredPass>,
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
    class_weights: ByClass,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPass {
    lines: f64,
    smoothing: ByClass,
    own_weights: ByClass,
    neighbour_weights: ByClass,
    #[serde(default)]
    bias: ByClass,
}

type ByClass = BTreeMap<String, f64>;

fn named(pair: &Pair, values: &[f64]) -> ByClass {
    let names = pair.classes().map(|class| pair.class_name(class).to_owned());
    names.zip(values.iter().copied()).collect()
}

/// The values in the order of the classes. One that is left out is `base`.
fn ordered(pair: &Pair, named: &ByClass, base: f64) -> std::result::Result<Vec<f64>, Problem> {
    let mut values = vec![base; pair.class_count()];
    for (name, &value) in named {
        values[pair.require_class(name)?.0] = value;
    }
    Ok(values)
}

impl StoredPass {
    fn new(pair: &Pair, SecondPass { neighbours, mix }: &SecondPass) -> Self {
        Self {
            lines: neighbours.lines,
            smoothing: named(pair, &neighbours.smoothing),
            own_weights: named(pair, &mix.parts[0].weights),
            neighbour_weights: named(pair, &mix.parts[1].weights),
            bias: named(pair, &mix.bias),
        }
    }

    fn to_pass(&self, pair: &Pair) -> std::result::Result<Box<SecondPass>, Problem> {
        let neighbours =
            Neighbours { lines: self.lines, smoothing: ordered(pair, &self.smoothing, 0.0)? };
        if !neighbours
            .smoothing
            .iter()
            .chain([&self.lines])
            .all(|value| (1e-12..=1e12).contains(value))
        {
            return Err(Problem::new(
                "in [second_pass], `lines` or a class's `smoothing` is not positive",
                "give positive numbers, or tune again",
            ));
        }
        let mut mix = Mix::plain(Mixing::LogLinear, &[0.0; 2], pair.class_count());
        mix.parts[0].weights = ordered(pair, &self.own_weights, 0.0)?;
        mix.parts[1].weights = ordered(pair, &self.neighbour_weights, 0.0)?;
        mix.bias = ordered(pair, &self.bias, 0.0)?;
        check(&mix).map(|()| Box::new(SecondPass { neighbours, mix }))
    }
}

impl Stored {
    fn new(Weights { pair, names, mix, origin }: &Weights) -> Self {
        let by_class = |values: &[f64], base: f64| {
            let is_needed = values.iter().any(|&value| value != base);
            named(pair, if is_needed { values } else { &[] })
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
            second_pass: mix.second_pass.as_ref().map(|pass| StoredPass::new(pair, pass)),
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
        let part = |part: &StoredPart| {
            Ok(Part {
                weights: ordered(&pair, &part.class_weights, part.weight.unwrap_or(0.0))?,
                temperature: part.temperature.unwrap_or(1.0),
            })
        };
        let parts: Vec<_> =
            self.system.iter().map(part).collect::<std::result::Result<_, Problem>>()?;
        let mix = Mix {
            mixing: self.mixing,
            parts,
            bias: ordered(&pair, &self.bias, 0.0)?,
            second_pass: self.second_pass.map(|pass| pass.to_pass(&pair)).transpose()?,
        };

        check(&mix)?;
        Ok(Weights {
            names: self.system.into_iter().map(|part| part.name).collect(),
            pair,
            mix,
            origin: self.tuned_on,
        })
    }
}

fn check(mix: &Mix) -> std::result::Result<(), Problem> {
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
    Ok(())
}
