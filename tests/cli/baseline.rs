//! The official baseline against the enumeration of its sentences.

use pronomix::task::{Pair, TaskFile, Token};

use crate::harness::Scratch;

const DATA: &str = "--train train.en-fr.data --dev dev.en-fr.data";

#[test]
fn the_best_filled_sentence_wins() {
    let scratch = Scratch::with_sample();
    scratch.ok(&format!("train baseline {DATA} --fillers 20 --none-penalty -0.75 --out baseline"));
    let card: toml::Table = scratch.text("baseline/model.toml").parse().unwrap();
    assert_eq!(card["system"]["other_fillers"].to_string(), "[\"tout\"]");

    let pronouns = ["ce", "elle", "elles", "il", "ils", "cela", "on"].map(|word| (word, word, 0.0));
    let fillers = [&pronouns[..], &[("tout", "OTHER", 0.0), ("", "OTHER", -0.75)]].concat();
    let (pair, predictions) =
        (Pair::builtin("en-fr").unwrap(), scratch.ok("predict --model baseline test.en-fr.data"));
    let sentences =
        TaskFile::open(scratch.path("test.en-fr.data")).unwrap().sentences(&pair).unwrap();
    // For each sentence, each way to fill it: the words, the classes and the penalty.
    let mut candidates = Vec::new();
    for sentence in sentences.map(Result::unwrap) {
        let mut ways = vec![(String::new(), String::new(), 0.0)];
        for token in sentence.target() {
            let choices = match token {
                Token::Word { lemma, .. } => vec![(lemma, "", 0.0)],
                Token::Gap(_) => fillers.clone(),
            };
            let longer = |way: &(String, String, f64)| {
                let join = |&(word, class, penalty): &(&str, &str, f64)| {
                    (
                        format!("{} {word}", way.0),
                        format!("{} {class}", way.1).trim().to_owned(),
                        way.2 + penalty,
                    )
                };
                choices.iter().map(join).collect::<Vec<_>>()
            };
            ways = ways.iter().flat_map(longer).collect();
        }
        candidates.push(ways);
    }
    assert!(candidates.iter().any(|ways| ways.len() == 81));
    scratch.put(
        "all.txt",
        candidates.iter().flatten().map(|way| format!("{}\n", way.0)).collect::<String>(),
    );
    let totals = scratch.ok("lm query baseline all.txt -v sentence");
    let mut totals =
        totals.lines().map(|line| line.split(' ').nth(1).unwrap().parse::<f64>().unwrap());
    for (ways, predicted) in candidates.iter().zip(predictions.lines()) {
        let scored: Vec<_> =
            ways.iter().map(|way| (&way.1, way.2 + totals.next().unwrap())).collect();
        let best = scored.iter().map(|way| way.1).fold(f64::MIN, f64::max);
        assert!(
            scored.iter().any(|way| way.0 == predicted && way.1 > best - 1e-4),
            "{predicted} in {:?}",
            ways[0].0
        );
    }
}

#[test]
fn by_default_only_the_official_fillers_are_tried() {
    let scratch = Scratch::new();
    scratch.put("text", "that works\nthose work\nthem too\nwe went\n".repeat(3));
    scratch.put("task", "\t\til\tREPLACE_0 works REPLACE_0 work REPLACE_0 too REPLACE_0 went\t\n");
    let predicted = |flags: &str| {
        scratch.ok(&format!(
            "train baseline --pair fr-en --text text --none-penalty -9 {flags} --out baseline"
        ));
        scratch
            .ok("predict --model baseline task")
            .split_whitespace()
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let (official, counted) = (predicted(""), predicted("--fillers 3"));
    assert!(official[0] != "this" && official[1..3] == ["these", "OTHER"], "{official:?}");
    assert!(counted[..2] == ["this", "these"] && counted[3] == "OTHER", "{counted:?}");
    scratch.refuses(
        "train baseline --pair fr-en --text text --fillers all --out baseline",
        "`official` or a number",
    );
}

#[test]
fn the_none_penalty_is_the_best_on_dev() {
    let scratch = Scratch::with_sample();
    let recall = |penalties: &str| {
        scratch.ok(&format!("train baseline {DATA} --none-penalty {penalties} --out baseline"));
        scratch.sh("pronomix predict --model baseline dev.en-fr.data | pronomix score dev.en-fr.data - --json > s.json");
        scratch.json("s.json")["macro_recall"].as_f64().unwrap()
    };
    let [always_empty, sensible, never_empty] = ["9", "-1", "-50"].map(recall);
    assert!(sensible > always_empty && sensible > never_empty);
    assert_eq!(recall("9 -1 -50"), sensible);
    assert!(
        scratch
            .notes("train baseline --train train.en-fr.data --out baseline")
            .contains("not tuned")
    );
}

#[test]
fn a_sentence_with_many_gaps_is_decoded_whole_by_an_outside_model() {
    let scratch = Scratch::new();
    scratch.put("text", "er läuft\nsie laufen\nes regnet\n".repeat(3));
    scratch.ok("lm estimate -o 3 text --arpa m.arpa --out m.bin");
    scratch.ok("train baseline --pair en-de --text text --order 3 --out from-text");
    assert!(scratch.bytes("from-text/ngrams.bin") == scratch.bytes("m.bin"));
    scratch.ok("train baseline --pair en-de --lm m.arpa --none-penalty -3 --out baseline");
    scratch.put(
        "long",
        format!(
            "\t\tit\t{}\t\n",
            "REPLACE_0 läuft|V REPLACE_0 laufen|V REPLACE_0 regnet|V ".repeat(100)
        ),
    );
    assert_eq!(scratch.ok("predict --model baseline long"), ["er sie es"; 100].join(" ") + "\n");
}
