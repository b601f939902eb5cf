//! `score-mt` and `audit`, on model-written CoNLL-U with links. Plain text is tested with the wheel.

use serde_json::json;

use crate::harness::Scratch;

/// Each word is `form` or `form/lemma/tag`. Every `it` and `they` is a subject.
fn conllu(sentences: &[&str]) -> String {
    let word = |(id, word): (usize, &str)| {
        let parts: Vec<_> = word.split('/').collect();
        let [form, lemma, tag] =
            if let [a, b, c] = parts[..] { [a, b, c] } else { [word, word, "NOUN"] };
        format!("{id}\t{form}\t{lemma}\t{tag}\t_\t_\t0\tnsubj\t_\t_\n")
    };
    let sentence = |text: &&str| (1..).zip(text.split(' ')).map(word).collect::<String>() + "\n";
    sentences.iter().map(sentence).collect()
}

/// Writes `<name>.fr` and `<name>.links`, from each sentence with its links.
fn put_translation(scratch: &Scratch, name: &str, sentences: &[(&str, &str)]) {
    let (texts, links): (Vec<_>, Vec<_>) = sentences.iter().copied().unzip();
    scratch.put(&format!("{name}.fr"), conllu(&texts));
    scratch.put(&format!("{name}.links"), links.join("\n") + "\n");
}

/// A sentence and its links.
type Aligned = (&'static str, &'static str);

/// The reference and a translation of `it is`, with the case that they make.
const CASES: [(Aligned, Aligned, usize); 9] = [
    (("Il est", "0-0 1-1"), ("il est", "0-0 1-1"), 0),
    (("c' est", "0-0 1-1"), ("ce sera", "0-0 1-1"), 0),
    (("elle est", "0-0 1-1"), ("sera-t-elle", "0-0 1-0"), 0),
    (("c' est", "0-0 1-1"), ("Est-il", "0-0 1-0"), 1),
    (("elle est", "0-0 1-1"), ("il est", "0-0 1-1"), 2),
    (("qui est", "0-0 1-1"), ("qui est", "0-0 1-1"), 2),
    (("il est", "0-0 1-1"), ("est", "1-0"), 3),
    (("est", "1-0"), ("il est", "0-0 1-1"), 4),
    (("est", "1-0"), ("est", "1-0"), 5),
];
const SCORE: &str = "score-mt --source doc.en --reference ref.fr a.fr --alignment ref.links --alignment a.links --resamples 200";

fn with_cases() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("doc.en", conllu(&["it is"; 9]));
    put_translation(&scratch, "ref", &CASES.map(|case| case.0));
    put_translation(&scratch, "a", &CASES.map(|case| case.1));
    scratch
}

#[test]
fn each_pronoun_falls_in_its_case_and_the_score_is_their_weighted_mean() {
    let scratch = with_cases();
    let cases: Vec<_> = (0..6).map(|at| CASES.iter().filter(|case| case.2 == at).count()).collect();
    for (flags, cases, credit) in [
        ("", &cases[..], 3.5),
        ("--weights 1,1,0,0,0,0.25", &cases, 4.25),
        ("--other-words", &[4, 1, 1, 1, 1, 1], 4.5),
        ("--equivalent none", &[3, 0, 3, 1, 1, 1], 3.0),
        ("--equivalent il=elle,il=ce", &[3, 2, 1, 1, 1, 1], 4.0),
    ] {
        scratch.ok(&format!("{SCORE} {flags} --json > scores.json"));
        let system = &scratch.json("scores.json")["apt"]["systems"][0];
        assert_eq!(
            (&system["cases"], &system["apt"]["value"]),
            (&json!(cases), &json!(credit / 9.0)),
            "{flags}"
        );
    }
    scratch.refuses(&format!("{SCORE} --weights 1,2"), "six numbers from 0 to 1");
    scratch.refuses(&format!("{SCORE} ref.fr"), "give --alignment 3 times");
    scratch.refuses(&format!("{SCORE} --html a.fr"), "would overwrite an input");
}

#[test]
fn pronouns_are_matched_by_their_source_whatever_their_order() {
    let scratch = Scratch::new();
    scratch.put("doc.en", conllu(&["it sees they"]));
    put_translation(&scratch, "ref", &[("il voit elles", "0-0 1-1 2-2")]);
    put_translation(&scratch, "a", &[("elles voit il", "0-2 1-1 2-0")]);
    assert!(scratch.ok(&format!("{SCORE} --table apt --format csv")).contains("a.fr,APT,100.00"));
}

#[test]
fn the_test_of_a_difference_is_the_exact_sign_test_and_the_page_has_it() {
    let scratch = with_cases();
    let both =
        format!("{SCORE} '<b>=ref.fr' --alignment ref.links --by gap").replace("200", "20000");
    scratch.ok(&format!("{both} --json --html page.html > scores.json"));
    // The reference itself does better on three pronouns and worse on none.
    let difference = &scratch.json("scores.json")["apt"]["differences"][0];
    assert!((difference["p"].as_f64().unwrap() - 2.0 / 8.0).abs() < 0.01, "{difference}");
    assert!((difference["apt"]["value"].as_f64().unwrap() - 2.5 / 9.0).abs() < 1e-12);
    let page = scratch.text("page.html");
    assert!(
        page.contains("Differences in APT") && page.contains("measure:APT|weights:1,0.5,0,0,0,0")
    );
    assert!(page.contains("&lt;b&gt;") && !page.contains("<b>"));
}

#[test]
fn an_inverted_pronoun_leaves_its_verb_behind() {
    let scratch = Scratch::new();
    scratch.put("doc.en", conllu(&["has it gone"]));
    put_translation(&scratch, "a", &[("A-t-elle/avoir-t-elle/X parti", "0-0 1-0 2-1")]);
    assert_eq!(
        scratch.ok("extract --source doc.en --target a.fr --alignment a.links --out -"),
        "elle\telle|PRON\thas it gone\tavoir|VER REPLACE_1 parti|NOM\t0-0 0-1 1-0 1-1 2-2\n"
    );
}

#[test]
fn on_plain_text_the_binary_says_what_to_install() {
    let scratch = Scratch::new();
    scratch.put("doc.en", "# 1\n2 cats. It rains.\n");
    scratch.put("ref.fr", "# 1\n2 chats. Il pleut.\n");
    for arguments in [
        "extract --source doc.en --target ref.fr --out x",
        "score-mt --source doc.en --reference ref.fr ref.fr",
    ] {
        scratch.refuses(arguments, "doc.en: this is plain text, and this pronomix has no parser; install the Python package with its extra `text`");
    }
}

/// A model that gives the gaps the probabilities of a table, whatever they are.
fn audited(rows: &[&str], flags: &str) -> (Scratch, String) {
    let scratch = Scratch::with_sample();
    let rows = (2..).zip(rows).map(|(line, row)| format!("{line},1,{row}\n"));
    scratch.put(
        "table.csv",
        "line,gap,ce,elle,elles,il,ils,cela,on,OTHER\n".to_owned() + &rows.collect::<String>(),
    );
    scratch
        .ok("train command --train dev.en-fr.data --predict 'cat table.csv # {input}' --out model");
    scratch.put("doc.en", conllu(&["lamps", "they shine", "it burns", "it rains"]));
    let links = "0-0 1-1";
    let sentences = [
        ("=<b>lampes", "0-0"),
        ("ils brillent/briller/VERB", links),
        ("il brûle", links),
        ("il pleut", links),
    ];
    put_translation(&scratch, "a", &sentences);
    let audit = "audit --model model --allow-commands --source doc.en --translation a.fr --alignment a.links";
    let printed = scratch.ok(&format!("{audit} {flags}"));
    (scratch, printed)
}

const ROWS: [&str; 3] = ["0,0,0.8,0,0.2,0,0,0", "0,1,0,0,0,0,0,0", "0,0,0,1,0,0,0,0"];

#[test]
fn an_audit_lists_the_doubtful_pronouns_with_the_worst_first() {
    let (_, text) = audited(&ROWS, "");
    let heads: Vec<_> =
        text.lines().filter_map(|line| Some(line.split_once(" (doubt")?.0)).collect();
    assert_eq!(heads, ["a.fr:3: il → elle?", "a.fr:2: ils → elles?"]);
    assert!(text.contains(
        "before       =<b>lampes\n    source       [they] shine\n    translation  [ils] brillent\n"
    ));
    assert!(text.ends_with("2 of 3.\n"));

    let (scratch, table) = audited(&ROWS, "--threshold 0 --format tsv --html page.html");
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows.iter().map(|row| row[0]).collect::<Vec<_>>(), ["line", "3", "2", "4"]);
    assert_eq!(
        rows[2][2..],
        ["they", "ils", "elles", "[they] shine", "[ils] brillent", "'=<b>lampes"]
    );
    let page = scratch.text("page.html");
    assert!(
        page.contains("Line 3: il → elle?")
            && page.contains("&lt;b&gt;lampes")
            && !page.contains("<b>")
    );
}
