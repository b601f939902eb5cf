//! Trained systems and their weights as one model.

use crate::harness::Scratch;

const ENSEMBLE: &str = "ensemble --weights w.toml lm run=exp --out mix";

/// An n-gram system, a run, and weights for the two that look at a gap's neighbours.
fn tuned() -> Scratch {
    let scratch = Scratch::with_sample();
    scratch.ok("train lm --train train.en-fr.data --order 2 --out lm");
    scratch.ok("run --recipe ngrams --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --out exp");
    scratch.ok("tune --gold test.en-fr.data run=exp lm --method sequential --out w.toml");
    scratch
}

#[test]
fn an_ensemble_predicts_what_combine_does_without_its_parts() {
    let scratch = tuned();
    let expected =
        scratch.ok("combine --weights w.toml --input dev.en-fr.data lm run=exp --posteriors -");
    scratch.ok(ENSEMBLE);
    scratch.ok(ENSEMBLE);
    scratch.sh("rm -r lm exp w.toml && mv mix moved");
    assert_eq!(scratch.ok("predict --model moved dev.en-fr.data --posteriors -"), expected);
}

#[test]
fn an_ensemble_loses_nothing_and_mixes_only_what_fits() {
    let scratch = tuned();
    scratch.refuses("ensemble --weights w.toml lm exp --out lm", "would overwrite an input");
    scratch.refuses("ensemble --weights w.toml lm lm --out exp", "something other than");
    scratch.refuses("ensemble --weights w.toml lm --out mix", "the weights are for run, lm");
    scratch.ok("train lm --pair en-fr-2015 --train train.en-fr.data --order 2 --out other");
    scratch.refuses("ensemble --weights w.toml other exp --out mix", "is not that of the weights");
    assert!(!scratch.path("mix").exists());

    scratch.ok(ENSEMBLE);
    let inside = "predict --model mix dev.en-fr.data --out mix/model.bin/weights.toml";
    scratch.refuses(inside, "would overwrite an input");
    scratch.sh("rm -r mix/model.bin/2");
    scratch.refuses("predict --model mix dev.en-fr.data", "mix/model.bin/2");
}
