//! A log-linear model over hashed features of the gap's surroundings.
//!
//! The features are the n-grams of source words, lemmas and tags round the gap, the words a little
//! further off, and the nouns before it; in an inflected target, also what shows gender and number.
//! Each counts once alone and once with the source pronoun.

use std::fmt::Write;

use pronomix_task::Pair;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::kind::{About, Forward, Inputs, Network, NetworkKind, NetworkOutput};
use crate::Result;
use crate::device::{Batch, Id, Pooling, Shapes};
use crate::features::{
    Analysed, Example, ExampleBuilder, Extractor, GapContext, Limits, agreement, endings, links,
    word_and_tag,
};
use crate::hyperparameters::{Balance, Training, check};
use crate::layers::embedding::embed;

pronomix_task::settings! {
    /// The settings of the log-linear model.
    pub(super) struct Linear {
        /// The number of tokens on either side of the gap that n-grams are taken from
        window: usize = 3,
        /// The longest n-grams
        order: usize = 3,
        /// The number of tokens on either side that count as a bag of words
        wide_window: usize = 8,
        /// How many of the nouns before the pronoun count
        nouns: usize = 4,
        /// The number of bits that features are hashed to
        hash_bits: u32 = 22,
        /// The fraction of features that are hidden in each training example
        feature_dropout: f64 = 0.5,
    }
}

/// How far back nouns are looked for.
const EARLIER_SENTENCES: usize = 2;

/// Hashes the features of one gap into its only input.
struct Hasher<'a, 'r> {
    builder: &'a mut ExampleBuilder<'r>,
    /// The seeds of a feature alone, and of the same with the pronoun.
    seeds: [u64; 2],
    bits: u32,
    text: String,
}

impl Hasher<'_, '_> {
    fn add(&mut self, feature: std::fmt::Arguments<'_>) {
        const IN_MEMORY: &str = "writing to a string cannot fail";
        self.text.clear();
        self.text.write_fmt(feature).expect(IN_MEMORY);
        for bucket in
            self.seeds.map(|seed| xxh3_64_with_seed(self.text.as_bytes(), seed) >> (64 - self.bits))
        {
            self.text.clear();
            write!(self.text, "{bucket:x}").expect(IN_MEMORY);
            self.builder.push(&self.text);
        }
    }
}

impl Linear {
    /// `token` gives the token at an offset from the gap.
    fn add_context<'t>(
        &self,
        view: &str,
        token: impl Fn(isize) -> &'t str,
        hasher: &mut Hasher<'_, '_>,
    ) {
        let window = self.window as isize;
        let offsets: Vec<_> = (-window..=window).filter(|&offset| offset != 0).collect();
        let tokens: Vec<_> = offsets.iter().map(|&offset| token(offset)).collect();
        for length in 1..=self.order {
            for (start, ngram) in offsets.iter().zip(tokens.windows(length)) {
                hasher.add(format_args!("{view} {start} {}", ngram.join("\t")));
            }
        }
        for distance in 1..=self.wide_window as isize {
            hasher.add(format_args!("{view} left {}", token(-distance)));
            hasher.add(format_args!("{view} right {}", token(distance)));
        }
    }

    /// The nearest nouns that agree in number with the pronoun.
    fn add_nouns(
        &self,
        window: &[Analysed<'_>],
        context: GapContext<'_>,
        hasher: &mut Hasher<'_, '_>,
    ) {
        let number =
            window[window.len() - 1].pronoun(context.pair.mentions(), context.gap.source).number;
        let agrees = |noun: &links::Candidate<'_>| noun.is_noun_for(number);
        for (rank, noun) in links::candidates(window, context.gap.source)
            .filter(agrees)
            .take(self.nouns)
            .enumerate()
        {
            hasher.add(format_args!(
                "noun {rank} {} {} {}",
                noun.mention.kind, noun.mention.number, noun.mention.gender
            ));
            for lemma in noun.sentence.translation(noun.mention) {
                hasher.add(format_args!("noun {lemma}"));
                for ending in endings(lemma, 3) {
                    hasher.add(format_args!("noun {} ends {ending}", rank.min(1)));
                }
            }
        }
    }
}

impl NetworkKind for Linear {
    fn about(&self) -> About {
        About::new(
            "linear",
            "A class-balanced log-linear model over the n-grams round the gap; trains in seconds",
        )
    }

    fn check(&self) -> Result<()> {
        check(
            &[
                ("window", self.window),
                ("order", self.order),
                ("wide_window", self.wide_window),
                ("nouns", self.nouns),
            ],
            0..=100,
        )?;
        check(&[("hash_bits", self.hash_bits)], 1..=30)?;
        check(&[("feature_dropout", self.feature_dropout)], 0.0..=0.99)
    }

    fn ignores(&self, name: &str) -> Option<&'static str> {
        match name {
            "bucket" => Some("on a model that reads no sequences"),
            "order" if self.window == 0 && self.order > 0 => Some("with window = 0"),
            "window" if self.order == 0 && self.window > 0 => Some("with order = 0"),
            _ => None,
        }
    }

    fn default_training(&self) -> Training {
        Training { balance: Balance::Loss, ..Training::fixed_epochs(4, 64, 0.005) }
    }

    fn build(&self, pair: &Pair, inputs: &Inputs, shapes: &mut Shapes) -> Box<dyn Network> {
        Box::new(Layers {
            weights: shapes.add("features", inputs.lexicons[0].size(), pair.class_count(), 0.0),
            dropout: self.feature_dropout,
        })
    }
}

impl Extractor for Linear {
    fn lexicons(&self) -> Vec<Limits> {
        vec![Limits { size: usize::MAX, min_count: 2, drops_unknown: true }]
    }

    fn earlier_sentences(&self) -> usize {
        if self.nouns > 0 { EARLIER_SENTENCES } else { 0 }
    }

    fn reach(&self, pair: &Pair) -> usize {
        let is_far = self.nouns > 0 && pair.inflection().is_some();
        if is_far { agreement::STYLE_SENTENCES } else { self.earlier_sentences() }
    }

    fn reads_genders(&self) -> bool {
        true
    }

    fn describe(&self, context: GapContext<'_>, builder: &mut ExampleBuilder<'_>) {
        let GapContext { pair, earlier, sentence, gap, .. } = context;
        let window = context.analysed();
        let own = &window[earlier.len()];
        builder.start(0);
        let seeds = [0, xxh3_64_with_seed(own.word(gap.source).as_bytes(), 0)];
        let hasher = &mut Hasher { builder, seeds, bits: self.hash_bits, text: String::new() };
        // German tells `Sie` from `sie` by case alone, and only inside a sentence.
        hasher.add(format_args!("pronoun {} {}", sentence.pronoun(gap), gap.source == 0));
        let target = |offset: isize| {
            word_and_tag(pair, sentence.target_token(gap.target.wrapping_add_signed(offset)))
        };
        self.add_context("word", |offset| own.word(gap.source.wrapping_add_signed(offset)), hasher);
        self.add_context("lemma", |offset| target(offset).0, hasher);
        self.add_context("tag", |offset| target(offset).1, hasher);
        self.add_nouns(&window[earlier.len().saturating_sub(EARLIER_SENTENCES)..], context, hasher);
        context.agreement(self.nouns, EARLIER_SENTENCES, &mut |feature| hasher.add(feature));
    }
}

struct Layers {
    weights: Id,
    dropout: f64,
}

impl Network for Layers {
    fn collate(
        &self,
        examples: &[Example],
        batch: &mut Batch,
        mut noise: Option<&mut ChaCha8Rng>,
    ) -> Forward<'_> {
        let scale = if noise.is_some() { 1.0 / (1.0 - self.dropout as f32) } else { 1.0 };
        let mut is_shown = || !noise.as_mut().is_some_and(|noise| noise.random_bool(self.dropout));
        let shown =
            |example: &Example| example.input(0).iter().copied().filter(|_| is_shown()).collect();
        let bags =
            batch.bags(&examples.iter().map(shown).collect::<Vec<Vec<_>>>(), Pooling::Sum(scale));
        Box::new(move |graph| NetworkOutput {
            logits: embed(graph, self.weights, bags),
            focus: None,
        })
    }
}
