//! The sentences that say what a comparison has found, and the tables that bear them out.

use serde_json::{Value, json};

use crate::harness::Scratch;

pub const COMPARE: &str = "compare --gold d.en-de.data";

/// Twenty documents, each with a gap of each German class. A system's name says where it errs:
/// nowhere, in `one` gap, or in the class `er` or `man`. `es.txt` says only that.
pub fn five_systems() -> Scratch {
    let (scratch, classes) = (Scratch::new(), ["er", "sie", "es", "man", "OTHER"]);
    let line =
        |at: usize| format!("{}\t\tIt is {at}\tREPLACE_0\t\ttalk-{}\n", classes[at % 5], at / 5);
    scratch.put("d.en-de.data", String::from_iter((0..100).map(line)));
    let right = (classes.join("\n") + "\n").repeat(20);
    scratch.put("one.txt", right.replacen("sie", "es", 1));
    scratch.put("er.txt", right.replace("er", "es"));
    scratch.put("man.txt", right.replace("man", "sie").replacen("OTHER", "sie", 2));
    scratch.put("es.txt", "es\n".repeat(100));
    scratch.put("right.txt", right);
    scratch
}

fn json_of(scratch: &Scratch, command: &str) -> Value {
    serde_json::from_str(&scratch.ok(&format!("{command} --json"))).unwrap()
}

#[test]
fn compare_ends_in_the_best_system_its_lead_and_its_classes() {
    let scratch = five_systems();
    for (systems, expected) in [
        (
            "es.txt right.txt",
            "right has the best macro-R, 100.00%; its lead of 80.00 points over es is significant (p = 0.0001).",
        ),
        (
            "one.txt right.txt",
            "right has the best macro-R, 100.00%; its lead of 1.00 points over one is not significant (p = 1.00).",
        ),
        (
            "es.txt one.txt right.txt er.txt",
            "over one is not significant (p = 1.00), but right is significantly better than er and es.",
        ),
        ("a=one.txt b=one.txt", "a and b tie for the best macro-R, 99.00%."),
        ("es.txt", "the macro-R of es is 20.00%, with a 95% interval from "),
    ] {
        let printed = scratch.ok(&format!("{COMPARE} {systems}"));
        let end = printed.rsplit("\n\n").next().unwrap();
        assert!(
            end.starts_with("On d.en-de.data, ") && end.lines().next().unwrap().contains(expected),
            "{end}"
        );
        assert_eq!(
            json_of(&scratch, &format!("{COMPARE} {systems}"))["verdict"],
            json!(Vec::from_iter(end.lines()))
        );
    }
    assert_eq!(
        json_of(&scratch, &format!("{COMPARE} man.txt er.txt"))["verdict"][1],
        "On d.en-de.data, er has a higher F than man for sie, man and OTHER, and a lower one for er and es; \
         the 95% interval of the difference excludes zero for er, sie, es and man."
    );
}

#[test]
fn the_winner_comes_first_unless_the_user_names_the_order() {
    let (scratch, compare) = (five_systems(), format!("{COMPARE} es.txt right.txt er.txt"));
    let found = json_of(&scratch, &compare);
    let pair = |one: &Value| {
        format!("{} {} {:.1}", one["first"], one["second"], one["macro_recall"].as_f64().unwrap())
    };
    let pairs: Vec<_> = found["differences"].as_array().unwrap().iter().map(pair).collect();
    assert_eq!(pairs.join(", ").replace('"', ""), "right er 0.2, right es 0.8, er es 0.6");
    let first_row = |order: &str| {
        json_of(&scratch, &format!("{compare} --table class-differences:{order}"))[0]["rows"][0]
            .take()
    };
    let [ahead, behind] = ["right:er", "er:right"].map(first_row);
    assert_eq!(json!([ahead[2], ahead[5], behind[2], behind[6]]), json!([100.0, 20, -100.0, 20]));
    assert_eq!(ahead[3].as_f64(), behind[4].as_f64().map(|high| -high));
    assert_eq!(
        json_of(&scratch, &format!("{compare} --table class-differences"))
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn a_bucket_has_the_difference_that_its_gaps_alone_give() {
    let scratch = five_systems();
    let rows =
        json_of(&scratch, &format!("{COMPARE} man.txt er.txt --table differences-by-document"))[0]
            ["rows"]
            .take();
    let figures = |row: &Value| json!([row[0], row[1], row[3], row[6]]);
    assert_eq!(
        [figures(&rows[0]), figures(&rows[2])],
        [json!(["talk-0", "er vs man", 20.0, 3]), json!(["talk-2", "er vs man", 0.0, 2])]
    );
    assert!(rows[0][4].as_f64() < Some(0.0) && rows[0][5].as_f64() > Some(20.0));
    scratch
        .refuses(&format!("{COMPARE} er.txt --table differences-by-length"), "needs two systems");
}

#[test]
fn a_run_names_each_files_best_and_the_best_lambda_and_has_one_held_out_interval() {
    let scratch = Scratch::with_sample();
    let printed = scratch.ok("run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe ngrams --set combine.method=grid --out exp");
    let (scores, end) = (scratch.json("exp/scores.json"), printed.rsplit("\n\n").next().unwrap());
    let starts: Vec<_> = end.lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(starts, ["On test", "On dev", "On test", "On test"]);
    let curve = scores["curve"]["test"].as_array().unwrap();
    let best = curve
        .iter()
        .rev()
        .max_by(|a, b| a["score"].as_f64().partial_cmp(&b["score"].as_f64()).unwrap())
        .unwrap();
    let on_lambda = end.lines().last().unwrap();
    let is_chosen =
        curve.iter().any(|one| one["lambda"] == scores["lambda"] && one["score"] == best["score"]);
    assert!(
        on_lambda.contains(&if is_chosen {
            "no λ".to_owned()
        } else {
            format!("have been {}", best["lambda"])
        }),
        "{end}"
    );

    let (tuning, compared) = (
        &scores["tuning"]["held_out"],
        &scores["held_out"]["intervals"]["combined"]["macro_recall"],
    );
    for end in ["low", "high"] {
        assert!((tuning[end].as_f64().unwrap() - compared[end].as_f64().unwrap()).abs() < 1e-12);
    }
    assert!(
        printed.contains("The best of each row, not counting ")
            && printed.contains("The best of each row is starred")
    );
}

#[test]
fn a_mix_is_called_worse_only_if_that_is_significant() {
    let scratch = five_systems();
    let system = |name, weight| format!("[[system]]\nname = '{name}'\nweight = {weight}\n");
    scratch.put(
        "w.toml",
        format!(
            "format = 1\npair = 'en-de'\nmixing = 'linear'\n{}{}",
            system("a", 0.2),
            system("b", 0.8)
        ),
    );
    let [slightly, clearly] = ["one", "es"]
        .map(|other| scratch.ok(&format!("{COMPARE} a=right.txt b={other}.txt --weights w.toml")));
    assert!(
        !slightly.contains("worse")
            && clearly.contains("`mix` is significantly worse than `a` alone"),
        "{clearly}"
    );
}
