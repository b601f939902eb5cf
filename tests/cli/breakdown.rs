//! Where systems differ: the table of gaps, the breakdowns, and run folders as input.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::harness::Scratch;

const COMPARE: &str = "compare --gold d.en-de.data a.csv b.txt";

/// Four gaps in two documents. `a` gets the first three right, and `b` the first and the last.
fn four_gaps() -> Scratch {
    let scratch = Scratch::new();
    let long = "word ".repeat(10);
    scratch.put(
        "d.en-de.data",
        format!("er sie\t\t=It , they\tREPLACE_0 und|CONJ REPLACE_2\t\n\t\tno gap\tx|X\t\nes\t\t{long}it\tREPLACE_10\t\nes\t\tIt\tREPLACE_0\t\n"),
    );
    scratch.put("d.en-de.doc-ids", "first\nfirst\nsecond\nsecond\n");
    let rows = "1,1,.6,.4,0,0,0\n1,2,0,1,0,0,0\n3,1,0,0,1,0,0\n4,1,.75,0,.25,0,0\n";
    scratch.put("a.csv", format!("line,gap,er,sie,es,man,OTHER\n{rows}"));
    scratch.put("b.txt", "er es\n\ner\nes\n");
    scratch
}

fn json_of(scratch: &Scratch, command: &str) -> Value {
    serde_json::from_str(&scratch.ok(&format!("{command} --json"))).unwrap()
}

/// Each breakdown's buckets, with their gaps and what each system gets right.
fn buckets(found: &Value) -> Vec<String> {
    let bucket = |bucket: &Value| {
        let right = |system: usize| &bucket["systems"][system]["correct"];
        format!("{} {}/{}/{}", bucket["name"].as_str().unwrap(), bucket["gaps"], right(0), right(1))
    };
    let all = |by: &Value| {
        by["buckets"].as_array().unwrap().iter().map(bucket).collect::<Vec<_>>().join(", ")
    };
    found["breakdowns"].as_array().unwrap().iter().map(all).collect()
}

#[test]
fn the_table_of_gaps_has_place_text_and_choices() {
    let scratch = four_gaps();
    scratch.put("types.csv", "line,gap,type\n4,1,a;b\n");
    let table = scratch.ok(&format!("{COMPARE} --labels types.csv --gaps -"));
    let lines: Vec<_> = table.lines().collect();
    assert_eq!(
        [lines[0], lines[1], lines[4]],
        [
            "line,gap,document,source_position,target_position,pronoun,source,target,gold,previous_source,previous_target,type,a_choice,a_probability,a_gold_probability,b_choice,b_probability,b_gold_probability",
            "1,1,first,0,0,'=It,\"'=It , they\",REPLACE_0 und REPLACE_2,er,,,(none),er,0.600000,0.600000,er,1.000000,1.000000",
            "4,1,second,0,0,It,It,REPLACE_0,es,word word word word word word word word word word it,REPLACE_10,\"a;b\",er,0.750000,0.250000,es,1.000000,1.000000",
        ]
    );
    assert!(lines.len() == 5 && lines[3].contains(",es,,,(none),"), "a document starts in line 3");
    scratch.put("d.en-de.doc-ids", "id\nfirst\nfirst\nsecond\nsecond\n");
    assert_eq!(scratch.ok(&format!("{COMPARE} --labels types.csv --gaps -")), table);
    scratch
        .refuses(&format!("{COMPARE} --labels types.csv --gaps types.csv"), "overwrite an input");
}

#[test]
fn buckets_and_classes_have_the_counts_found_by_hand() {
    let scratch = four_gaps();
    scratch.put("labels.csv", "line,gap,antecedent_line\n1,1,2\n3,1,1\n4,1,4\n");
    let by = "--labels labels.csv --breakdown pronoun,length,gaps-in-sentence,document,antecedent-distance";
    let found = json_of(&scratch, &format!("{COMPARE} {by}"));
    assert_eq!(
        buckets(&found),
        [
            "it 2/1/1, =it 1/1/1, they 1/1/0",
            "1 to 10 words 3/2/2, 11 to 20 words 1/1/0",
            "1 gap 2/1/1, 2 gaps 2/2/1",
            "first 2/2/1, second 2/1/1",
            "same sentence 1/0/1, 2 sentences back 1/1/0, later 1/1/1, (none) 1/1/0",
        ]
    );
    // Two gaps that are both right are no certainty.
    let accuracy = &found["breakdowns"][3]["buckets"][0]["systems"][0]["accuracy"];
    assert!(accuracy["value"] == 1.0 && (0.2..0.4).contains(&accuracy["low"].as_f64().unwrap()));

    let pair = &found["class_differences"][0];
    let (sie, all) = (&pair["classes"][1], &pair["all"]);
    assert_eq!(
        json!([
            pair["first"],
            sie["f1"]["value"],
            sie["only_first"],
            all["only_first"],
            all["only_second"]
        ]),
        json!(["a", 1.0, 1, 2, 1])
    );
    scratch.refuses(&format!("{COMPARE} --breakdown type"), "choose from pronoun, length");
    scratch.refuses(&format!("{COMPARE} --breakdown antecedent-distance"), "give --labels");
}

#[test]
fn labels_are_read_as_tools_write_them() {
    let (scratch, command) = (four_gaps(), format!("{COMPARE} --labels labels.csv"));
    for labels in [
        "line,gap,type,antecedent_line\n1,2,event,\n3,1,\"é, e\",3\n",
        ",line,gap,type,antecedent_line\n0,1,2,event,\n1,3,1,\"é, e\",3.0\n",
        "\"\",\"line\",\"gap\",\"type\",\"antecedent_line\"\n\"1\",1,2,\"event\",NA\n\"2\",3,1,\"é, e\",3\n",
        "\u{feff}My labels\r\n\r\nGap;Line;type;Antecedent line;\r\n1;3;é, e;3;\r\n;;;;\r\n2;1; event ;;\r\n",
        "# line\tgap\ttype\tantecedent_line\n1\t2\tevent\n3\t1\té, e\t3",
    ] {
        scratch.put("labels.csv", labels);
        let expected =
            ["same sentence 1/1/0, (none) 3/2/2", "event 1/1/0, é, e 1/1/0, (none) 2/1/2"];
        assert_eq!(buckets(&json_of(&scratch, &command)), expected, "{labels}");
    }
    assert_eq!(scratch.ok(&format!("{COMPARE} --breakdown labels.csv")), scratch.ok(&command));
    for (labels, expected) in [
        ("", "no header has the columns"),
        ("line,gap\n1,1\n", "labels.csv:1: the header names no label"),
        ("line,gap,x,x\n", "a second column is called `x`"),
        ("line,gap,x\n\n2,1,a\n", "labels.csv:3: d.en-de.data has no gap 1 of line 2"),
        ("line,gap,x\n1,1,a\n1,1,b\n", "labels.csv:3: a second row"),
        ("line,gap,x\n1,one,a\n", "`one` is not a position"),
        ("line,gap,x\n1,1,a,b\n", "4 cells under a header of 3"),
        ("line,gap,antecedent_line\n1,1,9\n", "has no line 9"),
    ] {
        scratch.put("labels.csv", labels);
        scratch.refuses(&command, expected);
    }
}

#[test]
fn a_breakdown_agrees_with_counting_the_table_of_gaps() {
    let Some(scratch) = Scratch::with_shared(&["data", "data/coreference", "reference/posteriors"])
    else {
        return;
    };
    let command = "compare --gold test.en-fr.data.gz test.en-fr.lm.csv test.en-fr.linear.csv --resamples 100 --labels test.en-fr.coreference.csv.gz --breakdown type --gaps gaps.csv";
    let found = json_of(&scratch, command);
    let mut counts: BTreeMap<String, [usize; 3]> = BTreeMap::new();
    for row in csv::Reader::from_path(scratch.path("gaps.csv")).unwrap().deserialize() {
        let row: BTreeMap<String, String> = row.unwrap();
        let own = counts.entry(row["type"].clone()).or_default();
        for (count, column) in own.iter_mut().zip(["gold", "lm_choice", "linear_choice"]) {
            *count += usize::from(row[column] == row["gold"]);
        }
    }
    let mut found: Vec<_> = buckets(&found)[0].split(", ").map(str::to_owned).collect();
    found.sort();
    assert_eq!(
        found,
        counts
            .iter()
            .map(|(name, [all, a, b])| format!("{name} {all}/{a}/{b}"))
            .collect::<Vec<_>>()
    );
    assert_eq!((counts["anaphoric"][0], counts["pleonastic"][0]), (508, 121));
}

#[test]
fn a_run_folder_gives_the_gold_file_the_systems_and_the_mix() {
    let scratch = Scratch::with_sample();
    scratch.put(
        "recipe.toml",
        "[[system]]\nkind = 'lm'\nlabel = 'LM'\n[[system]]\nkind = 'baseline'\n",
    );
    scratch.ok("run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe recipe.toml --out exp");
    let scores = scratch.json("exp/scores.json");
    let names = |found: &Value, key: &str| -> Value {
        found[key].as_array().unwrap().iter().map(|one| one["name"].clone()).collect()
    };

    let found = json_of(&scratch, "compare exp");
    assert_eq!(names(&found, "systems"), json!(["LM", "baseline", "LM+baseline"]));
    assert_eq!(names(&found, "contributions"), json!(["LM", "baseline"]));
    assert_eq!(
        [&found["systems"][2]["scores"], &found["differences"], &found["signature"]],
        [
            &scores["test"]["combined"],
            &scores["differences"]["test"],
            &scores["signatures"]["test"]
        ]
    );
    assert_eq!(
        json_of(&scratch, "compare exp --set dev")["differences"],
        scores["held_out"]["differences"]
    );
    assert_eq!(
        scores["held_out"]["differences"].to_string().matches("LM+baseline (held out)").count(),
        2
    );
    let more = json_of(&scratch, "compare exp lm=exp/predictions.txt");
    assert_eq!(
        (&more["contributions"], more["systems"].as_array().unwrap().len()),
        (&found["contributions"], 4)
    );

    // The mix is known among the run's tables too.
    let globbed = json_of(&scratch, "compare --gold test.en-fr.data exp/test.*.csv");
    assert_eq!(names(&globbed, "contributions"), json!(["baseline", "lm"]));
    assert_eq!(
        (&globbed["mix_is_tuned"], &globbed["oracle"]["correct"]),
        (&json!(true), &found["oracle"]["correct"])
    );
    scratch.ok("tune exp --out w.toml");
    assert_eq!(scratch.text("w.toml"), scratch.text("exp/weights.toml"));
    assert!(
        scratch
            .notes("tune --gold dev.en-fr.data exp/dev.*.csv --out w.toml")
            .contains("dev.combined.csv is left out")
    );
    scratch.ok("combine --weights w.toml --input test.en-fr.data exp/test.*.csv");

    scratch.refuses("compare exp --set dev --gaps exp/held-out.csv", "overwrite an input");
    scratch.refuses("tune exp --out exp/weights.toml", "overwrite an input");

    // The run's paths are relative to where it was made.
    assert_eq!(
        scratch.sh("cd exp/models && pronomix compare .. --table scores").0,
        scratch.ok("compare exp --table scores")
    );
    scratch.sh("mkdir moved && mv test.en-fr.* moved");
    scratch.refuses("compare exp", "test.en-fr.data is not there any more; give --data");
    assert_eq!(json_of(&scratch, "compare exp --data moved"), found);
    scratch.put("dev.en-fr.data", scratch.text("dev.en-fr.data") + "\n");
    scratch.refuses("tune exp", "has changed since");
    scratch.refuses("compare exp/test.lm.csv", "name one first, or give --gold");
}

#[test]
fn compare_writes_all_its_files_or_none() {
    let scratch = four_gaps();
    let files = "--gaps gaps.csv --html page.html";
    scratch.sh_refuses(&format!("pronomix {COMPARE} {files} > /dev/full"), "cannot write");
    scratch.refuses(
        &format!("{COMPARE} {files} --table none"),
        "there is no table `none`; choose from scores, classes",
    );
    assert_eq!(scratch.names("."), ["a.csv", "b.txt", "d.en-de.data", "d.en-de.doc-ids"]);
    scratch.sh(&format!("pronomix {COMPARE} --gaps gaps.csv --html - --plots plots | true"));
    assert!(scratch.path("gaps.csv").exists() && scratch.path("plots/lambda.csv").exists());
}

#[test]
fn each_page_has_its_own_plots_and_only_those_are_cleared() {
    let scratch = four_gaps();
    let one = "compare --gold d.en-de.data --resamples 100 a.csv";
    scratch.ok(&format!("{one} b.txt --html p.dev"));
    scratch.ok(&format!("{one} --html p.test"));
    let earlier = scratch.names("p.dev.plots");
    assert!(earlier.contains(&"lambda.svg".to_owned()) && scratch.path("p.test.plots").is_dir());
    scratch.refuses(&format!("{one} --html p.dev.html"), "holds the plots of p.dev");

    scratch.sh("ln -s p.dev.plots linked.plots");
    assert!(scratch.notes(&format!("{one} --html linked.html")).contains("and stays"));
    assert_eq!(scratch.names("p.dev.plots"), earlier);

    // An input, a link and a drawing of the user's each have the name of a stale plot.
    scratch.sh("cd p.dev.plots; cp ../a.csv lambda.csv; ln -s ../p.test.plots/gold-f-scores.svg dev-f-scores.svg; echo '<svg/>' > learning-mine.svg");
    scratch.ok("compare --gold d.en-de.data --resamples 100 a=p.dev.plots/lambda.csv --html p.dev");
    let mut kept = scratch.names("p.dev.plots");
    kept.retain(|name| !scratch.path(&format!("p.test.plots/{name}")).exists());
    assert_eq!(kept, ["dev-f-scores.svg", "lambda.csv", "learning-mine.svg"]);
}
