//! Dev and test text that the systems have learnt from.

use crate::harness::Scratch;

const RUN: &str = "run --recipe ngrams --set combine.folds=2 --out exp";
const HELD_OUT: &str = "--dev dev.en-fr.data --test test.en-fr.data";

#[test]
fn a_little_overlap_gets_a_warning_and_is_stored() {
    let scratch = Scratch::with_sample();
    let line = "il\t\tit is a sentence that is too long to recur by chance\tREPLACE_0 x|NOM\t\n";
    scratch.put("dev.en-fr.data", scratch.text("dev.en-fr.data") + line);
    scratch.sh("echo last >> dev.en-fr.doc-ids");
    let run = |train: &str| scratch.notes(&format!("{RUN} {HELD_OUT} --train {train}"));
    assert!(!run("train.en-fr.data").contains("overlap"));

    scratch.put("long", line.replace("it is", "It is").replace("chance", "chance ."));
    let notes = run("train.en-fr.data long");
    assert!(
        notes.contains("warning: 1 of the ") && notes.contains("training text (long)"),
        "{notes}"
    );
    let manifest: toml::Table = scratch.text("exp/manifest.toml").parse().unwrap();
    let [stored] = &manifest["overlap"].as_array().unwrap()[..] else { panic!("{manifest}") };
    assert_eq!((stored["set"].as_str(), stored["shared"].as_integer()), (Some("dev"), Some(1)));
}

/// The sample's sentences are too short to tell one by one.
#[test]
fn heavy_overlap_is_refused_unless_it_is_allowed() {
    let scratch = Scratch::with_sample();
    scratch.sh(
        "(cat train.en-fr.data; head -100 test.en-fr.data) > both; tail -200 dev.en-fr.data > part",
    );
    for (files, expected) in [
        (
            format!("--train both {HELD_OUT}"),
            "in test.en-fr.data are also in the training text (both)",
        ),
        (format!("--train train.en-fr.data dev.en-fr.data {HELD_OUT}"), "the dev scores too high"),
        (
            "--train train.en-fr.data --dev dev.en-fr.data --test part".into(),
            "also in the dev text",
        ),
    ] {
        let said = scratch.refuses(&format!("{RUN} {files}"), expected);
        assert!(said.contains("give --allow-overlap") && !scratch.path("exp").exists(), "{said}");
    }
    let notes = scratch.notes(&format!("{RUN} {HELD_OUT} --train test.en-fr.data --allow-overlap"));
    let by_name = "test.en-fr.data is named as a test file, but is given as training data";
    assert!(notes.contains(by_name) && notes.contains("the test scores too high"), "{notes}");
    assert!(scratch.notes("train lm --train test.en-fr.data --out lm").contains(by_name));
}
