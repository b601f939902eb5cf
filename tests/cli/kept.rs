//! A run loses neither its inputs nor trained work, and reuses nothing that is out of date.

use crate::harness::Scratch;

const RUN: &str = "run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data";

fn run(scratch: &Scratch, more: &str) -> String {
    scratch.notes(&format!("{RUN} --set combine.folds=2 {more}"))
}

fn with_run() -> Scratch {
    let scratch = Scratch::with_sample();
    scratch.put("baseline.toml", "[[system]]\nkind = 'baseline'\n");
    run(&scratch, "--recipe ngrams --out exp");
    scratch
}

#[test]
fn systems_that_a_run_no_longer_uses_stay_until_they_are_pruned_and_serve_again() {
    let scratch = with_run();
    let first = scratch.bytes("exp/models/lm/ngrams.bin");
    let notes = run(&scratch, "--recipe ngrams --set lm.order=2 --out exp");
    assert!(notes.contains("until `pronomix prune exp`: exp/models/lm.1"), "{notes}");
    assert!(scratch.bytes("exp/models/lm.1/ngrams.bin") == first);

    assert!(!run(&scratch, "--recipe ngrams --out exp").contains("training"));
    assert!(scratch.bytes("exp/models/lm/ngrams.bin") == first);
    let predicted = scratch.ok("predict --model exp test.en-fr.data");
    assert_eq!(predicted, scratch.text("exp/predictions.txt"));

    run(&scratch, "--recipe baseline.toml --out exp");
    scratch.ok("train lm --train train.en-fr.data --out exp/models/mine");
    scratch.put("exp/models/lm/notes", "mine");
    let unused = "exp/models/lm\nexp/models/lm.2\n";
    assert_eq!(scratch.ok("prune exp --dry-run"), unused);
    assert_eq!(scratch.names("exp/models"), ["baseline", "lm", "lm.2", "mine"]);
    assert_eq!(scratch.ok("prune exp"), unused);
    assert_eq!(scratch.names("exp/models"), ["baseline", "lm", "mine"]);
    assert_eq!(scratch.names("exp/models/lm"), ["notes"]);
    scratch.refuses("prune .", "nothing of pronomix's here");
}

#[test]
fn what_a_failed_run_has_trained_outlasts_a_run_with_other_settings() {
    let scratch = with_run();
    let failing = "system = [{ kind = 'lm', settings.order = 2 }, { kind = 'command', settings.predict = 'false {input}' }]";
    scratch.put("failing.toml", failing);
    scratch.refuses(&format!("{RUN} --recipe failing.toml --out exp"), "failed, with");
    run(&scratch, "--recipe ngrams --set lm.order=3 --out exp");
    assert!(!run(&scratch, "--recipe ngrams --set lm.order=2 --out exp").contains("training"));
    scratch.ok("prune exp");
    assert!(!scratch.path("exp/.pending").exists());
}

#[test]
fn nothing_is_changed_or_removed_through_a_link() {
    let scratch = with_run();
    let whole = || scratch.sh("find exp -type f | sort | xargs cksum").0;
    let before = whole();
    for more in ["--recipe baseline.toml", "--recipe ngrams --set lm.order=2"] {
        scratch.sh("rm -rf copy; cp -r exp copy; rm -r copy/models/lm; ln -s ../../exp/models/lm copy/models/lm");
        run(&scratch, &format!("{more} --out copy"));
        assert_eq!(scratch.ok("prune copy").lines().count(), 1);
    }
    for folder in ["models", "plots"] {
        scratch.sh(&format!(
            "rm -rf copy; cp -r exp copy; rm -r copy/{folder}; ln -s ../exp/{folder} copy"
        ));
        scratch.refuses(&format!("{RUN} --recipe baseline.toml --out copy"), "this is a link");
        scratch.refuses("prune copy", "this is a link");
    }
    assert_eq!(whole(), before);
}

#[test]
fn no_file_that_a_setting_names_is_replaced() {
    let scratch = with_run();
    let tables = "{ kind = 'tables', settings = { dev_table = 'exp/dev.lm.csv', test_table = 'exp/test.lm.csv' } }";
    scratch.put("tables.toml", format!("system = [{tables}]"));
    scratch.put(
        "command.toml",
        "system = [{ kind = 'command', settings.predict = 'cat exp/test.lm.csv # {input}' }]",
    );
    scratch.put("exp/plots/pair.toml", include_str!("../../task/pairs/en-fr.toml"));
    scratch.sh("cp dev.en-fr.doc-ids exp/models/lm/model.bin.ids; cp exp/test.lm.csv table; echo 'order = 2' > exp/models/baseline/model.bin.toml");
    scratch.ok("train command --train dev.en-fr.data --predict 'cat table # {input}' --out mine");
    let whole = || scratch.sh("find . -type f | sort | xargs cksum").0;
    let before = whole();
    for arguments in [
        format!("{RUN} --recipe tables.toml --out exp"),
        format!("{RUN} --recipe command.toml --out exp"),
        format!("{RUN} --recipe ngrams --pair exp/plots/pair.toml --out exp"),
        "train lm --train dev.en-fr.data --doc-ids exp/models/lm/model.bin.ids --out exp/models/lm".into(),
        "train lm --train dev.en-fr.data --text exp/models/lm/model.bin.ids --out exp/models/lm".into(),
        "train baseline --train dev.en-fr.data --settings exp/models/baseline/model.bin.toml --out exp/models/baseline".into(),
        "predict --model mine test.en-fr.data --allow-commands --posteriors table".into(),
    ] {
        scratch.refuses(&arguments, "would overwrite an input");
    }
    assert_eq!(whole(), before);
}

#[test]
fn what_is_replaced_keeps_its_mode() {
    let scratch = with_run();
    scratch.ok("train lm --train train.en-fr.data --out lm");
    let private = "exp/scores.json exp/models/lm/ngrams.bin lm/ngrams.bin exp/models/lm lm";
    scratch.sh(&format!("chmod go-rwx {private}"));
    run(&scratch, "--recipe ngrams --set lm.order=2 --out exp");
    scratch.ok("train lm --train train.en-fr.data --order 2 --out lm");
    for name in private.split(' ') {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(scratch.path(name).metadata().unwrap().permissions().mode() & 0o77, 0, "{name}");
    }
}

#[test]
fn a_system_with_a_fingerprint_of_another_release_is_kept_if_its_run_had_the_same_inputs() {
    let scratch = with_run();
    let card: toml::Table = scratch.text("exp/models/lm/model.toml").parse().unwrap();
    for name in ["exp/model.toml", "exp/models/lm/model.toml"] {
        let text = scratch.text(name).replace(card["fingerprint"].as_str().unwrap(), "another");
        let lines = text.lines().filter(|line| !line.starts_with("checksum"));
        scratch.put(name, lines.collect::<Vec<_>>().join("\n"));
    }
    scratch.sh("cp -r exp settings; cp -r exp data");
    for _ in 0..2 {
        assert!(!run(&scratch, "--recipe ngrams --out exp").contains("training"));
    }
    assert!(
        run(&scratch, "--recipe ngrams --set lm.order=2 --out settings").contains("training lm")
    );
    scratch.put("train.en-fr.data", scratch.text("train.en-fr.data").replace("bateau", "navire"));
    assert!(run(&scratch, "--recipe ngrams --out data").contains("training lm"));
}

#[test]
fn a_study_names_its_earlier_runs_and_survives_a_kill_at_its_start() {
    let scratch = Scratch::with_sample();
    scratch.sh("mkdir study; touch study/.pronomix-.pronomix.study");
    run(&scratch, "--recipe ngrams --vary lm.order=2,3,4 --out study");
    scratch.put("study/lm.order=4/notes", "mine");
    let notes = run(&scratch, "--recipe ngrams --vary lm.order=2 --out study");
    assert!(
        notes.contains("`pronomix prune study`: study/lm.order=3, study/lm.order=4"),
        "{notes}"
    );
    assert_eq!(scratch.ok("prune study"), "study/lm.order=3\nstudy/lm.order=4\n");
    assert_eq!(scratch.names("study/lm.order=4"), ["notes"]);
    assert!(!scratch.path("study/lm.order=3").exists());
    scratch.ok("predict --model study/lm.order=2 test.en-fr.data");
}

#[test]
fn a_setting_that_would_be_ignored_is_refused() {
    let scratch = with_run();
    scratch.put("typo.toml", "[[system]]\nkind = 'lm'\nsettings_for.en_fr = { order = 3 }\n");
    scratch.put("order.toml", "order = 3\n");
    for (arguments, expected) in [
        (format!("{RUN} --recipe typo.toml"), "`settings_for.en_fr` names neither"),
        (format!("{RUN} --recipe ngrams --seed 2"), "has `seed`"),
        (format!("{RUN} --recipe ngrams --nn-train train.en-fr.data"), "no network of the recipe"),
        (
            "train lm --pair en-fr --lm exp/models/lm --settings order.toml".into(),
            "`order` would do nothing",
        ),
        ("train lm --lm exp/models/lm --train train.en-fr.data".into(), "nothing would be learnt"),
    ] {
        scratch.refuses(&format!("{arguments} --out new"), expected);
    }
}
