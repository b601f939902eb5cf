//! `score-mt` on model-written texts with links. The real encoder is tested with the wheel.

use serde_json::json;

use crate::harness::Scratch;

/// Each word is `form` or `form/lemma/tag`. Every `it` and `they` is a subject.
pub fn conllu(sentences: &[&str]) -> String {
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
pub fn put_translation(scratch: &Scratch, name: &str, sentences: &[(&str, &str)]) {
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
fn on_plain_text_the_binary_says_what_extraction_needs() {
    let scratch = Scratch::new();
    scratch.put("doc.en", "# 1\n2 cats. It rains.\n");
    scratch.put("ref.fr", "# 1\n2 chats. Il pleut.\n");
    scratch.refuses(
        "extract --source doc.en --target ref.fr --out x",
        "doc.en: this is plain text, and this pronomix has no parser; install the Python package with its extra `text`",
    );
}

#[test]
fn the_reference_is_all_correct_though_apt_gives_it_less() {
    let scratch = with_cases();
    scratch.ok(&format!("{SCORE} ref.fr --alignment ref.links --json > scores.json"));
    let all = &scratch.json("scores.json")["apt"];
    let [own, reference] = [0, 1].map(|at| &all["systems"][at]);
    assert_eq!([&reference["correct"]["value"], &reference["apt"]["value"]], [1.0, 6.0 / 9.0]);
    assert_eq!(
        own["verdicts"],
        json!({ "matches": 4, "agrees": 0, "wrong": 1, "missing": 1, "unscored": 3 })
    );
    assert_eq!(own["correct"]["value"], 4.0 / 6.0);
    let lines: Vec<_> =
        all["errors"].as_array().unwrap().iter().map(|one| &one["translation"]["line"]).collect();
    assert_eq!(lines, [5, 7]);
}

/// Two documents in plain text, with a link for each pronoun.
fn with_plain(translation: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.put("doc.en", "-It is new.\n\nI know IT, and like it.\nThey left.\n");
    scratch
        .put("ref.fr", "-Elle est neuve.\n\nJe connais cela, et je le veux.\nIls sont partis.\n");
    scratch.put("a.fr", translation);
    ["ref.links", "a.links"].iter().for_each(|name| scratch.put(name, "0-0\n\n5-5\n0-0\n"));
    scratch
}

#[test]
fn errors_have_the_file_s_lines_and_the_system_s_own_sentences() {
    let scratch = with_plain(
        "-Elle est neuve.\n\nJe connais cela, et je le veux.\n&quot;Elles  e\u{301}taient\u{a0}là\n",
    );
    let text = scratch.ok(&format!("{SCORE} --gaps gaps.csv"));
    let error = "a.fr:4: Elles, where the reference has Ils\n    source       [They] left.\n    \
        translation  &quot;[Elles]  e\u{301}taient\u{a0}là\n";
    assert!(text.starts_with(error), "{text}");
    let gaps = scratch.text("gaps.csv");
    assert_eq!(
        gaps.lines().map(|row| &row[..4]).collect::<Vec<_>>(),
        ["line", "1,1,", "3,1,", "4,1,"]
    );
    // The object pronoun is scored too, and IT is no pronoun.
    assert!(
        scratch
            .ok(&format!("{SCORE} --table cases --format csv"))
            .contains("Cases,identical,a.fr,2\n")
    );

    scratch.put("doc.docs", "news\tone\n\nnews\tone\nsocial\ttwo\n");
    scratch.ok(&format!("{SCORE} --doc-ids doc.docs --gaps gaps.csv"));
    let documents: Vec<_> = scratch
        .text("gaps.csv")
        .lines()
        .map(|row| row.split(',').nth(2).unwrap().to_owned())
        .collect();
    assert_eq!(documents, ["document", "one", "one", "two"]);
    scratch.put("doc.docs", "one\ntwo\n");
    scratch.refuses(
        &format!("{SCORE} --doc-ids doc.docs"),
        "doc.docs: 2 ids, but doc.en has 3 sentences",
    );
}

#[test]
fn mistakes_in_preparing_a_text_are_errors_with_their_lines() {
    for (translation, message) in [
        (
            "-Elle est neuve.\n\nJe con@@ nais cela, et je le veux.\nIls\n",
            "a.fr:3: this line has the subword mark `@@`",
        ),
        ("▁Elle ▁est\n\na b c d e f\nIls\n", "a.fr:1: this line has the subword mark `▁`"),
        (
            "Neu\n\nIch kenne das, und ich will es.\nSie sind weg.\n",
            "a.fr:3: the text looks like German",
        ),
    ] {
        let scratch = with_plain(translation);
        scratch.refuses(SCORE, message);
        assert!(
            scratch.notes(&format!("{SCORE} --force")).contains(&format!("warning: {message}"))
        );
    }
    with_plain("\n\nJe le veux.\nIls\npartent.\n")
        .refuses(SCORE, "a.fr: the text ends at line 5, but doc.en at 4");
    with_plain(&"mot ".repeat(10_001).chars().chain("\n\na\nb\n".chars()).collect::<String>())
        .refuses(SCORE, "a.fr:1: the line has over 10000 words");
}

#[test]
fn a_lost_line_is_found_against_a_source_in_conllu() {
    let scratch = Scratch::new();
    scratch.put("doc.en", conllu(&["it is", "it was"]) + "# newdoc\n" + &conllu(&["it will"]));
    scratch.put("ref.fr", "il est\nil fut\n\nil sera\n");
    scratch.put("a.fr", "il fut\n\nil sera\n");
    ["ref.links", "a.links"].iter().for_each(|name| scratch.put(name, "0-0\n".repeat(3)));
    scratch.refuses(SCORE, "a.fr:3: this line has text, but that of doc.en is empty");
}

#[test]
fn real_translations_pass_the_checks_until_their_lines_slip() {
    let Some(scratch) = Scratch::with_shared(&["data/judged/mqm-ted"]) else { return };
    scratch.sh("sed 's/.*//' source.en > links");
    let score = "score-mt --source source.en --reference ref.de a.de --alignment links --alignment links --resamples 100";
    for name in scratch.names(".").iter().filter(|name| name.ends_with(".de")) {
        scratch.sh(&format!("cat {name} > a.de && pronomix {score}"));
    }
    scratch.sh("sed '40d; 60p' Nemo.de > a.de");
    scratch.refuses(score, "a.de:40: from about here the lines are out of step: by their lengths, they translate source.en from line 41 on");
}
