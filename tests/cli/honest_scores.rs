//! Each score is what its label says: in the pair's measure, held out, up to date, and with any
//! overlap named.

use serde_json::{Value, json};

use crate::harness::Scratch;

const RUN: &str = "run --recipe ngrams --set combine.method=grid --train train.en-fr.data --dev dev.en-fr.data --out exp";

/// On the sample, this mix scores lower held out than as it is tuned.
const PRIOR: &str = "--set combine.method=linear --set combine.correction=prior";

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
    let is_of_singles = |one: &&Value| !one.to_string().contains('+');
    let singles = found["differences"].as_array().unwrap().iter().find(is_of_singles).unwrap();
    assert!(is_near(&singles["macro_f1"], (score(1) - score(0)).abs()));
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

fn names(found: &Value) -> Vec<&str> {
    found["systems"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap()).collect()
}

/// The systems that take part in a test.
fn tested(differences: &Value) -> Vec<&str> {
    let mut all: Vec<_> = differences
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|one| ["first", "second"].map(|key| one[key].as_str().unwrap()))
        .collect();
    all.sort_unstable();
    all.dedup();
    all
}

#[test]
fn a_test_file_that_is_dev_gets_the_held_out_score() {
    let scratch = Scratch::with_sample();
    scratch.sh("gzip < dev.en-fr.data > copy.en-fr.data.gz");
    let same = format!("{RUN} --test copy.en-fr.data.gz {PRIOR}");
    assert!(scratch.notes(&same).contains("test is the same text as dev"));
    let scores = scratch.json("exp/scores.json");
    assert_eq!(scores["test"]["combined"], scores["held_out"]["combined"]);
    assert_ne!(scores["test"]["combined"], scores["dev"]["combined"]);
    for set in ["dev", "test"] {
        assert_eq!(
            tested(&scores["differences"][set]),
            ["baseline", "lm", "lm+baseline (held out)"]
        );
    }
    assert_eq!(compare(&scratch, "exp")["systems"][2]["scores"], scores["test"]["combined"]);

    scratch.ok(&format!("{same} --set combine.folds=0"));
    let scores = scratch.json("exp/scores.json");
    assert_eq!(
        (tested(&scores["differences"]["test"]), &scores["mix_is"]["test"]),
        (vec!["baseline", "lm"], &json!("tuned on this file"))
    );
    assert_eq!(names(&compare(&scratch, "exp"))[2..], ["lm+baseline (tuned on this file)"]);
    let study =
        scratch.ok(&format!("{same} --vary combine.folds=0,2").replace("--out exp", "--out study"));
    assert_eq!(study.matches("combined (tuned on dev and test)").count(), 1, "{study}");
}

#[test]
fn a_mix_is_held_out_on_its_tuning_file_however_it_is_given() {
    let scratch = run(&format!("--test test.en-fr.data {PRIOR}"));
    let scores = scratch.json("exp/scores.json");
    let held_out = &scores["held_out"]["combined"];
    assert_ne!(held_out, &scores["dev"]["combined"]);
    scratch.ok(
        "tune exp --method linear --correction prior --prior-from train.en-fr.data --out w.toml",
    );
    scratch.sh("cp exp/dev.lm.csv lm.csv; cp exp/dev.baseline.csv other.csv");
    for systems in [
        "exp/dev.*.csv",
        "exp/dev.combined.csv lm.csv",
        "exp lm.csv",
        "other.csv lm.csv --weights w.toml",
        "lm.csv other.csv --weights exp/weights.toml",
    ] {
        let found = compare(&scratch, &format!("--gold dev.en-fr.data {systems}"));
        let last = found["systems"].as_array().unwrap().last().unwrap();
        assert!(last["name"].as_str().unwrap().ends_with(" (held out)"), "{systems}");
        assert_eq!(&last["scores"], held_out, "{systems}");
    }
    // Tuning does not give the edited weights, so their held-out table is not known.
    scratch.sh("sed -i 's/^ce = .*/ce = 9/' w.toml");
    let found =
        compare(&scratch, "--gold dev.en-fr.data lm.csv baseline=other.csv --weights w.toml");
    assert_eq!(
        (names(&found)[2], tested(&found["differences"])),
        ("mix (tuned on this file)", vec!["baseline", "lm"])
    );
    assert_eq!(names(&compare(&scratch, "exp --weights w.toml"))[2..], ["mix"]);
}

#[test]
fn a_runs_mix_and_curve_follow_its_edited_weights_and_tables() {
    let scratch = run("--test test.en-fr.data");
    assert!(!scratch.notes("compare exp --resamples 100").contains("weights.toml"));
    scratch.sh("awk '/^weight =/ { print \"weight = \" (n++ ? 1 : 0); next } 1' exp/weights.toml > w; mv w exp/weights.toml");
    assert!(scratch.notes("compare exp --resamples 100").contains("weights.toml now makes"));
    for set in ["dev", "test"] {
        let found = compare(&scratch, &format!("exp --set {set}"));
        assert_eq!(found["systems"][2]["scores"], found["systems"][1]["scores"]);
        assert_eq!(names(&found).len(), 3);
    }
    scratch.sh("cp exp/dev.lm.csv exp/dev.baseline.csv");
    let curve: Value =
        serde_json::from_str(&scratch.ok("compare exp --resamples 100 --table lambda --json"))
            .unwrap();
    let rows = curve[0]["rows"].as_array().unwrap();
    assert!(rows.iter().all(|row| row[1] == rows[0][1]) && rows[0][2] != rows[10][2]);
}

#[test]
fn overlap_is_stored_with_the_scores_and_shown_with_them() {
    let scratch = Scratch::with_sample();
    let run = format!("{RUN} --train test.en-fr.data --test test.en-fr.data --allow-overlap");
    let study = format!("{run} --repeat 1").replace("--out exp", "--out study");
    let mut commands = vec![run, study, "score test.en-fr.data exp/predictions.txt".to_owned()];
    let tables = ["csv", "json", "latex", "markdown", "html"]
        .map(|format| format!("exp --table classes --format {format}"));
    let systems = [
        "exp",
        "exp --table by-length",
        "--gold test.en-fr.data exp/test.lm.csv",
        "--gold test.en-fr.data exp/models/lm",
    ];
    let all = tables.iter().map(String::as_str).chain(systems);
    commands.extend(all.map(|more| format!("compare {more} --resamples 100")));
    let warning = "overlap makes the test scores too high";
    for command in commands {
        assert!(scratch.ok(&command).contains(warning), "{command}");
    }
    assert!(
        ["exp/report.html", "study/study.csv"]
            .iter()
            .all(|file| scratch.text(file).contains(warning))
    );
    assert!(scratch.text("exp/plots/test-f-scores.svg").contains("overlap"));
    let overlap = &scratch.json("exp/scores.json")["overlap"];
    assert_eq!(
        (&overlap[0]["set"], overlap),
        (&json!("test"), &compare(&scratch, "exp")["overlap"])
    );
    assert_eq!(&scratch.json("study/study.json")["variants"][0]["overlap"], overlap);
    assert_eq!(compare(&scratch, "exp --set dev")["overlap"], json!([]));

    scratch.ok(&format!("{RUN} --train dev.en-fr.data --test test.en-fr.data --allow-overlap"));
    assert!(scratch.ok("tune exp").contains("overlap makes the dev scores too high"));
}
