//! Parses beside a task file, `predict --antecedents` and `score --coreference`.

use crate::harness::Scratch;

const NOUNS: [(&str, &str, &str); 6] = [
    ("wall", "mur", "il"),
    ("book", "livre", "il"),
    ("boat", "bateau", "il"),
    ("car", "voiture", "elle"),
    ("door", "porte", "elle"),
    ("lamp", "lampe", "elle"),
];

/// Each word is its form, its tag, its head, its label and its last column.
fn conllu(words: &str) -> String {
    let line = |(id, word): (usize, &str)| {
        let [form, tag, head, label, misc] = word.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{word}")
        };
        format!("{id}\t{form}\t{form}\t{tag}\t_\t_\t{head}\t{label}\t_\t{misc}\n")
    };
    (1..).zip(words.split(", ")).map(line).collect::<String>() + "\n"
}

/// Documents of two sentences, for every two nouns. `It` is the subject of the first, which the
/// target's tags do not call a noun. With `marks`, CorefUD's say so.
fn corpus(scratch: &Scratch, name: &str, marks: bool) {
    let [mut data, mut parses, mut ids] = [const { String::new() }; 3];
    let mut gold = "line,gap,type,antecedent_line,antecedent_head\n".to_owned();
    let pairs = NOUNS.iter().flat_map(|subject| NOUNS.map(|object| (subject, object)));
    for (index, ((subject, sujet, class), (object, objet, _))) in pairs.enumerate() {
        data += &format!(
            "\t\tthe {subject} hit a {object}\tle|DET {sujet}|X heurter|VER un|DET {objet}|NOM\t0-0 1-1 2-2 3-3 4-4\n\
             {class}\t{class}|PRON\tIt fell\tREPLACE_0 tomber|VER\t0-0 1-1\n"
        );
        let mark = if marks { format!("Entity=(e{index})") } else { "_".to_owned() };
        parses += &conllu(&format!(
            "the DET 2 det _, {subject} NOUN 3 nsubj {mark}, hit VERB 0 root _, a DET 5 det _, {object} NOUN 3 obj _"
        ));
        parses += &conllu(&format!("It PRON 2 nsubj {mark}, fell VERB 0 root _"));
        ids += &format!("{index}\n{index}\n");
        gold += &format!("{},1,anaphoric,{},1\n", 2 * index + 2, 2 * index + 1);
    }
    for (ending, text) in [("data", data), ("conllu", parses), ("doc-ids", ids), ("csv", gold)] {
        scratch.put(&format!("{name}.en-fr.{ending}"), text);
    }
}

/// The gaps whose antecedent is a candidate, the first one, and the nearest noun.
fn resolved(scratch: &Scratch, flags: &str) -> [u64; 3] {
    scratch.ok(&format!("train anaphora --train a.en-fr.data --device cpu {flags} --out model"));
    scratch.ok("predict --model model a.en-fr.data --device cpu --antecedents found.csv");
    let json = scratch.ok("score a.en-fr.data found.csv --coreference a.en-fr.csv --json");
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["gaps"], 36);
    ["among_candidates", "first", "nearest_noun"].map(|key| json[key].as_u64().unwrap())
}

const SOFTMAX: &str = "--link-activation softmax --learning-rate 0.2 --epochs 100";

#[test]
fn a_parse_gives_the_candidate_that_the_tags_hide_and_the_network_learns_to_prefer_it() {
    let scratch = Scratch::new();
    corpus(&scratch, "a", false);
    for flags in [SOFTMAX.to_owned(), format!("{SOFTMAX} --salience")] {
        assert_eq!(resolved(&scratch, &flags), [36, 36, 0], "{flags}");
    }
    assert!(
        scratch
            .text("found.csv")
            .starts_with("line,gap,antecedent_line,antecedent_head,word,weight\n2,1,1,1,wall,")
    );

    scratch.sh("mv a.en-fr.conllu parses");
    scratch.refuses("predict --model model a.en-fr.data", "parses");
    scratch.ok("predict --model model a.en-fr.data --parses parses");
    assert_eq!(resolved(&scratch, SOFTMAX), [0, 0, 0]);
}

#[test]
fn a_model_without_parses_ignores_them() {
    let scratch = Scratch::new();
    corpus(&scratch, "a", false);
    scratch.sh("mv a.en-fr.conllu parses");
    let notes = scratch.notes("train anaphora --train a.en-fr.data --epochs 2 --out model");
    assert!(notes.contains("antecedents are found through the alignment"), "{notes}");
    let predict = "predict --model model a.en-fr.data --posteriors -";
    let without = scratch.ok(predict);
    scratch.sh("mv parses a.en-fr.conllu");
    assert_eq!(scratch.ok(predict), without);
}

#[test]
fn a_marked_mention_is_offered_before_a_nearer_one() {
    let scratch = Scratch::new();
    for (marks, expected) in [(false, 0), (true, 36)] {
        corpus(&scratch, "a", marks);
        assert_eq!(resolved(&scratch, "--candidates 1 --epochs 1")[0], expected);
    }
}

#[test]
fn parses_and_tables_of_another_file_are_refused() {
    let scratch = Scratch::new();
    corpus(&scratch, "a", false);
    resolved(&scratch, "--epochs 1");
    scratch.put("far.csv", "line,gap,antecedent_line,antecedent_head\n2,1,1,9\n");
    let score = "score a.en-fr.data found.csv --coreference";
    scratch.refuses(&format!("{score} far.csv"), "far.csv:2: a.en-fr.data has no source word 9");
    scratch.refuses("score a.en-fr.data a.en-fr.csv --coreference a.en-fr.csv", "column `weight`");

    scratch.ok("train lm --train a.en-fr.data --out lm");
    scratch.refuses("predict --model lm a.en-fr.data --antecedents x", "weighs no antecedent");
    scratch.sh("sed -i 1,6d a.en-fr.conllu");
    let train = "train anaphora --train a.en-fr.data --out model";
    scratch
        .refuses(train, "a.en-fr.conllu:1: word 1 is `It`, where the task file's line 1 has `the`");
}
