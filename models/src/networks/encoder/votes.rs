//! Antecedents as the encoder sees them.
//!
//! Some of its attention heads link a pronoun to its antecedent, and it knows each noun's gender.
//! But lemmas hide the agreement through which it would join the two. So they are joined here:
//! each head votes for the genders of the nouns that it attends to, and training finds out which
//! heads to believe.

use rustc_hash::FxHashMap;

use super::window::Window;

/// Keeps a head that hardly looks at any noun from having a firm opinion.
pub(super) const SMOOTHING: f32 = 0.02;

/// Each target noun's share of each gender.
#[derive(Default)]
pub(super) struct Genders {
    pub count: usize,
    pub of_noun: FxHashMap<Box<str>, Vec<f32>>,
}

impl Genders {
    /// For each token: whether it is a noun's, and how far each gender is above an even share.
    pub fn ballots(&self, window: &Window) -> Vec<f32> {
        let mut ballots = vec![0.0; window.input.tokens.len() * (1 + self.count)];
        for (at, noun) in &window.nouns {
            let own = &mut ballots[at * (1 + self.count)..];
            own[0] = 1.0;
            for (lead, share) in
                own[1..].iter_mut().zip(self.of_noun.get(noun).into_iter().flatten())
            {
                *lead = share - 1.0 / self.count as f32;
            }
        }
        ballots
    }

    /// For each row of attention over a window's tokens: its weight on nouns, and how far each
    /// gender is above an even share among them.
    pub fn votes(&self, window: &Window, attention: &[f32]) -> Vec<f32> {
        let (ballots, mut votes) = (self.ballots(window), Vec::new());
        for row in attention.chunks_exact(window.input.tokens.len()) {
            let sum = |column: usize| -> f32 {
                let term =
                    |(at, _): &(usize, _)| row[*at] * ballots[at * (1 + self.count) + column];
                window.nouns.iter().map(term).sum()
            };
            let weight = sum(0);
            votes.push(weight);
            votes.extend((1..=self.count).map(|gender| sum(gender) / (weight + SMOOTHING)));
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
        let genders = Genders { count: 2, of_noun: of_noun.into_iter().collect() };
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
