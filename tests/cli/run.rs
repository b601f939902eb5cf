//! The main job, whole and in stages.

use crate::harness::{Scratch, assert_alike};

const FILES: &str = "--train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data";

fn quick(more: &str) -> String {
    format!("run {FILES} --device cpu --set epochs=2 {more}")
}

fn blinded(text: &str) -> String {
    text.lines().map(|line| format!("\t\t{}\n", line.splitn(3, '\t').last().unwrap())).collect()
}

#[test]
fn the_demo_prints_table_one_and_leaves_a_run_folder() {
    let scratch = Scratch::new();
    let (printed, notes) = scratch.sh("pronomix demo --out exp");
    for expected in ["NN+LM (held out)", "elles", "Macro-F", "Macro-R", "λ = ", "model-written"] {
        assert!(printed.contains(expected), "{expected}\n{printed}");
    }
    assert!(notes.contains("networks run on "), "{notes}");
    assert!(!notes.contains("error") && !notes.contains("warning"), "{notes}");

    // Only the network can see the gender of a noun in the sentence before.
    let scores = scratch.json("exp/scores.json");
    let f_of_elle = |system: &str| scores["test"][system]["classes"][1]["f1"].as_f64().unwrap();
    assert!(f_of_elle("anaphora") > 0.7 && f_of_elle("combined") > 0.7 && f_of_elle("lm") < 0.5);

    let scored = scratch.ok("score exp/sample-test.en-fr.data exp/predictions.txt --json");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&scored).unwrap(),
        scores["test"]["combined"]
    );
    assert_eq!(
        scratch.ok("predict --model exp exp/sample-test.en-fr.data"),
        scratch.text("exp/predictions.txt")
    );
    let checksum = scratch.sh("sha256sum exp/sample-train.en-fr.data").0;
    assert!(scratch.text("exp/manifest.toml").contains(&checksum[..64]));
}

#[test]
fn the_stages_one_by_one_give_what_run_gives() {
    let scratch = Scratch::with_sample();
    let printed = scratch.ok(&quick("--seed 7 --out exp"));
    scratch.ok(
        "train anaphora --train train.en-fr.data --epochs 2 --seed 7 --device cpu --out anaphora",
    );
    scratch.ok("train lm --train train.en-fr.data --out lm");
    for (set, system) in [("dev", "anaphora"), ("dev", "lm"), ("test", "anaphora"), ("test", "lm")]
    {
        let table = format!("{set}.{system}.csv");
        scratch.ok(&format!(
            "predict --model {system} {set}.en-fr.data --device cpu --posteriors {table}"
        ));
        assert_eq!(scratch.text(&table), scratch.text(&format!("exp/{table}")));
    }
    let tuned =
        scratch.ok("tune --gold dev.en-fr.data dev.anaphora.csv dev.lm.csv --out weights.toml");
    assert_eq!(scratch.text("weights.toml"), scratch.text("exp/weights.toml"));
    assert!(
        tuned
            .lines()
            .skip(2)
            .take(11)
            .all(|line| printed.contains(line.trim_end_matches([' ', '*']))),
        "{tuned}"
    );

    let combine = "combine --weights weights.toml --input test.en-fr.data";
    let predictions =
        scratch.ok(&format!("{combine} test.anaphora.csv test.lm.csv --posteriors mixed.csv"));
    assert_eq!(predictions, scratch.text("exp/predictions.txt"));
    assert_alike(&scratch.text("mixed.csv"), &scratch.text("exp/test.combined.csv"), 1e-6);
    assert_eq!(scratch.ok(&format!("{combine} test.lm.csv test.anaphora.csv")), predictions);
    scratch.refuses(&format!("{combine} test.lm.csv"), "one table for each");
    scratch.refuses(&format!("{combine} dev.anaphora.csv dev.lm.csv"), "dev.anaphora.csv:");
}

#[test]
fn a_blind_test_file_gets_the_same_predictions_and_no_scores() {
    let scratch = Scratch::with_sample();
    scratch.ok(&quick("--out open"));
    scratch.put("test.en-fr.data", blinded(&scratch.text("test.en-fr.data")));
    let printed = scratch.ok(&quick("--out blind"));
    assert!(
        printed.contains("F-scores (%) on en-fr dev") && !printed.contains("en-fr test"),
        "{printed}"
    );
    assert!(scratch.json("blind/scores.json").get("test").is_none());
    assert_eq!(scratch.text("blind/test.combined.csv"), scratch.text("open/test.combined.csv"));

    scratch.refuses("train lm --train test.en-fr.data --out lm", "blind test file");
    scratch.refuses("rewrite test.en-fr.data", "pass --test");
}

#[test]
fn a_second_run_keeps_what_is_up_to_date_and_lambda_can_be_fixed() {
    let scratch = Scratch::with_sample();
    scratch.ok(&quick("--out exp"));
    assert_eq!(scratch.notes(&quick("--out exp --lambda 0")).matches("is up to date").count(), 2);
    assert_alike(&scratch.text("exp/test.combined.csv"), &scratch.text("exp/test.lm.csv"), 1e-6);

    let notes = scratch.notes(&quick("--out exp --set lm.order=3"));
    assert!(notes.contains("anaphora is up to date") && notes.contains("training lm"), "{notes}");
    scratch.put("train.en-fr.data", scratch.text("train.en-fr.data").replace("boat", "ship"));
    assert!(!scratch.notes(&quick("--out exp --set lm.order=3")).contains("up to date"));

    scratch.ok(&quick("--out exp --recipe kyoto --set gru=8 --set epochs=1"));
    let tables: Vec<_> =
        scratch.names("exp").into_iter().filter(|name| name.ends_with(".csv")).collect();
    assert_eq!(tables, ["dev.attention.csv", "test.attention.csv"]);
    assert_eq!(
        scratch.ok("predict --model exp test.en-fr.data --device cpu"),
        scratch.text("exp/predictions.txt")
    );
}

#[test]
fn a_malformed_line_in_any_file_stops_the_run_before_training() {
    for set in ["train", "dev", "test"] {
        let (scratch, name) = (Scratch::with_sample(), format!("{set}.en-fr.data"));
        let mut lines: Vec<_> = scratch.text(&name).lines().map(str::to_owned).collect();
        lines[399] += " 99-0";
        scratch.put(&name, lines.join("\n"));
        let said = scratch.refuses(&quick("--out exp"), &format!("{name}:400: the link `99-0`"));
        assert!(!said.contains("training") && !scratch.path("exp").exists());
    }
}

#[test]
fn bad_requests_are_refused_and_nothing_of_the_users_is_touched() {
    let scratch = Scratch::with_sample();
    let before = (scratch.names("."), scratch.text("dev.en-fr.data"));
    for (more, expected) in [
        ("--out .", "not a run folder"),
        ("--out dev.en-fr.data", "not a run folder"),
        ("--out exp --lambda 1.5", "from 0 to 1"),
        ("--out exp --pair en-de", "is not a class of en-de"),
        ("--out exp --pair en-it", "no such language pair"),
        ("--out exp --recipe turku", "no such recipe"),
        ("--out exp --set colour=red", "none of the systems"),
        ("--out exp --set lm.epochs=3", "`lm` has no setting `epochs`"),
        ("--out exp --set batch=0", "`batch` is 0"),
        ("--out exp --set link_activation=relu", "expected `sigmoid` or `softmax`"),
        ("--out exp --nn-train absent.en-fr.data", "cannot read absent.en-fr.data"),
        ("--out exp --doc-ids dev.en-fr.doc-ids", "no id for line 401"),
    ] {
        scratch.refuses(&quick(more), expected);
    }
    scratch.refuses(
        "train lm --train train.en-fr.data --out .",
        "something other than a trained system",
    );
    scratch.refuses("predict --model . dev.en-fr.data", "not a trained system");
    scratch.refuses("predict --model . dev.en-fr.data --out dev.en-fr.data", "overwrite an input");
    assert_eq!((scratch.names("."), scratch.text("dev.en-fr.data")), before);
}

#[test]
#[cfg(target_os = "linux")]
fn without_an_adapter_wgpu_is_an_error_and_auto_takes_the_cpu() {
    let scratch = Scratch::with_sample();
    let run = format!(
        "VK_ICD_FILENAMES=absent __EGL_VENDOR_LIBRARY_FILENAMES=absent pronomix run {FILES} --set epochs=1 --out exp"
    );
    scratch.sh_refuses(&format!("{run} --device wgpu"), "wgpu found no graphics adapter");
    let notes = scratch.sh(&run).1;
    let why = notes
        .lines()
        .find_map(|line| line.strip_prefix("networks run on the CPU")?.split_once("), as "));
    assert!(why.is_some(), "{notes}");
    scratch.refuses(&format!("run {FILES} --out exp --device wgpu:first"), "a card such as wgpu:0");
}

#[test]
fn the_official_files_are_found_by_name() {
    let scratch = Scratch::with_sample();
    scratch.ok(&quick("--out plain"));
    scratch.sh("mkdir wmt; gzip < train.en-fr.data > wmt/IWSLT15.en-fr.data.filtered.gz; cp train.en-fr.doc-ids wmt/IWSLT15.en-fr.doc-ids; \
                paste dev.en-fr.data dev.en-fr.doc-ids > wmt/TEDdev.en-fr.data.filtered; \
                cp test.en-fr.data wmt/WMT2016.en-fr.data.filtered.final; gzip < test.en-fr.doc-ids > wmt/WMT2016.en-fr.doc-ids.gz");
    scratch.ok("run --pair en-fr --data wmt --device cpu --set epochs=2 --out official");
    assert_eq!(scratch.text("official/scores.json"), scratch.text("plain/scores.json"));
    assert!(
        scratch
            .notes("predict --model official --device cpu - < dev.en-fr.data")
            .contains("- has no document ids")
    );
}

#[test]
fn null_subjects_and_a_users_own_pair_and_recipe_run_end_to_end() {
    let scratch = Scratch::new();
    let lines = "she\tshe|PRON\tAna canta\tAna|NOUN REPLACE_1 sing|VERB\t0-0 1-2\nthey\tthey|PRON\tcantan\tREPLACE_0 sing|VERB\t0-1\n";
    scratch.put("d", lines.repeat(30));
    scratch.put(
        "it-en.toml",
        "name = 'it-en'\nsource_pronouns = []\nclasses = ['she', 'they', 'OTHER']\n",
    );
    scratch.put(
        "recipe.toml",
        "[[system]]\nkind = 'recurrent'\nsettings = { gru = 8 }\n[[system]]\nkind = 'baseline'\n",
    );
    for more in ["--pair es-en", "--pair it-en.toml --recipe recipe.toml"] {
        scratch.ok(&format!(
            "run --train d --dev d --test d --allow-overlap --device cpu --out exp {more}"
        ));
        assert_eq!(scratch.text("exp/predictions.txt"), "she\nthey\n".repeat(30));
    }
}

#[test]
fn the_fast_recipe_sees_the_nouns_of_earlier_sentences() {
    let scratch = Scratch::with_sample();
    let f_of_elle = |more: &str| {
        scratch.ok(&format!("run {FILES} --device cpu --recipe fast --out exp {more}"));
        scratch.json("exp/scores.json")["test"]["combined"]["classes"][1]["f1"].as_f64().unwrap()
    };
    let (with, without) = (f_of_elle(""), f_of_elle("--set nouns=0"));
    assert!(with > 0.7 && without < 0.6, "{with} {without}");
}

#[test]
fn every_command_has_examples_in_its_help() {
    let scratch = Scratch::new();
    let commands = "demo,run,train lm,train baseline,train anaphora,train attention,train recurrent,train linear,train encoder,extract,check,completions,man,predict,tune,combine,score,compare,rewrite,lm estimate,lm query,lm convert,disambig";
    for command in commands.split(',') {
        let help = scratch.ok(&format!("{command} --help"));
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, examples)| examples.contains(&format!("pronomix {command} "))),
            "{help}"
        );
    }
}
