//! ARPA files as other tools write them, and the mapped format.

mod common;

use common::{Table, back_off, estimate, random_text, rng, table};
use pronomix_lm::{Batch, LanguageModel, MappedModel, State, Trie, arpa};
use rand::RngExt;

const CLEAN: &str = "\\data\\\nngram 1=5\nngram 2=2\nngram 3=1\n\n\
    \\1-grams:\n-2\t<unk>\t0\n-99\t<s>\t-0.5\n-1\t</s>\t0\n-0.75\ta\t-0.25\n-0.5\t\\b\t-0.125\n\n\
    \\2-grams:\n-0.25\t<s> a\t-1.5\n-0.375\ta \\b\t0\n\n\
    \\3-grams:\n-0.0625\t<s> a \\b\n\n\\end\\\n";

fn read(text: &str) -> pronomix_lm::Result<(Trie, Vec<String>)> {
    arpa::read(text.as_bytes(), "m.arpa", Default::default())
}

fn written(trie: &Trie) -> String {
    let mut bytes = Vec::new();
    arpa::write(trie, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn other_tools_spellings_read_like_the_clean_file() {
    let clean = table(&read(CLEAN).unwrap().0);
    assert_eq!(clean.len(), 8);
    for text in [
        CLEAN.replace('\n', "\r\n"),
        format!("\u{feff}{CLEAN}"),
        format!("Made by another tool.\nngram 1=9\n\n{CLEAN}a remark\n"),
        CLEAN.replace('\t', "  "),
        CLEAN.replace("ngram ", "ngram  ").replace('=', "=     "),
        CLEAN.replace("\t0\n", "\n").replace("\n\n", "\n"),
        CLEAN.replace('\n', " \n "),
        CLEAN.replace("<unk>", "<UNK>").replace("-99", "-inf"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("3=1\n", "3=1\nngram 4=0\n"),
        CLEAN.replace("3=1\n", "3=1\nngram 4=0\n").replace("\\end", "\\4-grams:\n\n\\end"),
    ] {
        let (trie, warnings) = read(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!((table(&trie), warnings), (clean.clone(), vec![]));
    }
}

#[test]
fn a_missing_unk_and_positive_probabilities_are_corrected_with_a_warning() {
    let text = CLEAN.replace("-2\t<unk>\t0\n", "").replace("1=5", "1=4").replace("-0.0625", "0.01");
    let (trie, warnings) = read(&text).unwrap();
    assert!(warnings[0].contains("no `<unk>`") && warnings[1].contains("positive"), "{warnings:?}");
    let probability = |words: &[&str]| {
        back_off(&table(&trie), &words.iter().map(|w| w.to_string()).collect::<Vec<_>>())
    };
    assert_eq!((probability(&["<unk>"]), probability(&["<s>", "a", "\\b"])), (-100.0, 0.0));
}

#[test]
fn of_two_lines_for_one_ngram_the_first_counts() {
    let text = CLEAN.replace("2=2", "2=3").replace("\n\n\\3-grams", "\n-9\t<s> a\n\n\\3-grams");
    let (trie, warnings) = read(&text).unwrap();
    assert_eq!((table(&trie), trie.counts()), (table(&read(CLEAN).unwrap().0), &[5, 2, 1][..]));
    assert!(warnings[0].contains("`<s> a` is listed twice"));
}

#[test]
fn a_file_cut_anywhere_is_an_error() {
    for length in 0..CLEAN.trim_end().len() {
        assert!(read(&CLEAN[..length]).is_err(), "{}", &CLEAN[..length]);
    }
    assert!(read(&CLEAN[..CLEAN.len() - 15]).err().unwrap().to_string().contains("cut short"));
}

#[test]
fn each_malformed_shape_names_its_line() {
    for (from, to, expected) in [
        ("\\data\\", "data", "m.arpa: not a language model"),
        ("ngram 2=2", "ngram 2=x", "m.arpa:3: expected `ngram 2=<count>`"),
        ("2=2", "2=999999999", "m.arpa:17: the header promises 999999999 2-grams, but there are 2"),
        ("2=2", "2=99999999999999", "m.arpa:3: the header promises over 2800000000 2-grams"),
        ("-0.75", "nan", "m.arpa:10: expected a number, found `nan`"),
        ("a \\b\t0", "a c\t0", "m.arpa:15: `c` is not among the 1-grams"),
        ("a \\b\t0", "a", "m.arpa:15: too few words"),
        ("a \\b\t0", "a \\b\t0 0", "m.arpa:15: too many fields"),
        ("\\3-grams", "\\2-grams", "m.arpa:17: `\\2-grams:` cannot follow"),
    ] {
        let error = read(&CLEAN.replace(from, to)).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

/// A model with n-grams dropped at random, so that suffixes and contexts are missing.
fn holey_arpa(full: &Table, order: usize, seed: u64) -> (Table, String) {
    let mut rng = rng(seed);
    let mut kept = full.clone();
    kept.retain(|ngram, _| ngram.len() == 1 || rng.random_bool(0.7));
    let of_order = |n: usize| kept.iter().filter(move |(ngram, _)| ngram.len() == n);
    let mut text = "\\data\\\n".to_owned();
    text.extend((1..=order).map(|n| format!("ngram {n}={}\n", of_order(n).count())));
    for n in 1..=order {
        text += &format!("\\{n}-grams:\n");
        text.extend(
            of_order(n)
                .map(|(ngram, w)| format!("{} {} {}\n", w.probability, ngram.join(" "), w.backoff)),
        );
    }
    text += "\\end\\\n";
    (kept, text)
}

#[test]
fn queries_follow_the_definition_of_back_off_whatever_was_pruned() {
    for order in 1..=10 {
        let text = random_text(&mut rng(order as u64), 300, 200);
        let (kept, arpa) = holey_arpa(&table(&estimate(&text, order, &[]).trie), order, 0);
        let model = MappedModel::from_trie(&read(&arpa).unwrap().0).unwrap();
        assert_eq!(table(&read(&written(&model.to_trie().unwrap())).unwrap().0), kept);

        if let Some(completed) = model.to_trie().unwrap().completed().unwrap() {
            let completed = table(&completed);
            for (ngram, weights) in &completed {
                assert!((f64::from(weights.probability) - back_off(&kept, ngram)).abs() < 1e-5);
                let parts = [&ngram[1..], &ngram[..ngram.len() - 1]];
                assert!(ngram.len() == 1 || parts.iter().all(|&part| completed.contains_key(part)));
            }
        } else {
            assert!(order < 3);
        }

        let (mut batch, mut singly) = (Batch::default(), Vec::new());
        for line in text.lines().take(100).chain(random_text(&mut rng(99), 100, 250).lines()) {
            let known = |word: &str| {
                if model.word(word.as_bytes()).0 == 0 { "<unk>" } else { word }.to_owned()
            };
            let words: Vec<_> = format!("<s> {line} </s>").split_whitespace().map(known).collect();
            batch.push(words.iter().map(|word| model.word(word.as_bytes())));
            let mut state = State::default();
            for (at, word) in words.iter().enumerate() {
                let (score, next) = model.score(&state, model.word(word.as_bytes()));
                let expected = back_off(&kept, &words[(at + 1).saturating_sub(order)..=at]);
                assert!((f64::from(score.log10) - expected).abs() < 1e-5, "{words:?} at {at}");
                singly.push(score);
                state = next;
            }
        }
        assert_eq!(model.score_batch(&batch), singly);
    }
}

#[test]
fn a_model_has_the_same_bytes_by_way_of_arpa() {
    let trie = estimate(&random_text(&mut rng(5), 500, 100), 4, &[]).trie;
    let [mut direct, mut indirect] = [Vec::new(), Vec::new()];
    MappedModel::write(&trie, &mut direct).unwrap();
    MappedModel::write(&read(&written(&trie)).unwrap().0, &mut indirect).unwrap();
    assert!(direct == indirect);
}

#[test]
fn a_cut_changed_or_newer_mapped_model_is_an_error() {
    let mut bytes = Vec::new();
    MappedModel::write(&read(CLEAN).unwrap().0, &mut bytes).unwrap();
    assert_eq!(MappedModel::from_bytes(&bytes, "m").unwrap().counts(), [5, 2, 1]);
    for at in 1..bytes.len() {
        assert!(MappedModel::from_bytes(&bytes[..at], "m").is_err());
        let mut changed = bytes.clone();
        changed[at] ^= 4;
        assert!(MappedModel::from_bytes(&changed, "m").is_err());
    }
    bytes[MappedModel::MAGIC.len()] += 1;
    assert!(
        MappedModel::from_bytes(&bytes, "m")
            .err()
            .unwrap()
            .to_string()
            .contains("upgrade pronomix")
    );
}

#[test]
fn an_unsound_model_with_a_right_checksum_is_listed_or_refused_without_a_panic() {
    let model = MappedModel::from_trie(&estimate("a b a c\nb a b\nc a\n", 3, &[]).trie).unwrap();
    let (body, mut refused) = (model.as_bytes().split_last_chunk::<8>().unwrap().0, 0);
    for (at, bit) in (0..body.len()).flat_map(|at| [(at, 1), (at, 2), (at, 128)]) {
        let mut bytes = body.to_vec();
        bytes[at] ^= bit;
        bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
        match MappedModel::from_bytes(&bytes, "m").map(|model| model.to_trie()) {
            Ok(Ok(trie)) => {
                drop((arpa::write(&trie, std::io::sink()), MappedModel::from_trie(&trie)))
            }
            Ok(Err(_)) => refused += 1,
            Err(_) => {}
        }
    }
    assert!(refused > 100);
}
