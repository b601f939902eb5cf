//! Experiments of many runs, and the settings that they are made for.

use crate::harness::Scratch;

const DATA: &str =
    "--train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --set combine.folds=2";

#[test]
fn each_variant_is_the_run_that_it_stands_for_and_only_what_changes_is_trained() {
    let scratch = Scratch::with_sample();
    let vary = |orders: &str| {
        scratch.sh(&format!(
            "pronomix run {DATA} --recipe ngrams --vary lm.order={orders} --out study"
        ))
    };
    let trained = |notes: &str| {
        ["lm", "baseline"].map(|name| notes.matches(&format!("training {name}")).count())
    };
    let (table, notes) = vary("2,3");
    assert_eq!(trained(&notes), [2, 1]);
    assert_eq!(trained(&vary("2,3,4").1), [1, 0]);

    scratch.ok(&format!("run {DATA} --recipe ngrams --set lm.order=3 --out single"));
    assert!(scratch.bytes("single/scores.json") == scratch.bytes("study/lm.order=3/scores.json"));
    let (single, study) = (scratch.json("single/scores.json"), scratch.json("study/study.json"));
    let (variant, held_out) =
        (&study["variants"][1], &single["held_out"]["combined"]["macro_recall"]);
    assert_eq!(variant["test"]["lm"]["accuracy"]["mean"], single["test"]["lm"]["accuracy"]);
    assert_eq!(&variant["dev"]["combined"]["macro_recall"]["mean"], held_out);
    assert!(table.contains(&format!("{:.2}", 100.0 * held_out.as_f64().unwrap())), "{table}");
    assert!(scratch.text("study/study.svg").contains("baseline, test"));

    scratch.sh("rm -r study/lm.order=2");
    assert_eq!(
        scratch.ok("predict --model study/lm.order=3 test.en-fr.data"),
        scratch.text("single/predictions.txt")
    );
}

#[test]
fn a_mistake_in_any_variant_is_refused_before_training() {
    let scratch = Scratch::with_sample();
    for (flags, expected) in [
        ("--vary lm.order=2,99", "order"),
        ("--vary colour=1,2", "has `colour`"),
        ("--vary order=2,", "a value is missing"),
        ("--vary order=2 --vary order=3", "varied twice"),
        ("--vary lm.prune=[0,1],x", "cannot be \"x\""),
    ] {
        scratch.refuses(&format!("run {DATA} --recipe ngrams {flags} --out study"), expected);
        assert!(!scratch.path("study").exists());
    }
    scratch
        .refuses(&format!("run {DATA} --recipe ngrams --repeat 2 --out ."), "not made by --repeat");
}

#[cfg(feature = "networks")]
#[test]
fn repeats_share_no_seed_and_give_the_mean_and_deviation() {
    let scratch = Scratch::with_sample();
    let flags = "--recipe fast --set epochs=1 --seeds 2 --repeat 3 --device cpu --json";
    let (printed, notes) = scratch.sh(&format!("pronomix run {DATA} {flags} --out study"));
    assert_eq!(
        (printed, notes.matches("training lm").count()),
        (scratch.text("study/study.json"), 1)
    );
    let each = [1, 2, 3].map(|repeat| {
        let card: toml::Table = scratch.text(&format!("study/repeat-{repeat}/models/linear/model.toml")).parse().unwrap();
        assert_eq!(card["settings"]["seed"].as_integer(), Some(2 * repeat - 1));
        scratch.json(&format!("study/repeat-{repeat}/scores.json"))["test"]["linear"]["macro_recall"].as_f64().unwrap()
    });
    let [a, b, c] = each;
    let deviation = (((a - b).powi(2) + (b - c).powi(2) + (a - c).powi(2)) / 6.0).sqrt();
    let found = &scratch.json("study/study.json")["variants"][0]["test"]["linear"]["macro_recall"];
    assert!((found["mean"].as_f64().unwrap() - (a + b + c) / 3.0).abs() < 1e-12);
    assert!(deviation > 0.0 && (found["deviation"].as_f64().unwrap() - deviation).abs() < 1e-12);
}

#[test]
fn a_system_learns_from_the_files_that_its_recipe_gives_it() {
    let scratch = Scratch::with_sample();
    scratch.sh("mkdir own; head -300 train.en-fr.data > own/few.en-fr.data");
    scratch.put("own/recipe.toml", "[[system]]\nkind = 'lm'\nname = 'few'\ntrain = ['few.en-fr.data']\n[[system]]\nkind = 'lm'");
    let run = format!("run {DATA} --recipe own/recipe.toml --out exp");
    scratch.ok(&run);
    for (name, file) in [("few", "own/few"), ("lm", "train")] {
        scratch.ok(&format!("train lm --train {file}.en-fr.data --out alone"));
        assert!(
            scratch.bytes("alone/ngrams.bin")
                == scratch.bytes(&format!("exp/models/{name}/ngrams.bin"))
        );
    }
    let notes = scratch.notes(&format!("{run} --set few.train=train.en-fr.data"));
    assert!(notes.contains("training few") && !notes.contains("training lm"), "{notes}");
    assert_eq!(scratch.text("exp/test.few.csv"), scratch.text("exp/test.lm.csv"));
}

#[test]
fn without_the_source_pronoun_the_model_is_that_of_the_target_alone() {
    let scratch = Scratch::with_sample();
    scratch.sh(
        "pronomix rewrite train.en-fr.data --out aware.txt; sed -E 's/[A-Za-z]+ REPLACE_/REPLACE_/g' aware.txt > plain.txt
         for text in aware plain; do pronomix lm estimate -o 6 $text.txt --out $text.bin; done",
    );
    scratch.ok("train lm --train train.en-fr.data --source-pronoun false --out ablated");
    assert!(scratch.bytes("ablated/ngrams.bin") == scratch.bytes("plain.bin"));
    for (model, flag) in [("aware", true), ("aware", false), ("plain", true), ("plain", false)] {
        let said = scratch.notes(&format!(
            "train lm --pair en-fr --lm {model}.bin --source-pronoun {flag} --out given"
        ));
        assert_eq!(
            said.contains(&format!("give --source-pronoun {}", !flag)),
            flag != (model == "aware"),
            "{said}"
        );
    }
    let predict =
        |model| scratch.ok(&format!("predict --model {model} dev.en-fr.data --posteriors -"));
    assert_eq!(predict("given"), predict("ablated"));
}
