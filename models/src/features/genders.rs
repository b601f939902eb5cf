//! The genders of target words, as the determiners of an inflected training text show them.

use std::collections::BTreeMap;

use pronomix_task::{Inflection, Pair, TaskFile};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::tokens::endings;
use crate::Result;

/// The most letters in an ending. An unknown noun has the gender of most nouns with its ending.
const LONGEST_ENDING: usize = 4;

/// Each gender is an index among [`Inflection::GENDERS`]. Words are without a plural's ending.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Genders {
    nouns: BTreeMap<String, usize>,
    endings: BTreeMap<String, usize>,
    /// The words that follow nouns of one gender only: adjectives and participles.
    agreeing: BTreeMap<String, usize>,
}

/// How often each word was seen with each gender.
#[derive(Default)]
struct Counts(FxHashMap<String, [u32; 3]>);

impl Counts {
    fn add(&mut self, word: &str, gender: usize) {
        self.0.entry(word.to_owned()).or_default()[gender] += 1;
    }

    /// The words that were seen at `least` times, and with one gender for a `fraction` of them.
    fn decide(self, least: u32, fraction: f32) -> BTreeMap<String, usize> {
        let decide = |(word, counts): (String, [u32; 3])| {
            let total = counts.iter().sum::<u32>();
            let gender =
                counts.iter().position(|&count| count as f32 >= fraction * total as f32)?;
            (total >= least).then_some((word, gender))
        };
        self.0.into_iter().filter_map(decide).collect()
    }
}

impl Genders {
    pub fn learn(pair: &Pair, inflection: &Inflection, files: &[TaskFile]) -> Result<Self> {
        let [mut nouns, mut agreeing, mut by_ending] = <[Counts; 3]>::default();
        for file in files {
            for sentence in file.sentences(pair)? {
                let words = sentence?.lower_case_target();
                for noun in inflection.nouns(&words) {
                    let Some(gender) = noun.gender else { continue };
                    nouns.add(inflection.singular(&words[noun.position]), gender);
                    if let Some(next) = words.get(noun.position + 1) {
                        agreeing.add(inflection.singular(next), gender);
                    }
                }
            }
        }
        let nouns = nouns.decide(1, 0.75);
        for (noun, &gender) in &nouns {
            endings(noun, LONGEST_ENDING).for_each(|ending| by_ending.add(ending, gender));
        }
        Ok(Self { nouns, endings: by_ending.decide(5, 0.7), agreeing: agreeing.decide(3, 0.9) })
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn of_noun(&self, singular: &str) -> Option<&'static str> {
        let by_ending =
            || endings(singular, LONGEST_ENDING).filter_map(|end| self.endings.get(end)).last();
        name(self.nouns.get(singular).or_else(by_ending))
    }

    pub fn of_agreeing(&self, singular: &str) -> Option<&'static str> {
        name(self.agreeing.get(singular))
    }
}

fn name(gender: Option<&usize>) -> Option<&'static str> {
    Inflection::GENDERS.get(*gender?).copied()
}
