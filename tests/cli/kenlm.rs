//! In place of KenLM's `lmplz`, `query` and `build_binary`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use crate::harness::{Scratch, assert_alike};

const TEXT: &str =
    "the boat left the harbour\nthe boat came back\na boat left\nthe crew left the boat\n";

/// With `</s>` twice, as a recipe for pyctcdecode writes it.
const SECOND_END: &str = "\\data\\\nngram 1=6\nngram 2=3\n\n\\1-grams:\n-1.2\t<unk>\t0\n0\t<s>\t-0.3\n0\t</s>\t-0.3\n\
    -0.7\t</s>\t0\n-0.5\train\t-0.2\n-0.4\tfalls\t-0.25\n\n\\2-grams:\n-0.2\t<s> rain\n-0.1\train falls\n\
    -0.15\tfalls </s>\n\n\\end\\\n";
/// Most of its trigrams have lost their suffix, and the last one its context.
const PRUNED: &str = "\\data\\\nngram 1=6\nngram 2=2\nngram 3=5\n\n\\1-grams:\n-2\t<unk>\n-99\t<s>\t-0.3\n-0.7\t</s>\n\
    -0.6\ttea\t-0.2\n-0.6\tis\t-0.2\n-0.6\thot\t-0.2\n\n\\2-grams:\n-0.3\t<s> tea\t-0.1\n-0.3\tis hot\t-0.1\n\n\
    \\3-grams:\n-0.1\t<s> tea is\n-0.2\t<s> tea hot\n-0.3\t<s> tea </s>\n-0.1\tis hot </s>\n-0.05\thot tea is\n\n\\end\\\n";

fn with_model() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("text", TEXT);
    scratch.ok("lm estimate -o 3 text --out model --arpa m.arpa");
    scratch
}

/// Asserts that a model and each format that it converts to, and back from, give these scores.
#[track_caller]
fn assert_scores(scratch: &Scratch, model: &str, text: &str, expected: &[(f64, usize)]) {
    scratch.put("lines", text);
    let expected: String = expected
        .iter()
        .map(|(total, unknown)| format!("Total: {total} OOV: {unknown}\n"))
        .collect();
    let check = |model: &str| {
        assert_alike(&scratch.ok(&format!("lm query {model} lines -v sentence")), &expected, 1e-6)
    };
    check(model);
    let formats = ["pronomix", "arpa", "kenlm-probing", "kenlm-trie"];
    for format in &formats[..if cfg!(feature = "kenlm") { 4 } else { 2 }] {
        scratch.ok(&format!("lm convert {model} {format} --to {format}"));
        scratch.ok(&format!("lm convert {format} back.arpa"));
        [format, "back.arpa"].into_iter().for_each(check);
    }
}

#[test]
fn odd_models_give_kenlms_scores_in_every_format() {
    let scratch = Scratch::new();
    scratch.put("twice", SECOND_END);
    assert_scores(&scratch, "twice", "rain falls\nfalls rain\n", &[(-0.45, 0), (-1.65, 0)]);
    assert!(scratch.notes("lm query twice lines").contains("`</s>` is listed twice"));
    assert_scores(&scratch, "twice", "rain\x0cfalls\x0b\n", &[(-0.45, 0)]);

    scratch.put("pruned", PRUNED);
    let hot_tea_is = (-0.3 - 0.6) + (-0.2 - 0.6) - 0.05 + (-0.2 - 0.7);
    assert_scores(&scratch, "pruned", "tea is hot\nhot tea is\n", &[(-0.8, 0), (hot_tea_is, 0)]);

    // The scores are those of KenLM's `query` for the ARPA file.
    scratch.put("text", "the <UNK> left\nthe boat left\na <UNK> came back\n");
    assert!(scratch.notes("lm estimate -o 3 text --out capitals").contains("the text has `<UNK>`"));
    let lines = "the new left\nthe <UNK> came <unk>\n";
    assert_scores(&scratch, "capitals", lines, &[(-1.084_990_3, 1), (-4.196_161_7, 2)]);
}

#[test]
fn formats_that_only_look_like_arpa_are_refused_with_their_fix() {
    let scratch = Scratch::new();
    for (start, expected) in [
        ("iARPA\n\n", "iARPA, not ARPA; convert it with IRSTLM's `compile-lm --text=yes"),
        ("\u{feff}iARPA\r\n", "iARPA"),
        ("qARPA 2 256 256\n", "quantised format"),
        ("blmt 2 6 3\n", "an IRSTLM binary"),
        ("SRILM_BINARY_NGRAM_002\n", "-write-lm"),
    ] {
        scratch.put("m", format!("{start}{PRUNED}"));
        scratch.refuses("lm query m /dev/null", expected);
    }
}

#[test]
fn a_file_whose_lines_end_in_a_bare_cr_is_not_read_as_one_sentence() {
    let scratch = with_model();
    scratch.sh(r"tr '\n' '\r' < text > mac; tr '\n' '\r' < m.arpa > mac.arpa; echo a a > map");
    for arguments in [
        "lm estimate mac",
        "lm query model mac",
        "lm query mac.arpa text",
        "disambig -lm model -map map -text mac",
    ] {
        scratch.refuses(arguments, ":1: its lines end in a bare CR");
    }
}

#[test]
fn lmplzs_flags_may_be_cut_short_and_those_that_we_lack_are_named() {
    let scratch = with_model();
    for flags in [
        "--o 3",
        "-o3 --sk --disc --tem /tmp/ --me 50M",
        "--or=3 --vocab_estimate 1000 --block_c 3 --sort_block 1M --min 8K --renumber",
        "-o 3 --interpolate_unigrams --vocab_pad 3 --limit_vocab_file ''",
        "-o 3 --interpolate_unigrams 1 --lim text",
    ] {
        assert_eq!(scratch.ok(&format!("lm estimate {flags} < text")), scratch.text("m.arpa"));
    }
    let header = "# Input file: text\n# Token count: 17\n# Smoothing: Modified Kneser-Ney\n";
    assert_eq!(
        scratch.ok("lm estimate -o 3 --verbose_header --text text"),
        header.to_owned() + &scratch.text("m.arpa")
    );
    for (flags, expected) in [
        ("--limit_vocab_file /dev/null", "there is no word in it"),
        ("--intermediate x", "lacks lmplz's --intermediate"),
        ("--collapse", "lacks lmplz's --collapse_values"),
        ("--interpolate_unigrams 0 --vocab_pad 9", "--vocab_pad needs"),
    ] {
        scratch.refuses(&format!("lm estimate text {flags}"), expected);
    }
}

#[test]
fn the_discounted_unigrams_go_where_the_flags_say() {
    let scratch = Scratch::new();
    scratch.put("text", "a a b\n");
    scratch.put("words", "a\tabsent");
    // Of the 4 tokens, the fallback discounts take 1 from `a`, and 0.5 each from `b` and `</s>`.
    for (flags, unknown, a) in [
        ("", 0.5 / 4.0, 0.25 + 0.5 / 4.0),
        ("--vocab_pad 100", 0.5 / 100.0, 0.25 + 0.5 / 100.0),
        ("--interpolate_unigrams 0", 0.5, 0.25),
        ("--limit_vocab_file words", 0.625 / 3.0, 0.25 + 0.625 / 3.0f64),
    ] {
        scratch.ok(&format!("lm estimate -o 1 text --out m {flags}"));
        let found = scratch.sh("printf 'new\\na\\n' | pronomix lm query m -n -v sentence").0;
        let [unknown, a] = [unknown, a].map(f64::log10);
        assert_alike(&found, &format!("Total: {unknown} OOV: 1\nTotal: {a} OOV: 0\n"), 1e-6);
    }
}

#[test]
fn querys_numbered_levels_replace_those_before_them() {
    let scratch = with_model();
    for (flags, same) in [
        ("-v 0", "-v summary"),
        ("-v1 -b", "-v sentence -v summary"),
        ("-bv 2 -l lazy", ""),
        ("-v word -v 0 -v sentence", "-v 1"),
    ] {
        let [found, expected] =
            [flags, same].map(|flags| scratch.ok(&format!("lm query {flags} model < text")));
        assert_eq!(found, expected);
    }
}

#[test]
fn each_line_of_an_open_pipe_is_answered_at_once() {
    let scratch = with_model();
    scratch.put("map", "a a\nboat boat\n");
    let lines = ["a\n", "a boat\n", "boat\n"];
    for (command, questions) in [
        ("lm query model", lines),
        ("lm query -b -v 1 m.arpa", ["\n", "a boat\nboat", " left\n"]),
        ("disambig -lm model -order 3 -map map -text -", ["a\n\n", "a boat\n", "boat\n"]),
        ("disambig -lm model -order 3 -text-map -", ["x a\n</s> </s>\n"; 3]),
    ] {
        scratch.put("all", questions.concat());
        let expected = scratch.ok(&format!("{command} < all"));
        let mut shell = scratch.shell(&format!("exec pronomix {command} 2> /dev/null"));
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut pipe, out) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(out).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        for (question, answer) in questions.into_iter().zip(expected.lines()) {
            pipe.write_all(question.as_bytes()).unwrap();
            // This bounds a hang, and measures no speed.
            assert_eq!(
                answers.recv_timeout(Duration::from_secs(120)).as_deref(),
                Ok(answer),
                "{command}"
            );
        }
        drop(pipe);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
#[cfg(feature = "kenlm")]
fn build_binary_builds_each_structure_and_each_is_listed_again() {
    let scratch = with_model();
    scratch.sh("for order in 1 2; do pronomix lm estimate -o $order text --arpa $order.arpa; done");
    let scores = |model: &str| scratch.ok(&format!("lm query {model} text -v sentence"));
    // The header's byte for the type, in the order of KenLM's `ModelType`.
    for (arguments, kind, is_exact) in [
        ("", 0, true),
        ("-p 3 -s -i -w mmap probing", 0, true),
        ("-r '1.arpa 2.arpa'", 1, true),
        ("-S 10% -T ./prefix trie", 2, true),
        ("-q 2 trie", 3, false),
        ("-a 255 trie", 4, true),
        ("-a 22 -q 2 -b 3 trie", 5, false),
    ] {
        assert_eq!(scratch.notes(&format!("-q lm build-binary {arguments} m.arpa built")), "");
        assert_eq!(
            (scratch.bytes("built")[96], scores("built") == scores("m.arpa")),
            (kind, is_exact)
        );
        let notes = scratch.notes("lm convert built back.arpa");
        assert_eq!(notes.contains("all pairs"), kind < 2);
        assert_eq!(scores("back.arpa"), scores("built"), "{arguments}");
    }
    assert!(scratch.notes("lm build-binary -q 8 trie model built").starts_with("wrote"));
    assert_eq!(scratch.ok("lm build-binary -q 4 m.arpa").matches("-q 4 -b 4").count(), 2);

    scratch.put("closed", PRUNED.replace("-2\t<unk>\n", "").replace("1=6", "1=5"));
    scratch.ok("lm build-binary -u -7 -v closed built");
    assert_eq!(
        scratch.sh("echo new | pronomix lm query built -n -v sentence").0,
        "Total: -7 OOV: 1\n"
    );
    for (arguments, expected) in [
        ("convert built back.arpa", "it was built with `-v`"),
        ("build-binary -q 8 m.arpa x", "only a trie can be quantised"),
        ("build-binary -b 8 trie m.arpa x", "-q <BITS>"),
        ("build-binary -q 26 trie m.arpa x", "1..=25"),
        ("build-binary -p 1 m.arpa x", "-p takes a number above 1"),
        ("build-binary tree m.arpa x", "choose probing or trie"),
        ("build-binary trie m.arpa", "give the binary's name"),
        ("build-binary -r 2.arpa m.arpa x", "one model of each order from 1 to 2"),
        ("build-binary m.arpa m.arpa", "overwrite an input"),
    ] {
        scratch.refuses(&format!("lm {arguments}"), expected);
    }
}

#[test]
#[cfg(feature = "kenlm")]
fn a_trie_has_the_bytes_that_build_binary_gave_it() {
    let Some(scratch) = Scratch::with_shared(&["reference/lm"]) else { return };
    scratch.ok("lm build-binary trie lmplz-6.arpa.gz ours");
    assert!(scratch.bytes("ours") == scratch.bytes("lmplz-6.trie.kenlm"));
}
