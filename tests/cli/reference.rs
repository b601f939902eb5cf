//! Our answers against those of the official scorer, KenLM and SRILM.

use pronomix::task::{Gaps, Pair, Posteriors, Scores, TaskFile};

use crate::harness::{Scratch, assert_alike, sorted_arpa};

/// Each pair with the dev and test macro-recall of the paper's LM, as the original programs run it.
const PAIRS: [(&str, [&str; 2]); 4] = [
    ("en-fr", ["51.87", "49.44"]),
    ("en-de", ["38.64", "39.48"]),
    ("fr-en", ["49.39", "53.17"]),
    ("de-en", ["48.01", "50.94"]),
];

#[test]
fn the_scorer_gives_every_official_figure() {
    let Some(scratch) = Scratch::with_shared(&["data", "reference/scorer"]) else { return };
    for (pair, _) in PAIRS {
        let official = scratch.text(&format!("test.{pair}.out"));
        let command = format!("score test.{pair}.data.gz test.{pair}.predictions.txt");
        let scores: serde_json::Value =
            serde_json::from_str(&scratch.ok(&format!("{command} --json"))).unwrap();
        let percent =
            |value: &serde_json::Value| format!("{:.2}%", 100.0 * value.as_f64().unwrap());
        let mut expected = vec![
            format!(
                "= {}/{} = {}",
                scores["correct"],
                scores["gaps"],
                percent(&scores["accuracy"])
            ),
            format!(
                "P = {} R = {} F1 = {}",
                percent(&scores["macro_precision"]),
                percent(&scores["macro_recall"]),
                percent(&scores["macro_f1"])
            ),
        ];
        for (class, row) in scores["classes"]
            .as_array()
            .unwrap()
            .iter()
            .zip(scores["confusion"].as_array().unwrap())
        {
            let (name, correct) = (class["class"].as_str().unwrap(), &class["correct"]);
            let [p, r, f] = ["precision", "recall", "f1"].map(|key| percent(&class[key]));
            expected.push(format!(
                "{name} : P = {correct}/ {} = {p} R = {correct}/ {} = {r} F1 = {f}",
                class["predicted"], class["support"]
            ));
            let counts: Vec<_> = row.as_array().unwrap().iter().map(ToString::to_string).collect();
            expected.push(format!("{name} | {} |", counts.join(" ")));
        }
        let squeezed = official.split_whitespace().collect::<Vec<_>>().join(" ");
        for figure in expected {
            assert!(squeezed.contains(&figure), "{pair}: {figure}");
        }
        assert!(
            scratch.ok(&command).ends_with(&format!(" {}\n", squeezed.rsplit(' ').next().unwrap()))
        );
    }
}

#[test]
fn the_source_aware_lm_gives_the_posteriors_of_kenlm_and_srilm() {
    let Some(scratch) = Scratch::with_shared(&["data", "reference/posteriors"]) else { return };
    for (name, recalls) in PAIRS {
        let talks = if name.contains("fr") { format!("ted.{name}.data.gz") } else { String::new() };
        scratch.ok(&format!(
            "train lm --train {talks} news.{name}.data.gz europarl.{name}.data.gz --out lm"
        ));
        for (set, recall) in ["dev", "test"].into_iter().zip(recalls) {
            let data = format!("{set}.{name}.data.gz");
            scratch.ok(&format!("predict --model lm {data} --posteriors ours.csv"));
            assert_alike(
                &scratch.text("ours.csv"),
                &scratch.text(&format!("{set}.{name}.lm.csv")),
                1e-3,
            );

            let pair = Pair::builtin(name).unwrap();
            let gaps = Gaps::read(&TaskFile::open(scratch.path(&data)).unwrap(), &pair).unwrap();
            let decided =
                Posteriors::read(&scratch.path("ours.csv"), &pair, &gaps).unwrap().decide();
            assert_eq!(
                format!(
                    "{:.2}",
                    100.0 * Scores::new(&pair, gaps.gold().unwrap(), &decided).macro_recall
                ),
                recall,
                "{set}.{name}"
            );
        }
    }
}

/// Within 1e-4 absolutely: no log probability here is below −10.
#[track_caller]
fn assert_same_model(found: &str, expected: &str) {
    assert_alike(&sorted_arpa(found), &sorted_arpa(expected), 1e-5);
}

#[test]
fn the_estimator_gives_the_models_of_lmplz() {
    let Some(scratch) = Scratch::with_shared(&["reference/lm"]) else { return };
    assert_same_model(&scratch.ok("lm estimate train.txt"), &scratch.text("lmplz-6.arpa.gz"));
    assert_same_model(
        &scratch.ok("lm estimate -o 4 --prune 0 0 1 -S 2M -T . < train.txt"),
        &scratch.text("lmplz-4-pruned.arpa.gz"),
    );
}

#[test]
#[cfg(feature = "kenlm")]
fn a_binary_that_kenlm_built_is_queried_and_listed() {
    let Some(scratch) = Scratch::with_shared(&["reference/lm"]) else { return };
    assert_alike(
        &scratch.ok("lm query lmplz-6.trie.kenlm test.txt -v sentence"),
        &scratch.text("query-lmplz-6.out.gz"),
        1e-6,
    );
    assert_same_model(
        &scratch.ok("lm convert lmplz-6.trie.kenlm -"),
        &scratch.text("lmplz-6.arpa.gz"),
    );
}

#[test]
fn queries_give_the_scores_of_kenlm() {
    let Some(scratch) = Scratch::with_shared(&["reference/lm"]) else { return };
    for model in ["lmplz-6", "srilm-4"] {
        let found = scratch.ok(&format!("lm query {model}.arpa.gz test.txt -v sentence"));
        assert_alike(&found, &scratch.text(&format!("query-{model}.out.gz")), 1e-6);
    }
    scratch.ok("lm estimate train.txt --out ours.bin");
    for model in ["lmplz-6.arpa.gz", "ours.bin"] {
        assert_alike(
            &scratch.ok(&format!("lm query {model} < test.txt")),
            &scratch.text("query-words.out.gz"),
            1e-5,
        );
    }
}

/// SRILM lists a token's alternatives in the order of its hash table.
fn with_sorted_alternatives(text: &str) -> String {
    let sort = |line: &str| {
        let Some((observed, rest)) = line.split_once("\t ") else { return format!("{line}\n") };
        let fields: Vec<_> = rest.split(' ').collect();
        let mut pairs: Vec<_> = fields.chunks(2).collect();
        pairs.sort();
        format!("{observed}\t {}\n", pairs.concat().join(" "))
    };
    text.lines().map(sort).collect()
}

#[test]
fn every_recorded_disambig_call_is_reproduced() {
    let Some(scratch) = Scratch::with_shared(&["reference/lm"]) else { return };
    let commands = scratch.text("commands.txt");
    assert!(commands.lines().count() >= 13);
    for line in commands.lines() {
        let (command, recorded) = line.split_once(" > ").unwrap();
        let found = scratch.ok(&command.replace(".arpa", ".arpa.gz").replace(".map", ".map.gz"));
        println!("{command}");
        assert_alike(
            &with_sorted_alternatives(&found),
            &with_sorted_alternatives(&scratch.text(&format!("{recorded}.gz"))),
            1e-4,
        );
    }
}
