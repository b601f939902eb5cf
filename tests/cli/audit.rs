//! `audit` with a tiny encoder, whose doubts are random. The real one is tested with the wheel.

use serde_json::{Value, json};

use crate::harness::Scratch;
use crate::translations::{conllu, put_translation};

pub const AUDIT: &str = concat!(
    "audit --device cpu --threshold 0 --source doc.en --encoder ",
    env!("CARGO_MANIFEST_DIR"),
    "/models/tests/encoder/tiny"
);

/// The findings in the order of the text.
fn findings(scratch: &Scratch, flags: &str) -> Vec<Value> {
    let all: Value =
        serde_json::from_str(&scratch.ok(&format!("{AUDIT} {flags} --format json"))).unwrap();
    let mut found = all["findings"].as_array().unwrap().clone();
    found.sort_by_key(|one| [&one["line"], &one["translation"]["start"]].map(Value::as_u64));
    found
}

fn written(findings: &[Value]) -> Vec<&str> {
    findings.iter().map(|one| one["translation"]["word"].as_str().unwrap()).collect()
}

#[test]
fn a_finding_has_its_place_in_the_file_and_its_sentence_as_written() {
    let scratch = Scratch::new();
    scratch.put("doc.en", "=A lamp.\nIs it new?\n\nI see it, and its price.\nTHEY LEFT\n");
    let lines = [
        "=Une lampe.",
        "  E\u{301}tait\u{2011}Il neuve\u{202f}?",
        "",
        "Je la vois, et son prix et la fin.",
        "&quot;ILS",
    ];
    scratch.put("a.fr", lines.join("\r\n"));
    let found = findings(&scratch, "--translation a.fr");
    assert_eq!(written(&found), ["Il", "la", "son", "ILS"]);
    for one in &found {
        let own = &one["translation"];
        let [line, start, end] =
            ["line", "start", "end"].map(|key| own[key].as_u64().unwrap() as usize);
        assert_eq!(own["word"], lines[line - 1].chars().take(end).skip(start).collect::<String>());
        assert_eq!(
            ["before", "word", "after"].map(|key| own[key].as_str().unwrap()).concat(),
            lines[line - 1]
        );
    }
    let suggestions = [0, 2, 3].map(|at| found[at]["suggestion"].as_str().unwrap());
    assert!(["Elle", "Ils", "Elles"].contains(&suggestions[0]) && suggestions[1] == "leur");
    assert_eq!(suggestions[2], suggestions[2].to_uppercase());
    assert_eq!([0, 1].map(|at| &found[at]["translation"]["previous"]), ["=Une lampe.", ""]);

    for (format, separator) in [("tsv", '\t'), ("csv", ',')] {
        let table = scratch.ok(&format!("{AUDIT} --translation a.fr --format {format}"));
        let row = table.lines().find(|row| row.starts_with('2')).unwrap().replace(separator, "|");
        assert!(
            row.ends_with(&format!("|Is it new?|{}|'=Une lampe.|9|11||a.fr", lines[1])),
            "{row}"
        );
    }
}

#[test]
fn every_pronoun_of_a_long_paragraph_is_checked_in_its_own_sentence() {
    let scratch = Scratch::new();
    scratch.put("doc.en", "The clock is old, and it is slow. You know that. ".repeat(150));
    scratch.put("a.de", "Die Uhr ist alt, und jetzt geht's langsam. Das wissen Sie. ".repeat(150));
    let found = findings(&scratch, "--translation a.de");
    assert_eq!(written(&found), ["'s"; 150]);
    let last = &found[149];
    assert_eq!(
        [&last["translation"]["start"], &last["source"]["start"]],
        [149 * 59 + 31, 149 * 49 + 22]
    );
    assert_eq!(
        [&last["translation"]["after"], &last["translation"]["previous"]],
        [" langsam.", "Das wissen Sie."]
    );
}

#[test]
fn a_language_is_one_file() {
    let scratch = Scratch::new();
    scratch.put("doc.en", "It is late.\n");
    scratch.put("a.txt", "Het is laat.\n");
    let head = "code = 'nl'\nname = 'Dutch'\nsingular = ['common', 'neuter']\nplural = ['plural']\n[[paradigm]]\n";
    scratch.put("nl.toml", format!("{head}forms = ['hij', 'het', 'ze']"));
    let found = findings(&scratch, "--translation a.txt --language nl.toml");
    assert_eq!(
        (written(&found), &found[0]["evidence"]["forms"]),
        (vec!["Het"], &json!(["hij", "het", "ze"]))
    );
    let audit = format!("{AUDIT} --translation a.txt --language nl.toml");
    assert!(scratch.notes(&audit).contains("doubts are not calibrated"));
    scratch.put("nl.toml", format!("{head}forms = ['hij', 'het']"));
    scratch.refuses(
        &audit,
        r#"nl.toml: ["hij", "het"] are not 3 words in lower case, one for each gender"#,
    );
}

#[test]
fn a_reference_other_systems_and_a_model_are_evidence() {
    let scratch = Scratch::with_sample();
    scratch.put(
        "table.csv",
        "line,gap,ce,elle,elles,il,ils,cela,on,OTHER\n2,1,0,0.98,0,0.02,0,0,0,0\n",
    );
    scratch
        .ok("train command --train dev.en-fr.data --predict 'cat table.csv # {input}' --out model");
    scratch.put("doc.en", conllu(&["lamp", "it burns"]));
    for (name, sentence) in [("a", "il brûle/brûler/VERB"), ("b", "elle brûle/brûler/VERB")] {
        put_translation(&scratch, name, &[("lampe", "0-0"), (sentence, "0-0 1-1")]);
    }
    let audit = |flags: &str| {
        findings(&scratch, &format!("--translation {flags}"))
            .into_iter()
            .find(|one| one["system"] == "a.fr")
            .unwrap()
    };
    let votes = |flags: &str, who: &str| {
        audit(flags)["evidence"]["features"][format!("{who}, with the same antecedent")].take()
    };
    assert_eq!(votes("a.fr --reference b.fr", "reference"), json!([0.0, 1.0, 0.0, 0.0]));
    assert_eq!(votes("a.fr b.fr", "others"), json!([0.0, 0.5, 0.0, 0.0]));
    let alone = audit("a.fr")["doubt"].as_f64().unwrap();
    for flags in
        ["a.fr --reference b.fr", "a.fr --model model --allow-commands --alignment a.links"]
    {
        assert!(audit(flags)["doubt"].as_f64().unwrap() > alone, "{flags}");
    }
    let model = audit("a.fr --model model --allow-commands --alignment a.links")["evidence"]["features"]["model"].take();
    assert!((model[1].as_f64().unwrap() - model[0].as_f64().unwrap() - 33f64.ln()).abs() < 1e-9);
    scratch.refuses(
        &format!("{AUDIT} --translation a.fr --model model --allow-commands --pair en-de"),
        "is for en-fr, and not for en-de",
    );
}

#[test]
fn expected_errors_are_the_doubts_for_each_source_pronoun() {
    let scratch = Scratch::new();
    scratch.put("doc.en", "It is old.\nI know them.\n\n".repeat(12));
    scratch.put("a.fr", "Il est vieux.\nJe connais tout.\n\n".repeat(12));
    scratch.put("b.fr", "Elle est vieille.\nJe les connais.\n\n".repeat(12));
    scratch.ok(&format!("{AUDIT} --translation a.fr b.fr --format json > all.json"));
    let all = scratch.json("all.json");
    let rates = ["a.fr", "b.fr"].map(|name| {
        let own = all["findings"].as_array().unwrap().iter().filter(|one| one["system"] == name);
        own.map(|one| one["doubt"].as_f64().unwrap()).sum::<f64>() / 24.0
    });
    let value = |figure: &Value| figure["errors_per_source_pronoun"]["value"].as_f64().unwrap();
    assert!((value(&all["systems"][1]) - rates[1]).abs() < 1e-12);
    assert!((value(&all["differences"][0]) - (rates[1] - rates[0])).abs() < 1e-12);
    // The same difference in twelve documents has the exact p of 2 in 4096.
    assert!(all["differences"][0]["p"].as_f64().unwrap() < 0.002);
}
