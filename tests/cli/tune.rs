//! What `tune` says about its result, and how `combine` finds its tables.

use crate::harness::Scratch;

/// Twenty documents of an `er` and a `sie`. Each system's chance for the gold class comes from the
/// document's number, and the rest of its probability goes to the other class.
fn systems(chances: [fn(usize) -> f64; 2]) -> Scratch {
    let scratch = Scratch::new();
    let line = |gap: usize| format!("{}\t\tit\tREPLACE_0\t\t{}\n", ["er", "sie"][gap % 2], gap / 2);
    scratch.put("d.en-de.data", (0..40).map(line).collect::<String>());
    for (name, chance) in ["a.csv", "b.csv"].into_iter().zip(chances) {
        let row = |gap: usize| {
            let er = [chance(gap / 2), 1.0 - chance(gap / 2)][gap % 2];
            format!("{},1,{er},{},0,0,0\n", gap + 1, 1.0 - er)
        };
        scratch.put(
            name,
            "line,gap,er,sie,es,man,OTHER\n".to_owned() + &(0..40).map(row).collect::<String>(),
        );
    }
    scratch
}

const TUNE: &str = "tune --gold d.en-de.data a.csv b.csv --objective accuracy --out w.toml";

#[test]
fn a_tie_and_a_mix_below_its_part_are_named() {
    // Each system is alone right on half of the documents, and an even mix is never right.
    let scratch =
        systems([|document| [0.6, 0.1][document % 2], |document| [0.1, 0.6][document % 2]]);
    let notes = scratch.notes(TUNE);
    assert!(
        notes.contains("far-apart weights tie") && notes.contains("the chosen λ = 0.1 has 50.00%"),
        "{notes}"
    );
    assert!(
        notes.contains("the mix does not beat `b` alone") && notes.contains("against 50.00%"),
        "{notes}"
    );
    assert!(notes.contains("dev has no gap of the class `man`"));

    // Only λ from 0.4 to 0.6 is right on all documents.
    let scratch =
        systems([|document| [0.8, 0.35][document % 2], |document| [0.35, 0.8][document % 2]]);
    let notes = scratch.notes(TUNE);
    assert!(!notes.contains("tie") && !notes.contains("worse"), "{notes}");
}

#[test]
fn tune_writes_both_files_or_neither() {
    let scratch = systems([|_| 0.9, |_| 0.4]);
    scratch.refuses(&format!("{TUNE} --held-out /dev/full"), "cannot write");
    assert!(!scratch.path("w.toml").exists());
    scratch.sh("pronomix tune --gold d.en-de.data a.csv b.csv --out - --held-out held.csv | true");
    assert_eq!(scratch.text("held.csv").lines().count(), 41);
}

#[test]
fn tables_go_by_name_and_the_rest_by_position() {
    let scratch = systems([|_| 0.9, |_| 0.1]);
    scratch.put("w.toml", "format = 1\npair = 'en-de'\n[[system]]\nname = 'a'\nweight = 0.8\n[[system]]\nname = 'b'\nweight = 0.2\n");
    let first = |tables: &str| {
        let (classes, notes) =
            scratch.sh(&format!("pronomix combine --weights w.toml --input d.en-de.data {tables}"));
        (classes.starts_with("er\n"), notes.contains("takes the place of"))
    };
    assert_eq!(
        ["a.csv b.csv", "b.csv a.csv", "b=a.csv a=b.csv", "x=b.csv y=a.csv", "b.csv y=a.csv"]
            .map(first),
        [(true, false), (true, false), (false, false), (false, true), (true, true)]
    );
    let scores =
        scratch.ok("compare --gold d.en-de.data b.csv new=a.csv --weights w.toml --format csv");
    assert!(scores.contains("Scores,mix,accuracy,100.00"));
}

#[test]
fn a_grid_that_is_too_large_for_its_gaps_is_refused() {
    let scratch = Scratch::new();
    scratch.put("d.en-de.data", "er\t\tit\tREPLACE_0\t\n".repeat(20_000));
    let rows: String = (1..=20_000).map(|line| format!("{line},1,1,0,0,0,0\n")).collect();
    scratch.put("a.csv", format!("line,gap,er,sie,es,man,OTHER\n{rows}"));
    scratch.refuses(
        "tune --gold d.en-de.data a.csv b=a.csv c=a.csv --method grid --step 0.001",
        "501501 points, too many for 20000 gaps",
    );
}

#[test]
fn a_setting_that_would_have_no_effect_is_refused() {
    let scratch = systems([|_| 0.9, |_| 0.4]);
    for (flags, expected, enabling) in [
        ("--l2 5", "leave out --l2", "--method auto"),
        ("--step 0.5 --method exact", "leave out --step", ""),
        ("--prior-from d.en-de.data", "leave out --prior-from", "--correction prior"),
        ("--repeats 2 --folds 0", "nothing to repeat", ""),
        ("--lambda 0.5 --folds 3", "not cross-validated", ""),
        ("--temperature --method log-linear", "leave out --temperature", ""),
    ] {
        scratch.refuses(&format!("{TUNE} {flags}"), expected);
        if !enabling.is_empty() {
            scratch.ok(&format!("{TUNE} {flags} {enabling}"));
        }
    }
    let compare = "compare --gold d.en-de.data a.csv";
    let all = "--without er --without sie --without es --without man --without OTHER";
    scratch.refuses(&format!("{compare} {all}"), "every class");
    scratch.refuses(&format!("{compare} --gaps - --table scores"), "take standard output");
    scratch.refuses(&format!("{compare} --set dev"), "--set is for a run folder");
}

#[test]
fn tune_ends_with_what_to_expect_against_the_best_system() {
    // `a` is right on three documents in four, `b` on the rest, and an even mix on all.
    let scratch = systems([|at| [0.35, 0.8][(at % 4).min(1)], |at| [0.8, 0.35][(at % 4).min(1)]]);
    let printed = scratch.ok(TUNE).split_whitespace().collect::<Vec<_>>().join(" ");
    let start = "expect the mix to beat its best part, a, by 25.0 points of accuracy";
    assert!(printed.contains(start) && printed.ends_with("95 times in 100."), "{printed}");
    assert!(
        scratch.ok(&format!("{TUNE} --lambda 0")).contains("to trail its best part, a, by 50.0")
    );
    assert!(!scratch.ok(&format!("{TUNE} --folds 0")).contains("best part"));
}

#[test]
fn a_second_pass_reads_the_neighbours_in_a_gaps_own_document() {
    let scratch = Scratch::new();
    scratch
        .put("d.en-de.data", [0, 0, 1].map(|at| format!("\t\tit\tREPLACE_0\t\t{at}\n")).concat());
    scratch.put(
        "a.csv",
        "line,gap,er,sie,es,man,OTHER\n1,1,1,0,0,0,0\n2,1,.4,.6,0,0,0\n3,1,.4,.6,0,0,0\n",
    );
    let all = |value: f64| {
        format!("{{ er = {value}, sie = {value}, es = {value}, man = {value}, OTHER = {value} }}")
    };
    let weights = |lines: f64| {
        let (ones, prior) = (all(1.0), all(0.2));
        format!(
            "format = 1\npair = 'en-de'\n[[system]]\nname = 'a'\nweight = 1\n\
             [second_pass]\nlines = {lines:?}\nsmoothing = {prior}\n\
             own_weights = {ones}\nneighbour_weights = {ones}\n"
        )
    };
    let combine = "combine --weights w.toml --input d.en-de.data a.csv --posteriors -";
    scratch.put("w.toml", weights(1.0 / 2.0_f64.ln()));
    let table = scratch.ok(combine);
    let er = |row: usize| table.lines().nth(row).unwrap().split(',').nth(2).unwrap().parse::<f64>();
    // The first gap has half its weight a line later, and none in the next document.
    let expected = 0.4 * (0.2 + 0.5) / (0.4 * (0.2 + 0.5) + 0.6 * 0.2);
    assert!(
        (er(2).unwrap() - expected).abs() < 1e-5 && (er(3).unwrap() - 0.4).abs() < 1e-5,
        "{table}"
    );
    scratch.put("w.toml", weights(0.0));
    scratch.refuses(combine, "is not positive");
}

#[test]
fn weights_that_name_no_method_are_held_out_as_they_were_tuned() {
    let scratch = systems([|at| [0.8, 0.35][at % 2], |at| [0.35, 0.8][at % 2]]);
    let tables = "--gold d.en-de.data a.csv b.csv c=a.csv";
    scratch.ok(&format!("tune {tables} --method linear --out w.toml"));
    let compare = format!("compare {tables} --weights w.toml --resamples 100 --table scores");
    let expected = scratch.ok(&compare);
    assert!(expected.contains("held out") && scratch.text("w.toml").contains("method = "));
    scratch.sh("sed -i '/^method = /d' w.toml");
    assert_eq!(scratch.ok(&compare), expected);
}
