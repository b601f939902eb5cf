//! The task of 2015, against what its official scorer printed.

use crate::harness::Scratch;

/// The numbers on each line of a part of the scorer's output that has any, with that line's first word.
fn numbers(part: &str) -> Vec<(&str, Vec<f64>)> {
    let read = |line| {
        let mut words = str::split(line, |c: char| c.is_whitespace() || "/%|=".contains(c));
        let first = words.find(|word| !word.is_empty())?;
        let numbers: Vec<_> = words.filter_map(|word| word.parse().ok()).collect();
        (!numbers.is_empty()).then_some((first, numbers))
    };
    part.lines().filter_map(read).collect()
}

/// The same from our JSON, in the order in which the scorer prints them.
fn ours(scores: &serde_json::Value) -> Vec<(&str, Vec<f64>)> {
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    let percent = |value| format!("{:.2}", 100.0 * number(value)).parse::<f64>().unwrap();
    let classes = scores["classes"].as_array().unwrap();
    let mut lines = Vec::new();
    for (class, row) in classes.iter().zip(scores["confusion"].as_array().unwrap()) {
        let counts = row.as_array().unwrap().iter().chain([&class["support"]]).map(number);
        lines.push((class["class"].as_str().unwrap(), counts.collect()));
    }
    lines.push(("-SUM-", classes.iter().map(|class| number(&class["predicted"])).collect()));
    let overall =
        [number(&scores["correct"]), number(&scores["gaps"]), percent(&scores["accuracy"])];
    lines.push(("Accuracy", overall.into()));
    for class in classes {
        let [correct, predicted, support] =
            ["correct", "predicted", "support"].map(|key| number(&class[key]));
        let [p, r, f] = ["precision", "recall", "f1"].map(|key| percent(&class[key]));
        lines.push((
            class["class"].as_str().unwrap(),
            vec![correct, predicted, p, correct, support, r, f],
        ));
    }
    lines.push(("P", [&overall[..], &overall, &overall[2..]].concat()));
    lines.push((
        "P",
        ["macro_precision", "macro_recall", "macro_f1"].map(|key| percent(&scores[key])).into(),
    ));
    lines
}

#[test]
fn every_figure_of_the_official_scorer_is_reproduced() {
    let Some(scratch) = Scratch::with_shared(&["data/discomt2015"]) else { return };
    for (gold, system) in [("DiscoMT2015.test", "whatelles.test"), ("TEDdev", "baseline.TEDdev")] {
        let score = format!("score --pair en-fr-2015 {gold}.data.gz {system}.submission.gz");
        let (json, warnings) = scratch.sh(&format!("pronomix {score} --json"));
        let (json, official): (serde_json::Value, _) =
            (serde_json::from_str(&json).unwrap(), scratch.text(&format!("{system}.scores.txt")));
        let parts: Vec<_> = official.split("<<<").collect();
        assert_eq!(ours(&json["coarse"]), numbers(parts[1]));
        assert_eq!(ours(&json), numbers(parts[2]));
        let last = format!("Macro-F (the official score): {:.2}%\n", numbers(parts[3])[0].1[0]);
        assert!(scratch.ok(&score).ends_with(&last) && warnings.is_empty());
    }
}

#[test]
fn folding_a_gold_label_is_said_with_the_pair_that_fits() {
    let scratch = Scratch::new();
    scratch.put(
        "gold",
        "ça\tça\tIt works\tREPLACE_0 marche\t0-0 1-1\nIL\til\tIt rains\tREPLACE_0 pleut\t0-0 1-1\n",
    );
    for command in ["score gold gold", "compare --gold gold gold", "train lm --train gold --out lm"]
    {
        let said = scratch.notes(&format!("{command} --pair en-fr"));
        assert!(said.contains("label `ça` into cela (1 in all); the pair that has this file's classes is --pair en-fr-2015"), "{said}");
        assert!(!scratch.notes(&format!("{command} --pair en-fr-2015")).contains("folds"));
    }
}

#[test]
fn official_names_are_found_and_the_official_measure_is_tuned_for() {
    let scratch = Scratch::with_sample();
    scratch.sh(
        "mkdir 2015 2017; cp train.en-fr.data 2015/IWSLT14.data; cp dev.en-fr.data 2015/TEDdev.data
         cp dev.en-fr.doc-ids 2015/TEDdev.en-fr.doc-ids; cp test.en-fr.data 2015/DiscoMT2015.test.data
         cp train.en-fr.data 2017/IWSLT15.en-fr.data.filtered; cp dev.en-fr.data 2017/TEDdev.en-fr.data.filtered
         cp test.en-fr.data 2017/DiscoMT2017.en-fr.test.data.filtered.final",
    );
    let objective = |more: &str| {
        scratch.ok(&format!("run --recipe ngrams --set combine.folds=2 {more} --out exp"));
        scratch.json("exp/scores.json")["tuning"]["objective"].as_str().unwrap().to_owned()
    };
    assert_eq!(objective("--pair en-fr --data 2017"), "macro-recall");
    assert_eq!(
        objective("--pair en-fr-2015 --data 2015 --set combine.objective=macro-recall"),
        "macro-recall"
    );
    assert_eq!(objective("--pair en-fr-2015 --data 2015"), "macro-f");
    assert!(scratch.text("exp/manifest.toml").contains("TEDdev.en-fr.doc-ids"));
    assert!(scratch.ok("tune exp").contains("tuned macro-F"));
    assert!(scratch.ok("tune exp --objective macro-recall").contains("tuned macro-R"));
    // The model is not refused for a file that has only its languages in its name.
    scratch.ok("predict --model exp test.en-fr.data");
}

#[test]
fn the_pair_says_where_an_unaligned_pronoun_goes_and_what_class_it_has() {
    let scratch = Scratch::new();
    let conllu = |words: &str| -> String {
        let word = |(id, form)| format!("{id}\t{form}\tlemma\tX\t_\t_\t0\tnsubj\t_\t_\n");
        (1..).zip(words.split(' ')).map(word).collect()
    };
    scratch.put("source", conllu("so it goes"));
    scratch.put("target", conllu("donc bien va"));
    scratch.put("links", "0-0 2-2\n");
    scratch.put("own.toml", "name = 'en-it'\nsource_pronouns = ['it']\nclasses = ['lui', 'NONE', 'OTHER']\nunaligned.class = 'NONE'");
    let extracted = |pair: &str| {
        scratch.ok(&format!(
            "extract --pair {pair} --source source --target target --alignment links --out task"
        ));
        let line = scratch.text("task");
        let columns: Vec<_> = line.split('\t').collect();
        format!("{}: {}", columns[0], columns[3])
    };
    assert_eq!(extracted("en-fr-2015"), "OTHER: donc REPLACE_1 bien va");
    assert_eq!(extracted("own.toml"), "NONE: lemma|X lemma|X REPLACE_1 lemma|X");
    scratch.ok("train baseline --pair own.toml --train task --out baseline");
    assert_eq!(scratch.ok("predict --model baseline task"), "NONE\n");
}
