//! `train encoder` and the recipe `best`, on a tiny encoder with random weights.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::harness::{Scratch, assert_alike};

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/tests/encoder/tiny");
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

    assert!(train("--gaps 400 --rounded --out rounded").contains("encoding 400 gaps"));
    assert!(!train("--gaps 400 --rounded --out cached").contains("encoding"));
    assert_eq!(scratch.dev_table("cached"), scratch.dev_table("rounded"));
    assert_alike(&scratch.dev_table("rounded"), &scratch.dev_table("first"), 0.02);

    let uncached = scratch.sh("PRONOMIX_CACHE=dev.en-fr.data pronomix predict --model first dev.en-fr.data --device cpu --posteriors -");
    assert!(uncached.1.contains("going on without the cache"));
    assert_alike(&uncached.0, &scratch.dev_table("first"), 1e-3);
}

#[test]
fn fine_tuning_fits_better_and_can_be_continued() {
    let scratch = with_encoder();
    let train = format!(
        "{TRAIN} --encoder tiny --gaps 300 --epochs 12 --learning-rate 0.02 --l2 0 --layers 1 --antecedents false"
    );
    scratch.ok(&format!("{train} --out frozen"));
    scratch.ok(&format!("{train} --tuned-layers 2 --out tuned"));
    let [frozen, tuned] = ["frozen", "tuned"].map(|model| last_loss(&scratch, model));
    assert!(frozen < 8f64.ln() - 0.1 && tuned < frozen - 0.1, "{frozen} {tuned}");

    scratch.ok(&format!("{TRAIN} --init tuned --learning-rate 0 --epochs 1 --out same"));
    assert_alike(&scratch.dev_table("same"), &scratch.dev_table("tuned"), 1e-6);
    scratch.refuses(&format!("{train} --tuned-layers 4 --out deep"), "from 0 to 3");
    scratch.refuses(&format!("{train} --source-before 99 --out long"), "this encoder takes 80");
}

#[test]
fn a_model_knows_its_encoder_when_that_moves_or_changes() {
    let scratch = with_encoder();
    scratch.ok(&format!("{TRAIN} --encoder tiny --gaps 50 --out head"));
    let expected =
        scratch.sh("mkdir away; cd away; pronomix predict --model ../head ../dev.en-fr.data").0;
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

/// Serves the tiny encoder as the Hub would, and returns the address.
fn serve_tiny() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0].split(' ').nth(1).unwrap();
            let file =
                path.strip_prefix("/some/tiny/resolve/").and_then(|rest| rest.rsplit('/').next());
            let body = file.and_then(|file| std::fs::read(format!("{TINY}/{file}")).ok());
            let (status, body) =
                body.map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
            let (size, commit) = (body.len(), "a".repeat(40));
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\ncontent-length: {size}\r\netag: \"{size}\"\r\nx-repo-commit: {commit}\r\nconnection: close\r\n\r\n"
            );
            let _ = stream.write_all(if request[0].starts_with("GET") { &body } else { &[] });
        }
    });
    address
}

#[test]
#[cfg_attr(not(feature = "download"), ignore = "built without the feature `download`")]
fn the_hubs_variables_are_honoured_and_its_absence_is_explained() {
    let (scratch, hub) = (Scratch::with_sample(), serve_tiny());
    let train = |variables: &str, name: &str| {
        format!(
            "env -u HF_TOKEN HF_HUB_OFFLINE=0 HF_ENDPOINT={hub} {variables} pronomix {TRAIN} --encoder {name} --gaps 20 --out head"
        )
    };
    let said = scratch.sh_refuses(&train("HF_HUB_OFFLINE=1", "some/tiny"), "HF_HUB_OFFLINE is set");
    assert!(said.contains("--encoder DIR"));
    scratch.sh_refuses(&train("", "some/other"), "--encoder DIR");
    let notes = scratch.sh(&train("", "some/tiny")).1;
    assert!(
        notes.contains(&format!(
            "downloading config.json, tokenizer.json, model.safetensors of some/tiny from {hub}"
        )),
        "{notes}"
    );
    assert!(scratch.path("hub/models--some--tiny").is_dir());
    assert!(!scratch.sh(&train("HF_HUB_OFFLINE=1", "some/tiny")).1.contains("downloading"));
}

#[test]
fn the_best_recipe_runs_from_a_folder_and_is_a_model() {
    let scratch = with_encoder();
    let run = "run --recipe best --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --device cpu --out exp";
    scratch.refuses(run, "cannot get the encoder FacebookAI/xlm-roberta-base");
    scratch.ok(&format!("{run} --set encoder=tiny"));
    assert!(
        scratch.json("exp/scores.json")["test"]["combined"]["macro_recall"].as_f64().unwrap() > 0.7
    );
    assert_eq!(
        scratch.ok("predict --model exp test.en-fr.data --device cpu"),
        scratch.text("exp/predictions.txt")
    );

    scratch.sh("echo >> tiny/tokenizer.json");
    let notes = scratch.notes(&format!("{run} --set encoder=tiny"));
    assert!(notes.contains("training encoder") && notes.contains("lm is up to date"), "{notes}");

    let compared = scratch.ok("compare --gold dev.en-fr.data exp/held-out.csv --without on --json");
    let compared = &serde_json::from_str::<serde_json::Value>(&compared).unwrap()["systems"][0];
    let (scores, number) =
        (&compared["scores"], |value: &serde_json::Value| value.as_f64().unwrap());
    let held_out = &scratch.json("exp/scores.json")["tuning"]["trials"][0]["held_out"];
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
