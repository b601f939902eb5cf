//! What a release has stored must work in every later one.

use crate::harness::{Scratch, assert_alike};

#[test]
fn a_run_folder_of_format_1_gives_the_tables_that_it_gave() {
    let systems = ["anaphora", "attention", "baseline", "encoder", "linear", "lm", "recurrent"];
    gives_its_tables("format-1", &systems);
}

/// Its networks have parses, genders, logit adjustment and a fine-tuned layer.
#[test]
fn a_run_folder_of_format_2_gives_the_tables_that_it_gave() {
    gives_its_tables("format-2", &["anaphora", "encoder", "linear"]);
}

/// Its networks have their settings in one table, and the checksum of the encoder's config.
#[test]
fn a_run_folder_of_format_3_gives_the_tables_that_it_gave() {
    gives_its_tables("format-3", &["encoder", "linear"]);
}

fn gives_its_tables(fixture: &str, expected: &[&str]) {
    let (scratch, root) = (Scratch::new(), env!("CARGO_MANIFEST_DIR"));
    scratch.sh(&format!(
        "cp -r {root}/tests/fixtures/{fixture} old; cp -r {root}/models/tests/encoder/tiny ."
    ));
    let systems = scratch.names("old/models");
    assert_eq!(systems, expected);
    let models = systems.iter().map(|name| (format!("old/models/{name}"), name.as_str()));
    for (model, name) in models.chain([("old".to_owned(), "combined")]) {
        let predict = format!(
            "PRONOMIX_ENCODER=tiny pronomix predict --model {model} old/sample.en-fr.data --device cpu --posteriors -"
        );
        // The encoder's features are rounded to 16 bits, and not alike on every processor.
        let tolerance = if ["encoder", "combined"].contains(&name) { 1e-2 } else { 1e-5 };
        assert_alike(
            &scratch.sh(&predict).0,
            &scratch.text(&format!("old/test.{name}.csv")),
            tolerance,
        );
    }
}
