//! `train`: settings, outside models, and interruptions.

use crate::harness::{Scratch, assert_alike, kill, wait_until};

const DATA: &str = "--train train.en-fr.data --dev dev.en-fr.data";

#[test]
fn a_model_from_elsewhere_is_wrapped_in_any_format() {
    let scratch = Scratch::with_sample();
    scratch.ok("train lm --train train.en-fr.data --out own");
    scratch.sh(
        "pronomix rewrite - < train.en-fr.data | pronomix lm estimate --arpa m.arpa.gz --out m.bin",
    );
    let mut models = vec!["m.arpa.gz", "m.bin"];
    if cfg!(feature = "kenlm") {
        scratch.ok("lm convert m.bin m.kenlm");
        models.push("m.kenlm");
    }
    for model in models {
        scratch.ok(&format!("train lm --pair en-fr --lm {model} --out wrapped"));
        std::fs::rename(scratch.path(model), scratch.path("moved")).unwrap();
        assert_alike(&scratch.dev_table("wrapped"), &scratch.dev_table("own"), 1e-6);
    }
    scratch.refuses(
        "train lm --pair en-de --lm moved --out wrong",
        "no REPLACE_<class> token for any pronoun of en-de",
    );
    assert!(scratch.names(".").iter().all(|name| name != "wrong" && !name.starts_with('.')));
}

#[test]
fn plain_text_joins_the_training_stream() {
    let scratch = Scratch::with_sample();
    scratch.put("more.txt", "le bateau couler .\n");
    scratch
        .ok("train lm --train train.en-fr.data --text more.txt --order 3 --prune 0 0 1 --out lm");
    scratch.sh("pronomix rewrite train.en-fr.data | pronomix lm estimate -o 3 --prune 0 0 1 - more.txt --out m.bin");
    assert!(scratch.bytes("lm/ngrams.bin") == scratch.bytes("m.bin"));
    assert!(scratch.ok("lm query lm more.txt").contains("OOVs:\t0"));
}

#[test]
fn flags_override_a_settings_file_and_both_are_stored() {
    let scratch = Scratch::with_sample();
    scratch.put(
        "s.toml",
        "\u{feff}gru = 6\r\nepochs = 9\r\nlearning-rate = 0.01\r\nbalance = 'loss'\r\n",
    );
    let notes = scratch.notes(&format!("train attention {DATA} --device cpu --settings s.toml --epochs 1 --mark-pronoun --seeds 2 --out net"));
    assert!(notes.contains("over 2 seeds: dev macro-R"), "{notes}");
    assert!(notes.contains("to epoch 1.0, step 21, loss"), "{notes}");
    let card: toml::Table = scratch.text("net/model.toml").parse().unwrap();
    let stored = ["gru", "epochs", "learning_rate", "balance", "mark_pronoun", "batch"]
        .map(|key| card["settings"][key].to_string());
    assert_eq!(stored, ["6", "1", "0.01", "\"loss\"", "true", "80"]);
    let curve = scratch.text("net/curve.csv");
    assert_eq!(curve.lines().map(|line| &line[..4]).collect::<Vec<_>>(), ["seed", "1,21", "2,21"]);

    scratch.ok(&format!(
        "train attention {DATA} --device cpu --init net --learning-rate 0 --out same"
    ));
    assert_eq!(scratch.dev_table("same"), scratch.dev_table("net"));
    scratch.refuses(
        &format!("train attention {DATA} --init net --gru 7 --out other"),
        "keeps its kind and sizes",
    );
    scratch.put("s.toml", "gru = 6\nepochs = \n");
    scratch.refuses(&format!("train attention {DATA} --settings s.toml --out other"), "s.toml:2:");
}

#[test]
fn a_killed_training_resumes_to_the_same_model() {
    let scratch = Scratch::with_sample();
    let train = format!(
        "train recurrent {DATA} --device cpu --gru 8 --embedding 8 --batch 16 --epochs 2 --check-every 20"
    );
    scratch.ok(&format!("{train} --out unbroken"));
    let resumable = format!("{train} --checkpoint-every 0 --out broken");
    let saved = || std::fs::read(scratch.path("broken.checkpoint")).ok();
    let mut kills = 0;
    wait_until(|| {
        let before = saved();
        kill(scratch.run_until(&resumable, || saved() != before));
        // A training that reached its end before the kill starts again.
        let has_ended = std::fs::remove_dir_all(scratch.path("broken")).is_ok();
        kills = if has_ended { 0 } else { kills + 1 };
        kills == 3
    });
    assert!(scratch.notes(&resumable).contains("resuming from"));
    for file in ["network.safetensors", "curve.csv"] {
        assert!(
            scratch.bytes(&format!("broken/{file}")) == scratch.bytes(&format!("unbroken/{file}"))
        );
    }
    assert!(scratch.names(".").iter().all(|name| !name.contains("checkpoint")));
}

#[test]
fn a_newer_model_or_one_for_another_pair_is_refused() {
    let scratch = Scratch::with_sample();
    scratch.ok("train lm --train train.en-fr.data --out lm");
    scratch.put("x.en-de.data", "\t\tit\tREPLACE_0\t\n");
    scratch.refuses("predict --model lm x.en-de.data", "lm is for en-fr");
    scratch.put("lm/model.toml", scratch.text("lm/model.toml").replace("format = 1", "format = 2"));
    scratch.refuses("predict --model lm dev.en-fr.data", "upgrade pronomix");
}

#[test]
fn sizes_that_cannot_fit_in_memory_are_refused() {
    let scratch = Scratch::with_sample();
    for sizes in ["recurrent --gru 8192", "anaphora --embedding 8192 --hidden 8192"] {
        let train = format!("pronomix train {sizes} {DATA} --device cpu --threads 2 --out m");
        scratch.sh_refuses(&format!("ulimit -v 1500000; {train}"), "MB of memory");
    }
}
