//! What a release has offered or stored must work in every later one.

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

const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/release-0.1");

#[test]
fn every_released_command_takes_its_released_flags() {
    let scratch = Scratch::new();
    for line in std::fs::read_to_string(format!("{RELEASE}/flags.txt")).unwrap().lines() {
        let (command, flags) = line.split_once(':').unwrap();
        let help = scratch.ok(&format!("{command} --help"));
        let words: Vec<_> = help.split([' ', ',', '\n', '[', ']']).collect();
        for flag in flags.split_whitespace().filter(|flag| !words.contains(flag)) {
            // An alias need not be in the help, but it is not refused as an unknown flag is.
            let said = |flag: &str| {
                let output = scratch.shell(&format!("pronomix {command} {flag}")).output().unwrap();
                String::from_utf8(output.stderr)
                    .unwrap()
                    .lines()
                    .next()
                    .map(|line| line.replace(flag, ""))
            };
            assert_ne!(said(flag), said("--no-such-flag"), "pronomix {command} {flag}");
        }
    }
}

/// `scripts/record_release.py` recorded the transcript. Each of its lines must still be printed, in
/// order, though there may be more. After `$~` the figures may differ, as estimates can be
/// corrected, and so may the star on the best of them.
#[test]
fn every_released_command_prints_its_released_lines() {
    let scratch = Scratch::new();
    scratch.sh(&format!("cp -r {}/models/tests/encoder/tiny .", env!("CARGO_MANIFEST_DIR")));
    let transcript = std::fs::read_to_string(format!("{RELEASE}/transcript.txt")).unwrap();
    let mut lost = Vec::new();
    for entry in format!("\n{transcript}").split("\n$").skip(1) {
        let (command, expected) = entry.split_once('\n').unwrap_or((entry, ""));
        let (is_loose, printed) =
            (command.starts_with('~'), scratch.sh(command.trim_start_matches('~')).0);
        let words = |line: &str| -> Vec<String> {
            let words = line.split([' ', '\t', ',', '[', ']', '(', ')', ';']);
            words
                .filter(|word| !(word.is_empty() || is_loose && *word == "*"))
                .map(Into::into)
                .collect()
        };
        let is_alike = |(a, b): (&String, &String)| match [a, b]
            .map(|word| word.trim_end_matches('.').parse::<f64>())
        {
            [Ok(a), Ok(b)] => is_loose || a == b || (a - b).abs() < 2e-3 * b.abs().max(1.0),
            _ => a == b,
        };
        let mut found = printed.lines().map(words);
        for line in expected.lines().filter(|line| !line.is_empty()) {
            let (expected, mut rest) = (words(line), found.clone());
            match rest.any(|found| {
                found.len() == expected.len() && found.iter().zip(&expected).all(is_alike)
            }) {
                true => found = rest,
                false => lost.push(format!("${command}\n{line}")),
            }
        }
    }
    assert!(lost.is_empty(), "no longer printed:\n{}", lost.join("\n"));
}
