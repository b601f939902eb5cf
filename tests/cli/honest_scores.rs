//! Each score is what its label says: in the pair's measure, held out, up to date, and with any
//! overlap named.

use serde_json::{Value, json};

use crate::harness::Scratch;

const RUN: &str = "run --recipe ngrams --set combine.method=grid --train train.en-fr.data --dev dev.en-fr.data --out exp";

/// The sample, run with some more flags.
fn run(more: &str) -> Scratch {
    let scratch = Scratch::with_sample();
    scratch.ok(&format!("{RUN} {more}"));
    scratch
}

fn compare(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&scratch.ok(&format!("compare {arguments} --resamples 100 --json")))
        .unwrap()
}

#[test]
fn a_macro_f_pair_is_compared_in_macro_f() {
    let scratch = run("--pair en-fr-2015 --test test.en-fr.data");
    let found = compare(&scratch, "exp");
    let score = |system: usize| found["systems"][system]["scores"]["macro_f1"].as_f64().unwrap();
    let is_near = |found: &Value, expected: f64| (found.as_f64().unwrap() - expected).abs() < 1e-12;
    assert!(is_near(&found["differences"][0]["macro_f1"], score(1) - score(0)));
    assert!(is_near(&found["contributions"][1]["without"], score(0)));
    assert!(found["systems"][0]["supported_macro_f1"].as_f64().unwrap() > score(0));

    let tables = "compare --pair en-fr-2015 --gold test.en-fr.data exp/test.lm.csv exp/test.baseline.csv --resamples 100";
    let printed = ["", "--table lambda", "--table f-scores"]
        .map(|more| scratch.ok(&format!("{tables} {more}")))
        .concat();
    for expected in [
        "Differences in macro-F",
        "macro-F without it",
        "macro-F cannot pass",
        "gold macro-F",
        "each macro-F that",
    ] {
        assert!(printed.contains(expected), "{expected}\n{printed}");
    }
    assert!(printed.contains(&format!("{:.2}\n", 100.0 * score(0))), "the curve ends at lm");
}

#[test]
fn a_mix_without_its_only_system_has_no_score() {
    let scratch = run("--test test.en-fr.data --lambda 1");
    let found = &compare(&scratch, "exp")["contributions"];
    assert_eq!(
        json!([found[0]["without"], found[0]["adds"], found[1]["adds"]]),
        json!([null, null, 0.0])
    );
}
