//! A state for each word of a sentence, by which words can be aligned across languages.

use super::{Input, Pretrained};
use crate::{Device, Precision, Result};

/// For each word of a sentence, the mean of its tokens' states, scaled to length one.
pub struct WordStates(Vec<Vec<f32>>);

impl WordStates {
    /// The cosine of each of these words with each of the `other` sentence's.
    pub fn cosines(&self, other: &Self) -> Vec<Vec<f32>> {
        self.0.iter().map(|own| other.0.iter().map(|word| dot(own, word)).collect()).collect()
    }
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

impl Pretrained {
    /// Encodes each sentence alone, and a long one in parts. The states are those after two thirds
    /// of the layers, which align best (Jalili Sabet et al. 2020).
    pub fn word_states(&self, sentences: &[&[String]], device: &Device) -> Result<Vec<WordStates>> {
        let room = self.config.most_tokens().saturating_sub(2).max(1);
        // Each input's sentence, and the word of each of its tokens.
        let (mut inputs, mut owners) = (Vec::new(), Vec::new());
        for (sentence, words) in sentences.iter().enumerate() {
            let spell = |(at, word): (usize, &String)| {
                self.tokenise(&format!(" {word}")).into_iter().map(move |token| (at, token))
            };
            for part in words.iter().enumerate().flat_map(spell).collect::<Vec<_>>().chunks(room) {
                let (words, ids): (Vec<_>, Vec<_>) = part.iter().copied().unzip();
                let tokens = [&[self.tokeniser.first], &ids[..], &[self.tokeniser.separator]];
                inputs.push(Input {
                    first_part: ids.len() + 2,
                    tokens: tokens.concat(),
                    marks: vec![0],
                });
                owners.push((sentence, words));
            }
        }
        let inputs: Vec<_> = inputs.iter().collect();
        let states = self.states_after(&inputs, 2 * self.layers() / 3, Precision::Int16, device)?;

        let zeros = |words: &&[String]| vec![vec![0.0; self.width()]; words.len()];
        let mut sums: Vec<_> = sentences.iter().map(zeros).collect();
        for ((sentence, words), states) in owners.iter().zip(&states) {
            for (&word, state) in words.iter().zip(states.chunks(self.width()).skip(1)) {
                sums[*sentence][word].iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
            }
        }
        for word in sums.iter_mut().flatten() {
            let length = dot(word, word).sqrt().max(f32::MIN_POSITIVE);
            word.iter_mut().for_each(|value| *value /= length);
        }
        Ok(sums.into_iter().map(WordStates).collect())
    }
}
