//! `extract` and `check`.

use crate::harness::Scratch;

const EXTRACT: &str = "extract --source s.conllu --target t.conllu --alignment a.align";

/// One sentence from words written as `form/lemma/UPOS/label`.
fn conllu(words: &str) -> String {
    let row = |(word, id): (&str, usize)| {
        let [form, lemma, upos, label] = word.split('/').collect::<Vec<_>>()[..] else {
            panic!("{word}")
        };
        format!("{id}\t{}\t{lemma}\t{upos}\t_\t_\t0\t{label}\t_\t_\n", form.replace('~', " "))
    };
    words.split(' ').zip(1..).map(row).collect::<String>() + "\n"
}

#[test]
fn the_reference_files_give_the_first_lines_of_dev() {
    let Some(scratch) = Scratch::with_shared(&["data", "reference/conllu"]) else { return };
    scratch.ok("extract --source dev300.en.conllu --target dev300.fr.conllu --alignment dev300.en-fr.align --out own.en-fr.data.gz");
    for (own, reference) in
        [("own.en-fr.data.gz", "dev.en-fr.data.gz"), ("own.en-fr.doc-ids", "dev.en-fr.doc-ids.gz")]
    {
        let (own, reference) = (scratch.text(own), scratch.text(reference));
        assert_eq!(own.lines().count(), 300);
        own.lines().zip(reference.lines()).for_each(|(own, reference)| assert_eq!(own, reference));
    }
}

#[test]
fn each_rule_holds_on_universal_dependencies() {
    let scratch = Scratch::new();
    let source = [
        "# newdoc id = my talk\n# sent_id = a\n# text = x\n".to_owned()
            + &conllu("Is/be/AUX/aux it/it/PRON/nsubj:pass 10~000/_/NUM/x it/it/PRON/obj"),
        conllu("It/it/PRON/expl rains/rain/VERB/root they/they/PRON/nsubj"),
        "# newdoc\n".to_owned()
            + &conllu("so/so/ADV/x it/it/PRON/nsubj goes/go/VERB/root they/they/PRON/nsubj"),
    ];
    let target = [
        conllu("Est/être/AUX/x -Il/il/PRON/x de/de/ADP/x le/le/DET/x ?/?/PUNCT/x")
            .replace("3\tde", "3-4\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n3\tde")
            .replace("5\t?", "4.1\t_\t_\t_\t_\t_\t_\t_\t_\t_\n5\t?"),
        conllu("tout/tout/PRON/x les/le/DET/x ses/son/DET/x"),
        conllu("donc/_/ADV/x va/aller/VERB/x bien/bien/ADV/x"),
    ];
    scratch.put("s.conllu", source.concat().replace('\n', "\r\n"));
    scratch.put("t.conllu", target.concat().trim_end());
    scratch.put("a.align", "1-1 1-0 2-3 0-0\n0-0 0-1 0-2 2-1 2-0\n0-0 2-1 2-2\n\n");
    scratch.ok(&format!("{EXTRACT} --out x.en-fr.data"));
    let expected = [
        "il\til|PRON\tIs it 10\u{a0}000 it\têtre|VER REPLACE_1 de|PRP le|DET ?|.\t0-0 1-0 1-1 2-3",
        "OTHER OTHER\ttout|PRON le|DET\tIt rains they\tREPLACE_2 REPLACE_0 son|DET\t0-0 0-1 0-2 2-0 2-1",
        "OTHER OTHER\tNONE NONE\tso it goes they\tdonc|ADV REPLACE_1 aller|VER bien|ADV REPLACE_3\t0-0 1-1 2-2 2-3 3-4",
    ];
    assert_eq!(scratch.text("x.en-fr.data").lines().collect::<Vec<_>>(), expected);
    assert_eq!(scratch.text("x.en-fr.doc-ids"), "my_talk\nmy_talk\ndocument-2\n");

    let before = scratch.text("x.en-fr.data");
    for (file, contents, expected) in [
        (
            "a.align",
            "0-0\n0-0\n".to_owned(),
            "a.align: the file ends before sentence 3 of s.conllu",
        ),
        (
            "a.align",
            "\n\n\n0-0\n".to_owned(),
            "s.conllu: the file ends before sentence 4 of a.align",
        ),
        (
            "a.align",
            "0-5\n".to_owned(),
            "a.align:1: the link `0-5` lies outside sentence 1 (sent_id a)",
        ),
        ("t.conllu", target[..2].concat(), "t.conllu: the file ends before sentence 3 of s.conllu"),
        (
            "t.conllu",
            target.concat().replace("\n\n", "\n"),
            "t.conllu:8: expected word 6, found `1`",
        ),
        ("s.conllu", "0-0 1-1\n".to_owned(), "s.conllu:1: expected the 10 tab-separated columns"),
    ] {
        let whole = scratch.bytes(file);
        scratch.put(file, contents);
        scratch.refuses(&format!("{EXTRACT} --out x.en-fr.data"), expected);
        scratch.put(file, whole);
    }
    scratch.refuses(&format!("{EXTRACT} --pair en-fr --out t.conllu"), "overwrite an input");
    assert_eq!(scratch.text("x.en-fr.data"), before);

    assert!(
        scratch
            .notes(&format!("{EXTRACT} --pair de-en --out y"))
            .contains("warning: no gap was found, as the source has none")
    );
    scratch.put("s.conllu", source.concat().replace("nsubj", "SBJ").replace("expl", "SBJ"));
    assert!(
        scratch
            .notes(&format!("{EXTRACT} --pair en-fr --out y"))
            .contains("none of the 6 source pronouns is labelled nsubj")
    );
}

#[test]
fn a_users_own_pair_goes_from_conllu_to_a_score() {
    let scratch = Scratch::new();
    scratch.put(
        "en-sv.toml",
        "name = 'en-sv'\nsource_pronouns = ['it']\nclasses = ['den', 'det', 'OTHER']\n\
         [extraction]\nsubjects = ['SBJ']\ntags = { VERB = 'VB' }\n",
    );
    let cases = [("barks", "Den", "skälla"), ("rains", "Det", "regna"), ("seems", "Man", "tycka")];
    let all = |line: &dyn Fn((&str, &str, &str)) -> String| cases.map(line).concat().repeat(20);
    scratch
        .put("s.conllu", all(&|(verb, ..)| conllu(&format!("It/it/PRON/SBJ {verb}/_/VERB/root"))));
    scratch.put(
        "t.conllu",
        all(&|(_, pronoun, verb)| conllu(&format!("{pronoun}/_/PRON/x v/{verb}/VERB/x"))),
    );
    scratch.put("a.align", all(&|_| "0-0 1-1\n".to_owned()));
    scratch.ok(&format!("{EXTRACT} --pair en-sv.toml --out own.data"));
    assert!(scratch.text("own.data").starts_with("den\tden|PRON\tIt barks\tREPLACE_0 skälla|VB\t"));
    assert!(
        scratch
            .ok("check --pair en-sv.toml own.data")
            .contains("60 sentences, 1 document, 60 gaps, 0 problems")
    );
    scratch.ok("run --pair en-sv.toml --train own.data --dev own.data --test own.data --allow-overlap --recipe ngrams --out exp");
    assert!(
        scratch
            .ok("score --pair en-sv.toml own.data exp/predictions.txt")
            .contains("official score): 100.00%")
    );
}

#[test]
fn check_lists_every_bad_line_and_counts_the_rest() {
    let scratch = Scratch::new();
    let good = |class: &str, id: u8| format!("{class}\t\tit\tREPLACE_0\t0-0\t{id}\n");
    let lines = [
        good("il", 1),
        good("er", 1),
        "\n".into(),
        good("ça", 2),
        "a\tb\t0-0\n".into(),
        good("", 2),
        good("il", 3),
    ];
    scratch.put("bad.en-fr.data", [lines.concat().as_bytes(), b"\t\t\xe9\ta\t\n"].concat());
    scratch.put("good.en-fr.data", good("on", 1));
    let check = "pronomix check bad.en-fr.data absent.en-fr.data good.en-fr.data";
    scratch.sh_refuses(&format!("{check} > said"), "problems in 2 of 3 files");
    let said = scratch.text("said").split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        ":2: `er` is not a class",
        ":3: a blank line",
        ":5: expected 5 tab-separated columns, found 3; a line without gaps starts with two tabs",
        ":6: only one of this line and line 1",
        ":8: byte 3 of the line is not UTF-8",
        "bad.en-fr.data: 3 sentences, 3 documents, 3 gaps, 5 problems",
        "il 2 66.67 ils 0 0.00 cela 1 33.33",
        "cannot read absent.en-fr.data",
        "good.en-fr.data: 1 sentence, 1 document, 1 gap, 0 problems",
    ] {
        assert!(said.contains(expected), "{expected}\n{said}");
    }
    scratch.ok("check good.en-fr.data");
}

/// The task file and the ids that come of one text on both sides.
fn extracted(pair: &str, source: &str, target: &str, links: &str) -> [String; 3] {
    let scratch = Scratch::new();
    for (name, text) in [("s.conllu", source), ("t.conllu", target), ("a.align", links)] {
        scratch.put(name, text);
    }
    let notes = scratch.notes(&format!("-q {EXTRACT} --pair {pair} --out x.data"));
    [scratch.text("x.data"), scratch.text("x.doc-ids"), notes]
}

#[test]
fn a_pronoun_is_found_however_it_is_tokenised_and_labelled() {
    let source = |label: &str| conllu(&format!("It/it/PRON/{label} is/be/AUX/x"));
    let target = |forms: &str| {
        conllu(
            &forms
                .split(' ')
                .map(|form| format!("{form}/{form}/X/x"))
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    let clean = "ce\tc'|ABR\tIt is\tREPLACE_0 est|ABR\t0-0 1-1\n";
    for (forms, links) in [
        ("C' est", "0-0 1-1"),
        ("C&apos; est", "0-0 1-1"),
        ("c&#39; est", "0-0 1-1"),
        ("cʼ est", "0-0 1-1"),
        ("C ' est", "0-0 1-2"),
        ("C ’ est", "0-1 1-2"),
        ("c &apos; est", "0-0 0-1 1-2"),
        ("c &apos;est", "0-0 1-1"),
        ("c&apos ; est", "0-0 1-2"),
        ("c & apos ; est", "0-2 1-4"),
    ] {
        assert_eq!(
            extracted("en-fr", &source("nsubj"), &target(forms), links)[0],
            clean,
            "{forms}"
        );
    }
    for (label, form, class) in [
        ("nsubj:outer", "-t-elle", "elle"),
        ("expl:subj", "t-il", "il"),
        ("nsubj", "L’on", "on"),
        ("nsubj", "l&apos;on", "on"),
        ("nsubj", "Ç&apos;", "cela"),
        ("nsubj", "c", "OTHER"),
        ("obj", "il", ""),
    ] {
        let [line, ..] = extracted("en-fr", &source(label), &target(form), "0-0");
        assert_eq!(line.split('\t').next(), Some(class), "{form}");
    }
    let [line, ..] = extracted("fr-en", &target("a -t-il"), &target("he 's"), "1-0 0-1");
    assert_eq!(line, "he\the|X\ta -t-il\tREPLACE_1 's|X\t0-1 1-0\n");
}

#[test]
fn documents_and_links_are_read_as_other_tools_write_them() {
    let sentence = conllu("It/it/PRON/nsubj rains/rain/VERB/root");
    let marked = |marks: [&str; 3]| marks.map(|mark| format!("{mark}{sentence}")).concat();
    let (plain, links) = (sentence.repeat(3), "0-0 1-1\n\n0-1\n");
    let clean =
        extracted("en-fr", &marked(["# newdoc id = a\n", "", "# newdoc id = b\n"]), &plain, links);
    assert_eq!(clean[1], "a\na\nb\n");
    for marks in [
        ["# doc_id = a\n", "", "# doc_id = b\n"],
        ["# doc_id = a\n", "# doc_id = a\n", "# newdoc\n# doc_id = b\n"],
    ] {
        assert_eq!(extracted("en-fr", &plain, &marked(marks), links), clean);
    }
    let titled = marked(["# doc_id = talk\n", "# doc_id = b\n", ""]);
    assert_eq!(extracted("en-fr", &titled, &plain, links)[1], "document-1\nb\nb\n");
    for links in [
        "0\t0-0 1-1\n1\t\n2\t0-1\n",
        "0-0 1-1 ||| -12.5\n ||| -1\n0-1 ||| -3\n",
        "a ||| b ||| 0-0 1-1 ||| -2\na ||| b |||  ||| -1\na ||| b ||| 0-1 ||| -3\n",
        "0-0 1p1\n\n0?1\n",
    ] {
        assert_eq!(extracted("en-fr", &plain, &plain, links)[0], clean[0], "{links}");
    }
}

#[test]
fn a_corpus_without_pronouns_links_or_tags_gets_a_warning() {
    let source = conllu("It/it/PRON/nsubj is/be/AUX/x tea/tea/NOUN/x").repeat(110);
    let target = conllu("C'/ce/PRON/x est/être/AUX/x thé/thé/NOUN/x").repeat(110);
    let links = "0-0 1-1 2-2\n";
    assert_eq!(extracted("en-fr", &source, &target, &links.repeat(110))[2], "");
    let untagged =
        ["PRON", "AUX", "NOUN"].iter().fold(target.clone(), |text, tag| text.replace(tag, "_"));
    for (target, links, expected) in [
        (&target, "0-1 1-0 2-2\n", "110 of the 110 gaps are OTHER"),
        (&target, "\n", "330 of the 330 source words are in sentences without links"),
        (&untagged, links, "most target words have no tag"),
        (&target.replace("NOUN", "NC"), links, "no target word is tagged NOM or NAM"),
    ] {
        let (scratch, [data, _, notes]) =
            (Scratch::new(), extracted("en-fr", &source, target, &links.repeat(110)));
        scratch.put("x.en-fr.data", data);
        for said in [notes, scratch.ok("check x.en-fr.data")] {
            assert!(said.contains(expected), "{said}");
        }
    }
}

#[test]
fn a_word_of_white_space_is_named_as_the_cause() {
    let scratch = Scratch::new();
    scratch.put("t.conllu", conllu("Es/es/PRON/x"));
    scratch.put("a.align", "0-0\n");
    for (word, expected) in [
        ("\n/\n/SPACE/dep", "s.conllu:2: the word is a line feed or a tab"),
        ("\t/\t/SPACE/dep", "s.conllu:2: the word is a line feed or a tab"),
        ("a\tb/x/X/dep", "found 11; have the parser write CoNLL-U"),
    ] {
        scratch.put("s.conllu", conllu(&format!("It/it/PRON/nsubj {word}")));
        scratch.refuses(&format!("{EXTRACT} --pair en-de --out x"), expected);
    }
}

#[test]
fn a_target_without_lemmas_is_refused_unless_the_pair_keeps_its_forms() {
    let scratch = Scratch::new();
    let put = |sentences: usize, lemma: &dyn Fn(usize, &str) -> String| {
        let target = |at: usize| {
            let verb = format!(
                "{}ent",
                [at / 26 % 26, at % 26]
                    .map(|n| char::from(b'a' + n as u8))
                    .iter()
                    .collect::<String>()
            );
            conllu(&format!(
                "Elles/{}/PRON/x {verb}/{}/VERB/x",
                lemma(at, "Elles"),
                lemma(at, &verb)
            ))
        };
        scratch.put("s.conllu", conllu("They/they/PRON/nsubj do/do/VERB/root").repeat(sentences));
        scratch.put("t.conllu", (0..sentences).map(target).collect::<String>());
        scratch.put("a.align", "0-0 1-1\n".repeat(sentences));
    };
    let refuses = |expected: &str| {
        scratch.refuses(&format!("{EXTRACT} --out x.en-fr.data"), expected);
        assert!(
            !scratch.path("x.en-fr.data").exists() && !scratch.path("x.en-fr.doc-ids").exists()
        );
        assert!(
            scratch.ok(&format!("{EXTRACT} --pair en-fr-2015 --out -")).contains("REPLACE_0 aaent")
        );
    };
    let lemma = |form: &str| form.replace("ent", "er");
    put(1, &|_, _| "_".to_owned());
    refuses("t.conllu:1: the target has no lemmas");
    assert_eq!(scratch.sh(&format!("pronomix {EXTRACT} --pair en-fr --out - || true")).0, "");
    scratch.ok("score-mt --pair en-fr --source s.conllu --reference t.conllu t.conllu --alignment a.align --alignment a.align");
    put(60, &|_, form| form.to_lowercase());
    refuses("t.conllu:1: the target's lemmas only repeat its forms");
    put(2000, &|at, form| if at < 1000 { lemma(form) } else { "_".to_owned() });
    refuses("t.conllu:3001: the target has no lemmas");

    put(3, &|_, form| form.to_owned());
    scratch.ok(&format!("{EXTRACT} --out x.en-fr.data"));
    put(1001, &|at, form| if at % 2 == 1 { lemma(form) } else { "_".to_owned() });
    scratch.ok(&format!("{EXTRACT} --out x.en-fr.data"));

    scratch.ok("train lm --train x.en-fr.data --out lm");
    put(1, &|_, _| "_".to_owned());
    scratch.refuses(
        "audit --model lm --source s.conllu --translation t.conllu --alignment a.align",
        "has no lemmas",
    );
}

#[test]
fn a_failed_extraction_keeps_nothing() {
    let scratch = Scratch::new();
    scratch.put("s.conllu", conllu("it/it/PRON/nsubj"));
    scratch.put("t.conllu", conllu("Il/il/PRON/nsubj"));
    scratch.put("a.align", "0-9\n");
    let before = scratch.names(".");
    scratch.refuses(&format!("{EXTRACT} --out x.en-fr.data --keep new/kept"), "lies outside");
    scratch
        .refuses(&format!("{EXTRACT} --pair en-fr --out kept/links --keep kept"), "are the same");
    scratch.refuses(&format!("{EXTRACT} --out x.en-fr.data --encoder other"), "nothing to do");
    assert_eq!(scratch.names("."), before);
}
