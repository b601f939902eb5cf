//! Running and training into a folder again: after a kill, beside a rival, and over damage.

use std::io::Write;
use std::process::Stdio;

use rand::{RngExt, SeedableRng};

use crate::harness::Scratch;

const RUN: &str = "run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data";

/// The checksum and name of each file in a folder, but for the hidden ones and for the systems that
/// its run has no table of.
fn contents(scratch: &Scratch, folder: &str) -> String {
    let list = format!("cd {folder} && find * -type f ! -name '.*' | sort | xargs sha256sum");
    let is_used = |line: &&str| {
        let system = line.split_once(" models/").and_then(|(_, path)| path.split_once('/'));
        system.is_none_or(|(name, _)| scratch.path(&format!("{folder}/dev.{name}.csv")).exists())
    };
    scratch.sh(&list).0.split_inclusive('\n').filter(is_used).collect()
}

fn hidden(scratch: &Scratch) -> String {
    scratch.sh("find . -mindepth 1 -name '.*' ! -name .pronomix.lock").0
}

/// Alternates between two commands that fill `out`, and kills each at a random one of the paths
/// that it makes.
fn kill_at_random(commands: [String; 2], kills: usize) {
    let scratch = Scratch::with_sample();
    let mut paths = [0; 2];
    let results = [0, 1].map(|which| {
        paths[which] = scratch.kill_after_new_paths(&commands[which], usize::MAX).unwrap();
        contents(&scratch, "out")
    });
    assert_ne!(results[0], results[1]);
    scratch.ok("prune out");
    let (mut counts, mut rng) = ([0; 2], rand_chacha::ChaCha8Rng::seed_from_u64(1));
    while counts[0] + counts[1] < kills {
        let next = usize::from(contents(&scratch, "out") == results[0]);
        let most = rng.random_range(0..=paths[next]);
        let was_killed = scratch.kill_after_new_paths(&commands[next], most).is_none();
        let found = contents(&scratch, "out");
        assert!(results.contains(&found), "{found}");
        counts[usize::from(found == results[next])] += usize::from(was_killed);
        scratch.ok(&commands[next]);
        assert_eq!(
            (contents(&scratch, "out"), hidden(&scratch)),
            (results[next].clone(), String::new())
        );
        scratch.ok("prune out");
    }
    println!("{} kills left the old result, and {} the new one", counts[0], counts[1]);
}

/// `PRONOMIX_KILLS` asks for more kills than the 10 of every day.
fn kills() -> usize {
    std::env::var("PRONOMIX_KILLS").map_or(10, |count| count.parse().unwrap())
}

/// Its one system is named as none of the recipe `ngrams` is.
const OTHER_RECIPE: &str = "[[system]]\nkind = 'lm'\nname = 'bigrams'\nsettings = { order = 2 }\n";

#[test]
fn a_killed_run_leaves_the_old_result_or_the_new_one() {
    let recipe = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&recipe, OTHER_RECIPE).unwrap();
    let recipes = ["ngrams", recipe.path().to_str().unwrap()];
    kill_at_random(recipes.map(|recipe| format!("{RUN} --recipe {recipe} --out out")), kills());
}

#[test]
fn a_killed_training_leaves_the_old_system_or_the_new_one() {
    let other = if cfg!(feature = "networks") {
        "linear --device cpu --checkpoint-every 0"
    } else {
        "baseline"
    };
    kill_at_random(
        ["lm", other].map(|kind| format!("train {kind} --train train.en-fr.data --out out")),
        kills(),
    );
}

#[test]
fn a_rerun_leaves_nothing_stale_and_keeps_what_is_not_its_own() {
    let scratch = Scratch::with_sample();
    scratch.put("other.toml", OTHER_RECIPE);
    scratch.sh("mkdir exp; touch exp/.DS_Store");
    scratch.ok(&format!("{RUN} --recipe ngrams --out exp"));
    scratch.ok("train lm --train train.en-fr.data --out exp/models/mine");
    scratch.sh("echo mine > exp/notes; touch exp/models/lm/.DS_Store");
    scratch.ok(&format!("{RUN} --recipe other.toml --out exp"));
    scratch.ok("prune exp");
    assert_eq!(scratch.names("exp/models"), ["bigrams", "mine"]);
    scratch.sh("rm -r exp/models/mine exp/notes");
    scratch.ok(&format!("{RUN} --recipe other.toml --out fresh"));
    assert_eq!(contents(&scratch, "exp"), contents(&scratch, "fresh"));

    // A shell that is in the folder sees the new result.
    let inside = format!(
        "cd exp && pronomix {} --recipe ngrams --out . > /dev/null && ls models",
        RUN.replace(" tr", " ../tr").replace(" dev", " ../dev").replace(" te", " ../te")
    );
    assert_eq!(scratch.sh(&inside).0, "baseline\nbigrams\nlm\n");
}

#[test]
fn a_damaged_system_is_trained_again_and_clutter_is_passed_over() {
    let scratch = Scratch::with_sample();
    let run = format!("{RUN} --recipe ngrams --out exp");
    scratch.ok(&run);
    let whole = contents(&scratch, "exp");
    for (damage, is_retrained) in [
        ("touch .DS_Store ._model.toml", false),
        (": > model.toml", true),
        ("echo junk > model.toml", true),
        ("rm model.toml", true),
        (": > ngrams.bin", true),
        (
            "mkdir -p ../../.pending/models/lm; echo junk | tee model.toml > ../../.pending/models/lm/model.toml",
            true,
        ),
    ] {
        scratch.sh(&format!("cd exp/models/lm; {damage}"));
        assert_eq!(scratch.notes(&run).contains("training lm"), is_retrained, "{damage}");
        assert_eq!(contents(&scratch, "exp"), whole);
        scratch.ok("prune exp");
        assert_eq!(scratch.names("exp/models"), ["baseline", "lm"]);
    }
    scratch.sh("cp -r exp/models/lm lm; : > lm/model.toml; touch lm/Thumbs.db; mkdir foreign; echo a=1 > foreign/model.toml");
    scratch.ok("train lm --train train.en-fr.data --out lm");
    scratch.refuses(
        "train lm --train train.en-fr.data --out foreign",
        "other than a trained system: model.toml",
    );
    scratch.refuses("train lm --pair en-fr --lm - --out lm < lm/ngrams.bin", "overwrite an input");
}

#[test]
fn of_two_trainings_into_one_folder_the_second_is_told_so() {
    let scratch = Scratch::with_sample();
    let train = "train lm --train train.en-fr.data --out lm";
    let mut first = scratch.shell(&format!("exec pronomix {train} --text - 2> /dev/null"));
    let mut first = first.stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so that training has begun when this returns.
    first.stdin.as_mut().unwrap().write_all("a b\n".repeat(1 << 16).as_bytes()).unwrap();
    scratch.refuses(train, "another run is writing here");
    scratch.ok("train lm --train train.en-fr.data --out beside");
    drop(first.stdin.take());
    assert!(first.wait().unwrap().success());
    assert_eq!(hidden(&scratch), "");
}

#[test]
fn training_warns_of_a_corpus_without_links() {
    let scratch = Scratch::with_sample();
    scratch.sh("cut -f 1-4 train.en-fr.data > bare.en-fr.data");
    let warns = |file: &str| {
        scratch.notes(&format!("train lm --train {file} --out lm")).contains("without links")
    };
    assert!(warns("bare.en-fr.data") && !warns("train.en-fr.data"));
}

#[test]
fn a_new_report_replaces_the_plots_of_the_old_one() {
    let scratch = Scratch::with_sample();
    scratch.ok("train lm --train train.en-fr.data --out lm");
    let compare = |more: &str| {
        scratch.notes(&format!("compare --gold dev.en-fr.data --resamples 100 {more}"))
    };
    compare("old=lm other=lm --breakdown length --html report.html");
    scratch.put("report.plots/drawn-by-me.svg", "");
    assert!(
        compare("kept=lm --plots report.plots")
            .contains("is from an earlier comparison, and stays")
    );
    compare("new=lm --html report.html");
    compare("new=lm --html fresh.html");
    scratch.sh("mv report.plots/drawn-by-me.svg .");
    assert_eq!(scratch.names("report.plots"), scratch.names("fresh.plots"));
}
