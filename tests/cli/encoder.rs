//! `train encoder` and its recipes, on a tiny encoder with random weights.

use crate::harness::{Scratch, assert_alike};

pub const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/tests/encoder/tiny");
const TRAIN: &str = "train encoder --train train.en-fr.data --dev dev.en-fr.data --device cpu";

fn with_encoder() -> Scratch {
    let scratch = Scratch::with_sample();
    scratch.sh(&format!("cp -r {TINY} tiny"));
    scratch
}

fn last_loss(scratch: &Scratch, model: &str) -> f64 {
    let curve = scratch.text(&format!("{model}/curve.csv"));
    curve.lines().last().unwrap().split(',').nth(3).unwrap().parse().unwrap()
}

#[test]
fn states_are_encoded_once_and_a_damaged_cache_changes_nothing() {
    let scratch = with_encoder();
    let train = |more: &str| scratch.notes(&format!("{TRAIN} --encoder tiny {more}"));
    let notes = train("--gaps 400 --out first");
    assert!(
        notes.contains("class-balanced 400 of") && notes.contains("encoding 400 gaps"),
        "{notes}"
    );
    assert!(!train("--gaps 400 --layers 1 --seed 2 --out other").contains("encoding"));

    scratch.sh("for file in cache/*/*/[0-7]?/*; do printf x | dd of=$file bs=1 seek=9 conv=notrunc 2>&1; done");
    assert!(train("--gaps 400 --out again").contains("encoding"));
    assert_alike(&scratch.dev_table("again"), &scratch.dev_table("first"), 1e-3);

    assert!(train("--gaps 400 --precision int16 --out rounded").contains("encoding 400 gaps"));
    assert!(!train("--gaps 400 --precision int16 --out cached").contains("encoding"));
    assert_eq!(scratch.dev_table("cached"), scratch.dev_table("rounded"));
    assert_alike(&scratch.dev_table("rounded"), &scratch.dev_table("first"), 0.02);

    let uncached = scratch.sh("PRONOMIX_CACHE=dev.en-fr.data pronomix predict --model first dev.en-fr.data --device cpu --posteriors -");
    assert!(uncached.1.contains("going on without the cache"));
    assert_alike(&uncached.0, &scratch.dev_table("first"), 1e-3);
}

#[test]
fn fine_tuning_fits_better_and_can_be_continued() {
    let scratch = with_encoder();
    let train = format!("{TRAIN} --encoder tiny --gaps 300 --epochs 12 --head-learning-rate 0.02");
    scratch.ok(&format!("{train} --tuned-layers 2 --learning-rate 0 --out still"));
    scratch.ok(&format!("{train} --tuned-layers 2 --learning-rate 0.005 --out tuned"));
    let [still, tuned] = ["still", "tuned"].map(|model| last_loss(&scratch, model));
    assert!(tuned < still - 0.1, "{still} {tuned}");

    let unmoved = "--learning-rate 0 --head-learning-rate 0 --epochs 1";
    scratch.ok(&format!("{TRAIN} --init tuned {unmoved} --out same"));
    assert_alike(&scratch.dev_table("same"), &scratch.dev_table("tuned"), 1e-6);
    scratch.refuses(&format!("{train} --tuned-layers 4 --out deep"), "from 0 to 3");
    scratch.refuses(
        &format!("{train} --tuned-layers 1 --source-before 99 --out long"),
        "this encoder takes 80",
    );
}

#[test]
fn a_model_knows_its_encoder_when_that_moves_or_changes() {
    let scratch = with_encoder();
    scratch.ok(&format!("{TRAIN} --encoder tiny --gaps 50 --out head"));
    let expected =
        scratch.sh("mkdir away; cd away; pronomix predict --model ../head ../dev.en-fr.data").0;
    scratch.refuses(
        "predict --model head dev.en-fr.data --out tiny/config.json",
        "overwrite an input",
    );
    scratch.sh("mv tiny moved");
    scratch.refuses("predict --model head dev.en-fr.data", "PRONOMIX_ENCODER");
    let predict = "PRONOMIX_ENCODER=moved pronomix predict --model head dev.en-fr.data";
    assert_eq!(scratch.sh(predict).0, expected);
    scratch.sh("printf x | dd of=moved/model.safetensors bs=1 seek=20000 conv=notrunc 2>&1");
    scratch.sh_refuses(predict, "not those that this model was trained on");
    scratch.sh("truncate -s 9000 moved/model.safetensors");
    scratch.sh_refuses(predict, "cut short or damaged");
    scratch
        .put("moved/config.json", scratch.text("moved/config.json").replace("xlm-roberta", "t5"));
    scratch.sh_refuses(predict, "cannot run this `t5`");
}

#[test]
fn states_are_not_reused_for_an_encoder_with_another_config() {
    let scratch = with_encoder();
    let train = format!("{TRAIN} --encoder tiny --gaps 50 --epochs 1 --out head");
    scratch.ok(&train);
    scratch.sh("sed -i 's/\"pad_token_id\": 1/\"pad_token_id\": 0/' tiny/config.json");
    scratch
        .refuses("predict --model head dev.en-fr.data", "not those that this model was trained on");
    assert!(scratch.notes(&train).contains("encoding 50 gaps"));
}

#[test]
fn the_fine_tuning_recipes_run_from_a_folder_and_are_models() {
    let scratch = with_encoder();
    let small = "--set encoder=tiny --set tuned_layers=2 --set source_before=20 --set target_before=10 --set after=5";
    for recipe in ["best", "gpu"] {
        let files = "--train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data";
        scratch.ok(&format!("run --recipe {recipe} {files} {small} --device cpu --out exp"));
        let predicted = scratch.ok("predict --model exp test.en-fr.data --device cpu");
        assert_eq!(predicted, scratch.text("exp/predictions.txt"));
    }
}

#[test]
fn on_de_en_best_freezes_the_large_encoder_or_the_one_that_is_set() {
    let scratch = with_encoder();
    let lines = "she\tshe|PRON\tsie singt\tREPLACE_0 sing|VERB\t0-0 1-1\nthey\tthey|PRON\tsie singen\tREPLACE_0 sing|VERB\t0-0 1-1\n";
    scratch.put("d", lines.repeat(30));
    let run = "run --pair de-en --recipe best --train d --dev d --test d --allow-overlap --device cpu --out exp";
    scratch.refuses(run, "cannot get the encoder FacebookAI/xlm-roberta-large");
    scratch.ok(&format!("{run} --set encoder=tiny"));
    assert_eq!(scratch.text("exp/predictions.txt"), "she\nthey\n".repeat(30));
    assert!(scratch.text("exp/models/encoder/model.toml").contains("tuned_layers = 0"));
}

#[test]
fn the_frozen_recipe_runs_from_a_folder_and_is_a_model() {
    let scratch = with_encoder();
    let run = "run --recipe frozen --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --device cpu --out exp";
    scratch.refuses(run, "cannot get the encoder FacebookAI/xlm-roberta-base");
    scratch.ok(&format!("{run} --set encoder=tiny"));
    assert!(
        scratch.json("exp/scores.json")["test"]["combined"]["macro_recall"].as_f64().unwrap() > 0.7
    );
    assert_eq!(
        scratch.ok("predict --model exp test.en-fr.data --device cpu"),
        scratch.text("exp/predictions.txt")
    );

    for (precision, ending) in [("f32", "-exact"), ("int8", "-int8")] {
        let is_cached =
            || scratch.names("cache/states-1").iter().any(|name| name.ends_with(ending));
        assert!(!is_cached());
        scratch.ok(&format!("{run} --set encoder=tiny --set gaps=50 --set precision={precision}")
            .replace("exp", precision));
        assert!(is_cached());
    }

    scratch.sh("echo >> tiny/tokenizer.json");
    let notes = scratch.notes(&format!("{run} --set encoder=tiny"));
    assert!(notes.contains("training encoder") && notes.contains("lm is up to date"), "{notes}");

    // The folder that it was trained with is as it was, but the name now leads to another.
    scratch.sh("mkdir here; cp -r tiny here; echo >> here/tiny/config.json; cp *.en-fr.* here");
    let notes = scratch
        .sh(&format!("cd here; pronomix {} --set encoder=tiny", run.replace("exp", "../exp")))
        .1;
    assert!(notes.contains("training encoder") && notes.contains("lm is up to date"), "{notes}");

    let compared = scratch.ok("compare --gold dev.en-fr.data exp/held-out.csv --without on --json");
    let compared = &serde_json::from_str::<serde_json::Value>(&compared).unwrap()["systems"][0];
    let (scores, number) =
        (&compared["scores"], |value: &serde_json::Value| value.as_f64().unwrap());
    let held_out = &scratch.json("exp/scores.json")["tuning"]["held_out"]["value"];
    assert!((number(&scores["macro_recall"]) - number(held_out)).abs() < 1e-9);
    let without = (8.0 * number(held_out) - number(&scores["classes"][6]["recall"])) / 7.0;
    assert!((number(&compared["supported_macro_recall"]) - without).abs() < 1e-9);
    let interval = &compared["intervals"]["supported_macro_recall"];
    assert!((number(&interval["low"])..=number(&interval["high"])).contains(&without));
}

/// The tiny encoder with its tensors renamed; those without a new name are left out.
fn renamed(scratch: &Scratch, folder: &str, rename: impl Fn(&str) -> Option<String>) {
    scratch.sh(&format!("cp -r {}/models/tests/encoder/tiny {folder}", env!("CARGO_MANIFEST_DIR")));
    let file = format!("{folder}/model.safetensors");
    let bytes = scratch.bytes(&file);
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap().tensors();
    let tensors = tensors.into_iter().filter_map(|(name, view)| Some((rename(&name)?, view)));
    scratch.put(&file, safetensors::serialize(tensors, None).unwrap());
}

#[test]
fn tied_tensors_are_found_under_any_name_and_a_missing_head_is_named() {
    let scratch = Scratch::with_sample();
    let train = |folder: &str, rename: &dyn Fn(&str) -> Option<String>| {
        renamed(&scratch, folder, rename);
        let flags = "--train dev.en-fr.data --gaps 40 --epochs 2 --device cpu";
        let notes =
            scratch.notes(&format!("train encoder --encoder {folder} {flags} --out {folder}-head"));
        (scratch.dev_table(&format!("{folder}-head")), notes.contains("no masked-word head"))
    };
    let plain = train("plain", &|name| Some(name.to_owned()));
    assert!(!plain.1);
    let tied = [
        ("lm_head.bias", "lm_head.decoder.bias"),
        ("roberta.embeddings.word_embeddings.weight", "lm_head.decoder.weight"),
    ];
    for (index, (old, new)) in tied.into_iter().enumerate() {
        assert!(
            train(&format!("tied{index}"), &|name| Some(name.replace(old, new))) == plain,
            "{new}"
        );
    }
    assert!(train("compiled", &|name| Some(format!("_orig_mod.{name}"))) == plain);
    let headless =
        train("headless", &|name| (!name.starts_with("lm_head")).then(|| name.to_owned()));
    assert!(headless.1 && headless.0 != plain.0);
}

#[test]
fn the_cache_keeps_to_its_limit_drops_the_least_used_and_can_be_cleared() {
    let scratch = with_encoder();
    let train = |flags: &str| {
        let train = "pronomix train encoder --train train.en-fr.data --encoder tiny --epochs 1 --device cpu";
        scratch.sh(&format!("PRONOMIX_CACHE_MB=1 {train} {flags} --out head")).1
    };
    let bytes = || scratch.sh("cat cache/*/*/*/* | wc -c").0.trim().parse::<usize>().unwrap();
    assert!(train("--gaps 0").contains("the cache can hold only"));
    assert!((1 << 19..=1 << 20).contains(&bytes()));
    assert!(train("--gaps 50 --after 3").contains("encoding 50 gaps") && bytes() <= 1 << 20);
    assert!(!train("--gaps 50 --after 3").contains("encoding"));

    assert!(scratch.ok("cache").contains("inputs, in 1 of at most 20000 MB"));
    assert!(
        scratch.ok("cache --clear").contains("0 inputs, in 0 of")
            && scratch.names("cache").is_empty()
    );
    scratch.sh_refuses("PRONOMIX_CACHE_MB=lots pronomix cache", "a whole number of megabytes");
}

#[test]
fn eviction_and_clearing_remove_only_states_and_follow_no_link() {
    let scratch = with_encoder();
    let (encoder, states) = ("0".repeat(16), "0".repeat(30));
    let own = [
        "cache/states-1/my/own/notes".to_owned(),
        format!("cache/states-1/{encoder}/00/notes"),
        format!("away/00/{states}"),
    ];
    for file in &own {
        scratch.sh(&format!("mkdir -p $(dirname {file}); echo mine > {file}"));
    }
    scratch.sh(&format!("ln -s $PWD/away cache/states-1/{encoder}-int8; ln -s $PWD/away/00 cache/states-1/{encoder}/01"));
    let train = format!("pronomix {TRAIN} --encoder tiny --gaps 0 --epochs 1 --out head");
    assert!(scratch.sh(&format!("PRONOMIX_CACHE_MB=1 {train}")).1.contains("can hold only"));
    assert!(scratch.ok("cache --clear").contains(" 0 inputs"));
    assert!(own.iter().all(|file| scratch.text(file) == "mine\n"));
    assert_eq!(scratch.names("cache/states-1").len(), 3);
}

#[test]
fn weights_in_shards_of_16_bits_and_with_an_untied_output_matrix_are_read() {
    use safetensors::{Dtype, SafeTensors, serialize, tensor::TensorView};

    let scratch = with_encoder();
    let table = |folder: &str| {
        scratch.ok(&format!("{TRAIN} --encoder {folder} --gaps 40 --epochs 2 --out head"));
        scratch.dev_table("head")
    };
    let (bytes, whole) = (scratch.bytes("tiny/model.safetensors"), table("tiny"));
    let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors();
    let save_shards = |tensors: &[(String, TensorView<'_>)]| {
        let mut map = serde_json::Map::new();
        for (index, shard) in tensors.chunks(20).enumerate() {
            let file = format!("model-{index}.safetensors");
            map.extend(shard.iter().map(|(name, _)| (name.clone(), file.clone().into())));
            scratch.put(&format!("shards/{file}"), serialize(shard.iter().cloned(), None).unwrap());
        }
        scratch.put(
            "shards/model.safetensors.index.json",
            serde_json::json!({ "weight_map": map }).to_string(),
        );
    };
    scratch.sh("mkdir shards; cp tiny/*.json shards");
    save_shards(&tensors);
    assert_alike(&table("shards"), &whole, 1e-4);

    // bf16 is the upper half of an f32.
    let upper = |view: &TensorView<'_>| {
        view.data().chunks(4).flat_map(|bytes| [bytes[2], bytes[3]]).collect()
    };
    let halves: Vec<Vec<u8>> = tensors.iter().map(|(_, view)| upper(view)).collect();
    let narrow = tensors.iter().zip(&halves).map(|((name, view), bytes)| {
        (name.clone(), TensorView::new(Dtype::BF16, view.shape().into(), bytes).unwrap())
    });
    save_shards(&narrow.collect::<Vec<_>>());
    assert_alike(&table("shards"), &whole, 0.05);

    let words = &tensors.iter().find(|(name, _)| name.contains("word_embeddings")).unwrap().1;
    let rotated = [&words.data()[48..], &words.data()[..48]].concat();
    let output = TensorView::new(Dtype::F32, words.shape().into(), &rotated).unwrap();
    save_shards(&[&tensors[..], &[("lm_head.decoder.weight".to_owned(), output)]].concat());
    assert_ne!(table("shards"), whole);

    scratch.sh("rm shards/model-1.safetensors");
    scratch.refuses(
        &format!("{TRAIN} --encoder shards --out head"),
        "the folder has no model-1.safetensors",
    );
}

#[test]
fn a_built_in_recipes_setting_may_lose_its_effect_and_the_users_may_not() {
    let scratch = Scratch::with_sample();
    let files = "--train dev.en-fr.data --dev test.en-fr.data --test train.en-fr.data";
    let run = format!(
        "run --recipe salience {files} --set antecedents=false --set epochs=1 --device cpu --out exp"
    );
    scratch.refuses(
        &format!("{run} --set link_hidden=4"),
        "`link_hidden` of `anaphora` has no effect",
    );
    scratch.ok(&run);
}
