//! Antecedents as the encoder sees them.
//!
//! Some of its attention heads link a pronoun to its antecedent, and it knows each noun's gender.
//! But lemmas hide the agreement through which it would join the two. So they are joined here:
//! each head votes for the genders of the nouns that it attends to, and training finds out which
//! heads to believe.

use std::ops::{Add, Div};

use rustc_hash::FxHashMap;

use super::window::Window;

/// Keeps a head that hardly looks at any noun from having a firm opinion.
const SMOOTHING: f32 = 0.02;

/// A head's vote for a gender, from its attention-weighted sums of the tokens' features. These are
/// numbers under a frozen head, and tensors where the votes are differentiated.
pub(super) fn vote<T: Add<f32, Output = T> + Div<Output = T>>(gender: T, nouns: T) -> T {
    gender / (nouns + SMOOTHING)
}

/// Each target noun's probability of each gender.
pub(super) struct NounGenders {
    pub columns: usize,
    pub of_noun: FxHashMap<Box<str>, Vec<f32>>,
}

impl NounGenders {
    /// For each token: whether it is part of a noun, and each gender's probability minus chance.
    pub fn token_features(&self, window: &Window) -> Vec<f32> {
        let mut features = vec![0.0; window.input.tokens.len() * self.columns];
        for (at, noun) in &window.nouns {
            let own = &mut features[at * self.columns..];
            own[0] = 1.0;
            let probabilities = self.of_noun.get(noun).into_iter().flatten();
            for (feature, probability) in own[1..].iter_mut().zip(probabilities) {
                *feature = probability - 1.0 / (self.columns - 1) as f32;
            }
        }
        features
    }

    /// For each row of attention over a window's tokens: its weight on nouns, and its votes.
    pub fn votes(&self, window: &Window, attention: &[f32]) -> Vec<f32> {
        let (features, mut votes) = (self.token_features(window), Vec::new());
        for row in attention.chunks_exact(window.input.tokens.len()) {
            let sum = |column: usize| -> f32 {
                window
                    .nouns
                    .iter()
                    .map(|(at, _)| row[*at] * features[at * self.columns + column])
                    .sum()
            };
            let nouns = sum(0);
            votes.push(nouns);
            votes.extend((1..self.columns).map(|gender| vote(sum(gender), nouns)));
        }
        votes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pretrained::Input;

    #[test]
    fn a_head_votes_for_the_gender_of_the_nouns_that_it_attends_to() {
        let of_noun = [("mur".into(), vec![1.0, 0.0]), ("table".into(), vec![0.25, 0.75])];
        let genders = NounGenders { columns: 3, of_noun: of_noun.into_iter().collect() };
        let input = Input { tokens: vec![0; 3], first_part: 3, marks: Vec::new() };
        let window = Window { input, nouns: vec![(0, "mur".into()), (2, "table".into())] };
        let found = genders.votes(&window, &[0.48, 0.52, 0.0, 0.0, 1.0, 0.0, 0.1, 0.02, 0.88]);
        let expected = [0.48, 0.48, -0.48, 0.0, 0.0, 0.0, 0.98, -0.17, 0.17];
        assert!(
            found.len() == 9 && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6),
            "{found:?}"
        );
    }
}
