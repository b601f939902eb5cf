//! The estimator against a textbook one, and against itself under other means.

mod common;

use std::collections::BTreeMap;

use common::{back_off, estimate, random_text, rng, table, try_estimate};
use pronomix_lm::estimate::{Corpus, Discounts, Settings};
use pronomix_lm::{Error, MappedModel, Trie};
use rand::RngExt;

/// Chen and Goodman's equations over hash maps, with KenLM's pruning.
struct Textbook {
    raw: BTreeMap<Vec<String>, u32>,
    adjusted: BTreeMap<Vec<String>, u32>,
    prune: Vec<u32>,
    banned: Vec<String>,
}

impl Textbook {
    fn new(text: &str, order: usize, prune: &[u32], banned: Vec<String>) -> Self {
        let mut raw: BTreeMap<Vec<String>, u32> = BTreeMap::new();
        for line in text.lines() {
            let words: Vec<_> =
                format!("<s> {line} </s>").split_whitespace().map(String::from).collect();
            for ngram in (1..=order).flat_map(|n| words.windows(n)) {
                *raw.entry(ngram.to_vec()).or_default() += 1;
            }
        }
        raw.remove(&["<s>".to_owned()][..]);
        let mut adjusted = BTreeMap::new();
        for (ngram, &count) in &raw {
            if ngram.len() == order || ngram[0] == "<s>" {
                adjusted.insert(ngram.clone(), count);
            }
            if ngram.len() > 1 {
                *adjusted.entry(ngram[1..].to_vec()).or_default() += 1;
            }
        }
        Self { raw, adjusted, prune: prune.to_vec(), banned }
    }

    fn is_kept(&self, ngram: &[String]) -> bool {
        let threshold = self.prune.get(ngram.len() - 1).or(self.prune.last()).unwrap_or(&0);
        ngram == ["</s>"]
            || (self.raw.get(ngram).is_some_and(|count| count > threshold)
                && !ngram.iter().any(|word| self.banned.contains(word)))
    }

    fn discounts(&self, order: usize) -> [f64; 3] {
        let of_count = |count| {
            self.adjusted.iter().filter(|(ngram, c)| ngram.len() == order && **c == count).count()
        };
        let n = [1, 2, 3, 4].map(|count| of_count(count) as f64);
        let y = n[0] / (n[0] + 2.0 * n[1]);
        let found =
            [1.0 - 2.0 * y * n[1] / n[0], 2.0 - 3.0 * y * n[2] / n[1], 3.0 - 4.0 * y * n[3] / n[2]];
        if n[..3].contains(&0.0) || found.iter().any(|&d| d < 1e-6) {
            [0.5, 1.0, 1.5]
        } else {
            found
        }
    }

    fn probability(&self, ngram: &[String], discounts: &[[f64; 3]]) -> f64 {
        let Some((_, context)) = ngram.split_last() else {
            return 1.0
                / (self.raw.keys().filter(|ngram| ngram.len() == 1 && self.is_kept(ngram)).count()
                    + 1) as f64;
        };
        let own = |ngram: &[String]| match self.adjusted.get(ngram) {
            Some(&count) if self.is_kept(ngram) => {
                count as f64 - discounts[context.len()][count.min(3) as usize - 1]
            }
            _ => 0.0,
        };
        let after = self
            .adjusted
            .range(context.to_vec()..)
            .take_while(|(other, _)| other.starts_with(context));
        let siblings: Vec<_> = after.filter(|(other, _)| other.len() == ngram.len()).collect();
        let total: f64 = siblings.iter().map(|(_, count)| **count as f64).sum();
        let gamma = 1.0 - siblings.iter().map(|(other, _)| own(other)).sum::<f64>() / total;
        own(ngram) / total + gamma * self.probability(&ngram[1..], discounts)
    }
}

/// Texts from one line to a hundred, every order, and pruning that reaches the unigrams.
fn cases() -> impl Iterator<Item = (String, usize, Vec<u32>)> {
    (0..40).map(|seed| {
        let mut rng = rng(seed);
        let order = seed as usize % 10 + 1;
        let (sentences, words) = (rng.random_range(1..100), rng.random_range(2..90));
        let mut prune: Vec<u32> =
            (0..rng.random_range(0..=order.min(3))).map(|_| rng.random_range(0..3)).collect();
        prune.sort();
        (random_text(&mut rng, sentences, words), order, prune)
    })
}

#[test]
fn ngrams_and_probabilities_are_the_textbook_ones() {
    for ((text, order, prune), index) in cases().zip(0..) {
        let mut corpus =
            Corpus::new(Settings { order, prune: prune.clone(), ..Settings::default() }).unwrap();
        corpus.read(text.as_bytes(), "text").unwrap();
        // Every third case limits the vocabulary.
        let words = (0..100).map(|word| format!("w{word}"));
        let (banned, allowed): (Vec<_>, Vec<_>) =
            words.partition(|word| index % 3 == 0 && word.ends_with(['2', '7']));
        if !banned.is_empty() {
            corpus.limit_vocabulary(allowed.join(" ").as_bytes(), "words").unwrap();
        }
        let textbook = Textbook::new(&text, order, &prune, banned);
        let discounts: Vec<_> = (1..=order).map(|order| textbook.discounts(order)).collect();
        let mut found = table(&corpus.estimate().unwrap().trie);
        assert_eq!(found.remove(&["<s>".to_owned()][..]).unwrap().probability, 0.0);
        let kept = textbook.raw.keys().filter(|ngram| textbook.is_kept(ngram));
        assert!(
            found.keys().filter(|ngram| **ngram != ["<unk>"]).eq(kept),
            "order {order}, prune {prune:?}"
        );
        for (ngram, weights) in found.iter().step_by(7) {
            let expected = textbook.probability(ngram, &discounts).log10();
            assert!(
                (f64::from(weights.probability) - expected).abs() < 1e-4,
                "{ngram:?}, prune {prune:?}"
            );
        }
    }
}

#[test]
fn every_context_sums_to_one() {
    for (text, order, prune) in cases() {
        let table = table(&estimate(&text, order, &prune).trie);
        let words: Vec<_> =
            table.keys().filter(|ngram| ngram.len() == 1 && ngram[0] != "<s>").collect();
        for context in table.keys().filter(|ngram| ngram.len() < order).chain([&Vec::new()]) {
            let sum: f64 = words
                .iter()
                .map(|word| 10f64.powf(back_off(&table, &[&context[..], word].concat())))
                .sum();
            assert!(
                (sum - 1.0).abs() < 1e-5,
                "{context:?} sums to {sum} at order {order}, prune {prune:?}"
            );
        }
    }
}

fn bytes(trie: &Trie) -> Vec<u8> {
    let mut bytes = Vec::new();
    MappedModel::write(trie, &mut bytes).unwrap();
    pronomix_lm::arpa::write(trie, &mut bytes).unwrap();
    bytes
}

#[test]
fn spilling_and_threads_do_not_change_the_model() {
    let text = random_text(&mut rng(1), 12_000, 3000);
    for (order, prune) in [(5, vec![]), (10, vec![1, 1, 2])] {
        let unbounded = estimate(&text, order, &prune);
        assert_eq!(unbounded.spilled_bytes, 0);
        for threads in [1, 3] {
            let folder = tempfile::tempdir().unwrap();
            let spill_folder = folder.path().to_owned();
            let settings = Settings {
                order,
                prune: prune.clone(),
                memory: 4 << 20,
                spill_folder,
                ..Settings::default()
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let bounded = pool.install(|| try_estimate(&text, settings)).unwrap();
            assert!(bounded.spilled_bytes > 1 << 20);
            assert!(bytes(&bounded.trie) == bytes(&unbounded.trie));
            assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
        }
    }
}

#[test]
fn too_little_memory_names_a_bound_that_works() {
    let text = random_text(&mut rng(2), 20_000, 50);
    let bounded = |memory| try_estimate(&text, Settings { memory, ..Settings::default() });
    let Err(Error::Memory { needed }) = bounded(100_000) else { panic!("100 kB cannot be enough") };
    assert!(bounded(needed).is_ok());
}

#[test]
fn a_spill_folder_that_fails_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings {
        memory: 4 << 20,
        spill_folder: folder.path().join("absent"),
        ..Settings::default()
    };
    let error =
        try_estimate(&random_text(&mut rng(1), 12_000, 3000), settings).err().unwrap().to_string();
    assert!(error.contains("cannot spill to") && error.contains("absent"), "{error}");
}

#[test]
fn corpora_that_stop_lmplz_give_a_model_and_say_how() {
    let tags = random_text(&mut rng(3), 3000, 5);
    for text in ["a", "\n\n", &"a b c\n".repeat(50), &tags] {
        let estimate = estimate(text, 3, &[]);
        assert_eq!(estimate.discounts[0], Discounts::FALLBACK);
        assert!(
            estimate.warnings[0].contains("1-grams") && estimate.warnings[0].contains("fallback")
        );
    }
}

#[test]
fn saved_forms_and_skipped_symbols_give_the_clean_model() {
    let clean = table(&estimate("a b\n\nb c\n", 3, &[]).trie);
    assert_eq!(table(&estimate("\u{feff}a \t b \r\n\r\nb c", 3, &[]).trie), clean);
    let marked = "a b\n\n<s> b <unk> c </s>\n";
    let skipping = Settings { order: 3, skip_symbols: true, ..Settings::default() };
    assert_eq!(table(&try_estimate(marked, skipping).unwrap().trie), clean);
    let error = try_estimate(marked, Settings::default()).err().unwrap().to_string();
    assert!(error.starts_with("text:3: `<s>`") && error.contains("--skip_symbols"), "{error}");
}

#[test]
fn impossible_settings_name_the_fix() {
    for (text, order, prune, expected) in [
        ("", 3, vec![], "empty"),
        ("a", 0, vec![], "from 1 to 10"),
        ("a", 11, vec![], "from 1 to 10"),
        ("a", 2, vec![0, 0, 1], "at most one for each order"),
        ("a", 3, vec![1, 0], "decrease"),
    ] {
        let error =
            try_estimate(text, Settings { order, prune, ..Settings::default() }).err().unwrap();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
