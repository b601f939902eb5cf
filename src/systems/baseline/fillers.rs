//! What the baseline tries in a gap.

use std::collections::BTreeMap;

use pronomix_task::Pair;
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::Result;
use crate::systems::data::TrainingData;

/// The number of fillers for a pair that has no official list.
const DEFAULT_COUNT: usize = 20;
const OFFICIAL: &str = "official";

/// The setting `fillers`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub(super) enum FillerChoice {
    Official,
    MostFrequent(u32),
}

impl From<FillerChoice> for Value {
    fn from(choice: FillerChoice) -> Self {
        match choice {
            FillerChoice::Official => OFFICIAL.into(),
            FillerChoice::MostFrequent(count) => count.into(),
        }
    }
}

impl TryFrom<Value> for FillerChoice {
    type Error = &'static str;

    fn try_from(value: Value) -> std::result::Result<Self, Self::Error> {
        match value.as_str().unwrap_or(&value.to_string()) {
            OFFICIAL => Ok(Self::Official),
            count => count.parse().map(Self::MostFrequent),
        }
        .map_err(|_| "give `official` or a number of words")
    }
}

impl FillerChoice {
    pub fn find(self, data: TrainingData<'_>) -> Result<Fillers> {
        match self {
            Self::MostFrequent(count) => Fillers::most_frequent(data, count as usize),
            Self::Official => Fillers::official(data.pair)
                .map_or_else(|| Fillers::most_frequent(data, DEFAULT_COUNT), Ok),
        }
    }
}

/// The words beside the classes' own names.
#[derive(Serialize, Deserialize)]
pub(super) struct Fillers {
    #[serde(rename = "other_fillers", alias = "other")]
    pub other: Vec<String>,
    /// The pronouns' other spellings that are tried; without this, all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spellings: Option<Vec<String>>,
}

impl Fillers {
    /// Those of the official baseline, if there is one for the pair's languages.
    fn official(pair: &Pair) -> Option<Self> {
        let mut all: BTreeMap<String, Self> =
            toml::from_str(include_str!("official.toml")).expect("the built-in lists are valid");
        let Self { mut other, spellings } = all.remove(pair.languages())?;
        other.retain(|word| !is_pronoun(pair, word));
        Some(Self { other, spellings: Some(spellings.unwrap_or_default()) })
    }

    /// The words most often removed from OTHER gaps; the pair's own list without training data.
    fn most_frequent(data: TrainingData<'_>, count: usize) -> Result<Self> {
        let pair = data.pair;
        let mut counts = BTreeMap::<String, usize>::new();
        for file in data.train {
            for sentence in file.sentences(pair)? {
                let sentence = sentence?;
                let others = sentence.gaps().iter().filter(|gap| gap.class == Some(pair.other()));
                let removed = others.filter_map(|gap| sentence.removed(gap));
                for word in removed.filter(|word| !is_pronoun(pair, word)) {
                    *counts.entry(word.to_owned()).or_default() += 1;
                }
            }
        }
        let mut words: Vec<_> = counts.into_iter().collect();
        words.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let mut other: Vec<_> = words.into_iter().map(|(word, _)| word).collect();
        if data.train.is_empty() {
            other = pair.fillers().to_vec();
        }
        other.truncate(count);
        Ok(Self { other, spellings: None })
    }
}

fn is_pronoun(pair: &Pair, word: &str) -> bool {
    pair.class(word).is_some_and(|class| pair.is_pronoun(class))
}
