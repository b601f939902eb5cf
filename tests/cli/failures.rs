//! Kills, full disks, closed pipes, rival runs and damaged models: nothing may be lost.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};

use crate::harness::{Scratch, kill};

const FILES: &str = "--train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data";
const OLD: &str = "--set order=2 --set epochs=1";
const NEW: &str = "--set order=4 --set epochs=4 --checkpoint-every 0";

fn run(more: &str, out: &str) -> String {
    format!("run {FILES} --device cpu {more} --out {out}")
}

/// The checksum of each file in a folder, but for the hidden ones.
fn contents(scratch: &Scratch, folder: &str) -> BTreeMap<String, String> {
    let sums = scratch.sh(&format!("cd {folder}; find * -type f | xargs sha256sum")).0;
    sums.lines().map(|line| (line[66..].to_owned(), line[..64].to_owned())).collect()
}

#[test]
fn a_run_that_is_killed_at_random_keeps_the_earlier_results_and_then_finishes() {
    let scratch = Scratch::with_sample();
    let paths = scratch.kill_after_new_paths(&run(NEW, "unbroken"), usize::MAX).unwrap();
    scratch.ok(&run(OLD, "exp"));
    let (old, new) = (contents(&scratch, "exp"), contents(&scratch, "unbroken"));
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..15 {
        scratch.kill_after_new_paths(&run(NEW, "exp"), rng.random_range(1..=paths.div_ceil(4)));
        let mut found = contents(&scratch, "exp");
        let has_old_systems = found.extract_if(.., |name, _| name.contains(".1/")).count() > 0;
        assert!(found == *(if has_old_systems { &new } else { &old }));
    }
    scratch.ok(&run(NEW, "exp"));
    scratch.ok("prune exp");
    assert_eq!(contents(&scratch, "exp"), new);
    assert_eq!(scratch.sh("find exp -name '.*'").0, "exp/.pronomix.lock\n");
}

#[test]
fn a_write_that_fails_at_any_stage_keeps_the_earlier_run_and_the_finished_stages() {
    let scratch = Scratch::with_sample();
    scratch.ok(&run(OLD, "exp"));
    let (old, blocks) = (contents(&scratch, "exp"), |name| scratch.bytes(name).len() / 512);
    let limits = [
        0,
        blocks("exp/models/anaphora/network.safetensors") - 1,
        blocks("exp/report.html") * 9 / 10,
    ];
    assert!(limits[1] < limits[2]);
    let again = run("--set order=4 --set epochs=2", "exp");
    for limit in limits {
        scratch.sh_refuses(&format!("ulimit -f {limit}; pronomix {again}"), "cannot write");
        assert_eq!(contents(&scratch, "exp"), old);
    }
    assert_eq!(scratch.notes(&again).matches("is up to date").count(), 2);
    assert_eq!(
        scratch.ok("predict --model exp test.en-fr.data --device cpu"),
        scratch.text("exp/predictions.txt")
    );
}

#[test]
fn a_write_that_fails_in_training_names_the_users_folder_and_the_cause_once() {
    let scratch = Scratch::with_sample();
    let before = scratch.names(".");
    for (system, name) in
        [("lm", "model"), ("linear", "model"), ("linear --checkpoint-every 0", "model.checkpoint")]
    {
        let train =
            format!("ulimit -f 4; pronomix train {system} --train train.en-fr.data --out model");
        let said = scratch.sh_refuses(&train, &format!("cannot write {name}: File too large"));
        assert_eq!((said.matches("too large").count(), &scratch.names(".")), (1, &before));
    }
}

#[test]
fn of_two_runs_into_one_folder_the_second_is_refused() {
    let scratch = Scratch::with_sample();
    let endless = run("--set epochs=1000000 --set patience=0", "exp");
    let first = scratch.run_until(&endless, || scratch.path("exp/.pending").exists());
    let second = scratch.shell(&format!("pronomix {}", run(OLD, "exp"))).output().unwrap();
    assert!(kill(first));
    assert!(String::from_utf8_lossy(&second.stderr).contains("another run is writing here"));
    scratch.ok(&run(OLD, "exp"));
}

#[test]
fn a_closed_pipe_costs_no_file_and_is_no_error() {
    let scratch = Scratch::with_sample();
    for (arguments, file) in [
        (run(OLD, "exp"), "exp/predictions.txt"),
        ("predict --model exp dev.en-fr.data --posteriors - --out answers".into(), "answers"),
        ("lm estimate train.en-fr.data --arpa - --out model".into(), "model"),
        ("tune --gold dev.en-fr.data exp/dev.lm.csv exp/dev.anaphora.csv --held-out - --out weights".into(), "weights"),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.shell(&format!("pronomix {arguments}"));
        let status = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert!(status.success() && !scratch.bytes(file).is_empty(), "{arguments}");
    }
}

#[test]
fn no_command_writes_over_what_it_reads() {
    let scratch = Scratch::with_sample();
    scratch.ok(&run(OLD, "exp"));
    scratch.put("pair.toml", include_str!("../../task/pairs/en-fr.toml"));
    scratch.sh("cp dev.en-fr.data exp/predictions.txt; ln -s dev.en-fr.data link");
    scratch.put("new.checkpoint", "another program's");
    let before = contents(&scratch, ".");
    for arguments in [
        "predict --model exp dev.en-fr.data --out link",
        "predict --model exp dev.en-fr.data --out dev.en-fr.doc-ids",
        "predict --model exp dev.en-fr.data --posteriors exp/weights.toml",
        "compare --gold dev.en-fr.data exp/models/lm --html exp/models/lm/ngrams.bin",
        "lm convert exp/models/lm exp/models/lm/ngrams.bin",
        "rewrite --pair pair.toml dev.en-fr.data --out ./pair.toml",
        "tune --pair pair.toml --gold dev.en-fr.data exp/dev.lm.csv --out pair.toml",
        "train lm --pair en-fr --lm exp/models/lm/ngrams.bin --out exp/models/lm",
        "train baseline --pair en-fr --lm exp/models/lm --out exp/models/lm/",
        "train anaphora --train dev.en-fr.data --init exp/models/anaphora --out exp/models/anaphora",
        "run --train train.en-fr.data --dev dev.en-fr.data --test exp/predictions.txt --out exp",
    ] {
        scratch.refuses(arguments, "overwrite an input");
    }
    scratch
        .refuses("predict --model exp dev.en-fr.data --out new --posteriors ./new", "are the same");
    scratch
        .refuses("train linear --train dev.en-fr.data --out new", "not a checkpoint of pronomix");
    assert_eq!(contents(&scratch, "."), before);
    scratch.put("exp/models/lm/notes.txt", "mine");
    scratch.ok(&run(NEW, "exp"));
    assert_eq!(scratch.text("exp/models/lm.1/notes.txt"), "mine");
}

#[test]
fn a_model_with_any_file_cut_or_changed_is_refused_or_predicts_the_same() {
    let scratch = Scratch::with_sample();
    scratch.ok(&run(&format!("{OLD} --set combine.method=stacking"), "exp"));
    let mut cases = [
        "model.toml",
        "weights.toml",
        "models/lm/model.toml",
        "models/lm/ngrams.bin",
        "models/anaphora/network.safetensors",
    ]
    .map(|file| ("exp", file))
    .to_vec();
    if cfg!(feature = "kenlm") {
        scratch.sh("pronomix lm convert exp/models/lm m.kenlm && pronomix train lm --pair en-fr --lm m.kenlm --out wrapped");
        cases.push(("wrapped", "ngrams.bin"));
    }
    for (model, file) in cases {
        let (name, predict) = (
            format!("{model}/{file}"),
            format!("pronomix predict --model {model} dev.en-fr.data --device cpu --posteriors -"),
        );
        let (whole, expected) = (scratch.bytes(&name), scratch.sh(&predict).0);
        for at in (1..whole.len()).step_by(whole.len() / 12) {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            // Weights may be edited, so only their end is guarded.
            for bytes in [&whole[..at], &changed].into_iter().take(if file == "weights.toml" {
                1
            } else {
                2
            }) {
                scratch.put(&name, bytes);
                let output = scratch.shell(&predict).output().unwrap();
                assert!(
                    output.status.code() == Some(2) || output.stdout == expected.as_bytes(),
                    "{name} at {at}"
                );
            }
        }
        scratch.put(&name, whole);
    }
}
