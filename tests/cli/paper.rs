//! Tables for a paper and for a terminal, and the signature.

use std::process::Command;

use crate::harness::{Scratch, skip};

const COMPARE: &str = "compare --gold test.en-fr.data --resamples 1000 'a_1&{λ}=right.txt' '[b]%=nearly.txt' c=ce.txt";

/// Three systems: one is always right, one but for a gap, and one always says `ce`.
fn three_systems() -> Scratch {
    let scratch = Scratch::with_sample();
    scratch.sh("cut -f1 test.en-fr.data > right.txt && sed -E 's/[^ ]+/ce/g' right.txt > ce.txt");
    scratch.put("nearly.txt", scratch.text("right.txt").replacen("elles", "ils", 1));
    scratch
}

#[test]
fn table_1_marks_the_best_and_the_significant() {
    let scratch = three_systems();
    let text = scratch.ok(&format!("{COMPARE} --table f-scores"));
    assert!(
        text.contains("*100.0") && text.contains("†12.5\nThe best of each row is starred"),
        "{text}"
    );
    let table = scratch.ok(&format!("{COMPARE} --table f-scores --format latex"));
    let row = |name: &str| {
        table.lines().find(|line| line.starts_with(name)).unwrap().split(" & ").collect::<Vec<_>>()
    };
    assert_eq!(row("ce")[1..3], [r"\textbf{100.0}"; 2]);
    let official = row("Macro-R &");
    assert_eq!([official[1], official[3]], [r"\textbf{100.0}", r"12.5\rlap{$^\dagger$} \\"]);
    assert!(official[2].parse::<f64>().unwrap() > 99.0);
    assert!(table.contains("\n\\toprule\n") && table.matches("\\begin{tabular}").count() == 1);
}

#[test]
fn one_table_comes_in_every_format() {
    let scratch = three_systems();
    let table =
        |format: &str| scratch.ok(&format!("{COMPARE} --table confusion:c --format {format}"));
    assert!(table("text").starts_with("Confusion of c\n") && table("text").lines().count() == 10);
    assert!(table("markdown").starts_with("### Confusion of c\n"));
    assert_eq!(table("csv").lines().filter(|line| line.starts_with("Confusion of c,")).count(), 64);
    let json: serde_json::Value = serde_json::from_str(&table("json")).unwrap();
    assert_eq!((&json[0]["columns"][2], &json[0]["rows"][1][2]), (&"elle".into(), &0.into()));
    assert!(
        scratch.ok(&format!("{COMPARE} --table by-pronoun")).starts_with("Scores by pronoun\n")
    );
}

#[test]
fn run_prints_the_formats_and_the_tables_of_compare() {
    let scratch = Scratch::with_sample();
    let run = "run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe ngrams --out exp";
    scratch.refuses(&format!("{run} --table dev-nothing"), "there is no table `dev-nothing`");
    assert!(!scratch.path("exp").exists());
    assert_eq!(scratch.ok(&format!("{run} --format json")), scratch.text("exp/scores.json"));
    let table = |command: &str| scratch.ok(&format!("{command}differences --format csv"));
    assert_eq!(table(&format!("{run} --table dev-")), table("compare exp --set dev --table "));
}

#[test]
fn in_a_terminal_tables_fit_its_width_and_lose_no_figure() {
    if Command::new("script").arg("--version").output().is_err() {
        return skip("no `script` on the PATH, to stand in for a terminal");
    }
    let scratch = three_systems();
    let command = format!("{COMPARE} {}=ce.txt --breakdown pronoun", "long-".repeat(20));
    scratch.put("in-terminal.sh", format!("stty cols 60 rows 24; pronomix {command}"));
    let [fitted, piped] =
        [scratch.sh("script -qec 'sh in-terminal.sh' /dev/null").0, scratch.ok(&command)];
    let widest =
        |text: &str| text.lines().map(|line| line.trim_end().chars().count()).max().unwrap();
    assert!(widest(&fitted) <= 60 && widest(&piped) > 200, "{fitted}");
    let figures = |text: &str| {
        let mut figures: Vec<_> =
            text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        figures.sort_by(f64::total_cmp);
        figures
    };
    assert_eq!(figures(&fitted), figures(&piped));
}

#[test]
fn the_signature_follows_the_gold_text_and_not_its_file() {
    let scratch = three_systems();
    let signature = |command: &str| {
        let printed = scratch.ok(command);
        printed.lines().find_map(|line| line.strip_prefix("Signature: ")).unwrap().to_owned()
    };
    let scored = signature("score test.en-fr.data ce.txt");
    let start = scored.strip_suffix("none").unwrap();
    assert!(start.starts_with(concat!(
        "pronomix:",
        env!("CARGO_PKG_VERSION"),
        "|pair:en-fr|measure:macro-R|gold:"
    )));
    assert_eq!(signature(&format!("{COMPARE} --seed 3")), format!("{start}1000x50docs|seed:3"));
    scratch.put("other.en-fr.gz", scratch.text("test.en-fr.data").replace('\n', "\r\n"));
    assert_eq!(signature("score other.en-fr.gz ce.txt"), scored);
    scratch.put("other.en-fr.gz", scratch.text("test.en-fr.data").replacen("elles\t", "ils\t", 1));
    assert_ne!(signature("score other.en-fr.gz ce.txt"), scored);
    assert!(
        scratch
            .ok("score test.en-fr.data ce.txt")
            .ends_with("Macro-R (the official score): 12.50%\n")
    );
}
