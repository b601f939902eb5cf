//! Fitting the weights of the audit's mix by maximum likelihood.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::evidence::{Evidence, MASKED_WORD};
use super::mix::{Mix, SCALE, SHIFT, sigmoid, softmax};
use crate::combine::minimise;

/// Of the Gaussian prior on each weight.
const VARIANCE: f64 = 4.0;

/// What is known of a pronoun on which the mix is tuned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Truth {
    /// A translator chose it. It shows which form is right, but not how often systems err.
    Reference,
    /// A system wrote it, and raters accepted it.
    Right,
    /// A system wrote it, and raters marked it.
    Wrong,
}

impl Mix {
    /// The weights that best explain the truth about some pronouns.
    pub fn tune(pronouns: &[(Evidence, Truth)]) -> Self {
        let own = pronouns.iter().flat_map(|(one, _)| one.features.keys().chain(&one.conditions));
        let names: BTreeSet<_> = own.cloned().chain([SCALE, SHIFT].map(String::from)).collect();
        let mix =
            |weights: &[f64]| Self(names.iter().cloned().zip(weights.iter().copied()).collect());
        let start =
            names.iter().map(|name| f64::from([MASKED_WORD, SCALE].contains(&&**name))).collect();
        let loss = |weights: &[f64]| {
            let (current, mut gradient) =
                (mix(weights), mix(&weights.iter().map(|w| w / VARIANCE).collect::<Vec<_>>()));
            let penalty: f64 = weights.iter().map(|w| w * w / VARIANCE / 2.0).sum();
            let losses =
                pronouns.iter().map(|(one, truth)| current.loss(one, *truth, &mut gradient));
            (penalty + losses.sum::<f64>(), gradient.0.into_values().collect())
        };
        mix(&minimise(start, &vec![100.0; names.len()], loss))
    }

    /// The negative log-likelihood of the truth. Its derivatives are added to the `gradient`.
    fn loss(&self, evidence: &Evidence, truth: Truth, gradient: &mut Self) -> f64 {
        let mut add = |name: &str, value: f64| {
            gradient.0.get_mut(name).into_iter().for_each(|sum| *sum += value)
        };
        let (scores, written) = (self.scores(evidence), evidence.written);
        let (shares, total) = softmax(&scores, (truth != Truth::Reference).then_some(written));
        let (mut loss, mut slope) = (total - scores[written], 1.0);
        if truth != Truth::Reference {
            let (log_odds, is_wrong) =
                (self.log_odds(evidence, loss), f64::from(truth == Truth::Wrong));
            let error = sigmoid(log_odds) - is_wrong;
            add(SCALE, error * loss);
            evidence
                .conditions
                .iter()
                .map(String::as_str)
                .chain([SHIFT])
                .for_each(|name| add(name, error));
            (loss, slope) =
                (softmax(&[0.0, log_odds], None).1 - is_wrong * log_odds, error * self.0[SCALE]);
        }
        for (name, values) in &evidence.features {
            let expected: f64 = shares.iter().zip(values).map(|(share, value)| share * value).sum();
            add(name, slope * (expected - values[written]));
        }
        loss
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_weights_that_made_some_data_are_found_again() {
        let known = [
            (MASKED_WORD, 0.6),
            ("antecedent", 2.0),
            (SCALE, 0.7),
            (SHIFT, -2.0),
            ("possessive", -1.0),
        ];
        let mix = Mix(known.map(|(name, weight)| (name.to_owned(), weight)).into());
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut draw = |at: usize| {
            let mut one = Evidence::new(&["er", "sie", "es", "sie"].map(String::from), "es");
            one.add_logs(MASKED_WORD, &[(); 3].map(|()| rng.random_range(-4.0..0.0f64).exp()));
            one.add("antecedent", rng.random_range(0..3), rng.random());
            one.conditions.extend(at.is_multiple_of(3).then(|| "possessive".to_owned()));
            let (judged, mut chance) = (mix.judge(&one), rng.random::<f64>());
            if at.is_multiple_of(2) {
                return (one, if chance < judged.doubt { Truth::Wrong } else { Truth::Right });
            }
            one.written = judged
                .probabilities
                .iter()
                .take_while(|p| {
                    chance -= *p;
                    chance > 0.0
                })
                .count();
            (one, Truth::Reference)
        };
        let found = Mix::tune(&(0..20_000).map(&mut draw).collect::<Vec<_>>());
        for (name, weight) in known {
            assert!((found.0[name] - weight).abs() < 0.15, "{found:?}");
        }
    }
}
