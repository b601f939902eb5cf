//! The user's own system in a recipe: as commands, and as finished tables.

use crate::harness::Scratch;

const RUN: &str = "run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data \
                   --recipe recipe.toml --out \"it's a run\"";

/// Its model is the most frequent class, which it then gives to every gap.
const MAJORITY: &str = r#"
case $1 in
fit) echo fitted >> log; cut -f1 "$2" | tr ' ' '\n' | grep . | sort | uniq -c | sort -rn | awk 'NR == 1 { print $2 }' > "$3" ;;
predict) cut -f1,2 "$3" | grep '[a-zA-Z]' >> seen
    awk -F'\t' -v best="$(cat "$2")" 'BEGIN { n = split("ce elle elles il ils cela on OTHER", c, " ")
        for (i = 1; i <= n; i++) { head = head "," c[i]; row = row "," (c[i] == best) }; print "line,gap" head }
        { for (gap = gsub(/REPLACE_/, "", $4); gap > 0; gap--) print NR "," gap row }' "$3" ;;
esac"#;

fn with_recipe(kind: &str, settings: &str) -> Scratch {
    let scratch = Scratch::with_sample();
    scratch.put("mine.sh", MAJORITY);
    put_recipe(&scratch, kind, settings);
    scratch
}

fn put_recipe(scratch: &Scratch, kind: &str, settings: &str) {
    let own =
        format!("[[system]]\nkind = \"{kind}\"\nname = \"mine\"\nsettings = {{ {settings} }}\n");
    scratch.put("recipe.toml", own + "[[system]]\nkind = \"lm\"\n");
}

const COMMANDS: &str =
    r#"fit = "sh mine.sh fit {train} {model}", predict = "sh mine.sh predict '{model}' {input}""#;

#[test]
fn a_command_predicts_blind_and_learns_again_in_each_run() {
    let scratch = with_recipe("command", COMMANDS);
    scratch.ok(RUN);
    let (scores, best) =
        (scratch.json("it's a run/scores.json"), scratch.text("it's a run/models/mine/model.bin"));
    let gold = scratch.sh("cut -f1 test.en-fr.data").0;
    let right = gold.split_whitespace().filter(|class| *class == best.trim()).count();
    assert!(right > 0 && scores["test"]["mine"]["correct"] == right);
    assert_eq!(scratch.text("seen"), "");

    scratch.ok(RUN);
    assert_eq!(scratch.text("log"), "fitted\nfitted\n");
    assert_eq!(scratch.names("it's a run/models"), ["lm", "mine"]);
    scratch.put("mine.sh", MAJORITY.replace("sort -rn", "sort -n"));
    scratch.ok(RUN);
    assert_ne!(scratch.text("it's a run/models/mine/model.bin"), best);
    assert_eq!(scratch.text("it's a run/models/mine.1/model.bin"), best);
}

#[test]
fn a_command_may_write_files_that_start_with_the_name_of_its_model() {
    let commands = r#"fit = "touch {model}; sh mine.sh fit {train} {model}.vocab", predict = "sh mine.sh predict {model}.vocab {input}""#;
    let scratch = with_recipe("command", commands);
    scratch.ok(RUN);
    scratch.ok(RUN);
    let predicted = scratch.ok("predict --model \"it's a run\" test.en-fr.data --allow-commands");
    assert_eq!(predicted, scratch.text("it's a run/predictions.txt"));
    put_recipe(
        &scratch,
        "command",
        &commands
            .replace("touch {model}", "touch {model} {model}/../vocab")
            .replace("{model}/..", "\\\"$(dirname {model})\\\""),
    );
    scratch.refuses(RUN, "training wrote the file vocab beside the model");
}

#[test]
fn a_kill_leaves_no_copy_of_the_files_that_a_command_was_given() {
    let scratch = Scratch::with_sample();
    scratch.sh("mkdir tmp");
    // Whatever outlives pronomix holds the descriptor 3, so `cat` ends only after it.
    let train =
        "pronomix train command --train train.en-fr.data --predict 'cat {input}' --out mine";
    scratch.sh(&format!("TMPDIR=tmp {train} --fit 'cp {{train}} seen; kill -9 $PPID' 3>&1 | cat"));
    assert!(scratch.path("seen").exists() && scratch.names("tmp").is_empty());
}

#[test]
fn finished_tables_start_from_the_recipes_folder_and_predict_no_other_text() {
    let scratch = with_recipe("tables", r#"dev_table = "dev.csv", test_table = "test.csv""#);
    scratch.sh("mkdir own; mv recipe.toml own; echo wrong | tee dev.csv > test.csv");
    scratch.ok("train lm --train train.en-fr.data --out lm");
    for set in ["dev", "test"] {
        scratch.ok(&format!("predict --model lm {set}.en-fr.data --posteriors own/{set}.csv"));
    }
    scratch.ok(&RUN.replace("recipe.toml", "own/recipe.toml"));
    scratch.ok("train tables --train train.en-fr.data --dev dev.en-fr.data --dev-table own/dev.csv --test-table own/test.csv --test-file test.en-fr.data --out alone");
    scratch.put("other.en-fr.data", scratch.text("test.en-fr.data").replace("le|", "un|"));
    for model in ["\"it's a run\"", "alone"] {
        scratch.ok(&format!("predict --model {model} test.en-fr.data"));
        scratch
            .refuses(&format!("predict --model {model} other.en-fr.data"), "the text of neither");
    }
}

#[test]
fn a_stored_command_runs_only_if_it_is_allowed() {
    let scratch = with_recipe("command", COMMANDS);
    scratch.ok(RUN);
    scratch.sh("rm seen");
    for arguments in [
        "predict --model \"it's a run\" test.en-fr.data",
        "predict --model \"it's a run/models/mine\" test.en-fr.data",
        "compare --gold test.en-fr.data \"it's a run\"",
        "audit --model \"it's a run\" --source a --translation b",
    ] {
        scratch.refuses(arguments, "if you trust it, give --allow-commands");
    }
    assert!(!scratch.path("seen").exists());
    let predicted = scratch.ok("predict --model \"it's a run\" test.en-fr.data --allow-commands");
    assert_eq!(predicted, scratch.text("it's a run/predictions.txt"));
}

#[test]
fn a_command_that_fails_is_named() {
    let scratch = Scratch::with_sample();
    for (settings, message) in [
        (r#"predict = "true""#, "the setting `predict` lacks {input}"),
        (r#"predict = "cat {model} {input}""#, "give a command `fit` that writes it"),
        (r#"fit = "true {model}", predict = "cat {input}""#, "wrote no file at {model}"),
        (r#"predict = "exit 3 # {input}""#, "`exit 3 # {input}` failed, with exit status: 3"),
        (r#"predict = "true {input}""#, "the output of `true {input}`: no row for"),
    ] {
        put_recipe(&scratch, "command", settings);
        scratch.refuses(RUN, message);
    }
}

#[test]
fn finished_tables_join_the_mix_and_are_read_anew_by_each_run() {
    let scratch = with_recipe("tables", r#"dev_table = "dev.csv", test_table = "test.csv""#);
    scratch.refuses(RUN, "cannot read dev.csv");
    for order in [1, 3] {
        scratch.ok(&format!("train lm --train train.en-fr.data --order {order} --out lm"));
        for set in ["dev", "test"] {
            scratch.ok(&format!("predict --model lm {set}.en-fr.data --posteriors {set}.csv"));
        }
        scratch.ok(RUN);
        for set in ["dev", "test"] {
            let [found, given] = [format!("it's a run/{set}.mine.csv"), format!("{set}.csv")];
            crate::harness::assert_alike(&scratch.text(&found), &scratch.text(&given), 1e-6);
        }
    }
    scratch.sh("mv dev.csv other.csv && mv test.csv dev.csv && mv other.csv test.csv");
    scratch.refuses(RUN, "dev.csv:");
    let predicted = scratch.ok("predict --model \"it's a run\" test.en-fr.data");
    assert_eq!(predicted, scratch.text("it's a run/predictions.txt"));
}

#[test]
fn tune_prints_as_json_what_it_stores() {
    let scratch = Scratch::with_sample();
    scratch.ok("run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe ngrams --out exp");
    scratch.ok("tune exp --json --out weights.toml --held-out held.csv > tuned.json");
    scratch.ok("compare --gold dev.en-fr.data held.csv --resamples 100 --json > held.json");
    let (tuned, held) = (scratch.json("tuned.json"), scratch.json("held.json"));
    assert_eq!(tuned["held_out"]["value"], held["systems"][0]["scores"]["macro_recall"]);
    let stored: toml::Table = scratch.text("weights.toml").parse().unwrap();
    assert_eq!(tuned["weights"]["system"], serde_json::json!(stored["system"]));
    scratch.refuses("tune exp --json --out -", "--json takes standard output");
}
