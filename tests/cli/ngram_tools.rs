//! `lm estimate`, `lm query` and `lm convert`.

use rand::{RngExt, SeedableRng};

use crate::harness::{Scratch, assert_alike, sorted_arpa};

/// With random text of about ten tokens a line, as `text`.
fn with_text(lines: usize, words: usize) -> Scratch {
    let (scratch, mut rng) = (Scratch::new(), rand_chacha::ChaCha8Rng::seed_from_u64(3));
    let mut word = || format!("w{} ", (words as f64).powf(rng.random::<f64>()) as usize);
    scratch.put(
        "text",
        (0..lines)
            .map(|line| (0..line % 20).map(|_| word()).collect::<String>() + "\n")
            .collect::<String>(),
    );
    scratch
}

#[test]
fn lmplzs_flags_are_taken_in_any_order() {
    let scratch = with_text(200, 50);
    let expected = scratch.ok("lm estimate -o 3 --prune 0 1 < text");
    assert!(expected.contains("\\3-grams:") && expected != scratch.ok("lm estimate -o 3 < text"));
    scratch.ok("lm estimate --order 3 -S 10% -T ./prefix --text text --arpa m.arpa.gz --prune 0 1 1 --discount_fallback --skip_symbols");
    assert_eq!(scratch.text("m.arpa.gz"), expected);
    assert_eq!(
        scratch.ok("lm estimate -o 3 --discount_fallback 0.5 1 1.5 --prune 0 1 text"),
        expected
    );

    let notes = scratch.sh("echo a b | pronomix lm estimate -o 1 --discount_fallback 0.25").1;
    assert!(notes.contains("using the fallback D1=0.25 D2=0.25 D3+=0.25"), "{notes}");
    for (more, expected) in [
        ("--prune 0 x", "`x` after --prune"),
        ("-S 1K", "raise --memory"),
        ("-T absent/", "no such folder"),
        ("--arpa text", "overwrite"),
    ] {
        scratch.refuses(&format!("lm estimate text {more}"), expected);
    }
}

#[test]
fn every_format_converts_to_every_other_and_is_told_by_content() {
    let scratch = with_text(300, 60);
    scratch.ok("lm estimate -o 4 text --prune 0 0 1 --out source --arpa expected.arpa");
    let (arpa, scores) = (
        sorted_arpa(&scratch.text("expected.arpa")),
        scratch.ok("lm query source text -v sentence -v summary"),
    );
    let formats = ["pronomix", "arpa", "kenlm-probing", "kenlm-trie"];
    for format in &formats[..if cfg!(feature = "kenlm") { 4 } else { 2 }] {
        for name in ["model", "model.gz"] {
            scratch.ok(&format!("lm convert source {name} --to {format}"));
            assert_eq!(
                scratch.ok(&format!("lm query - text -v sentence -v summary < {name}")),
                scores
            );
            assert_alike(&sorted_arpa(&scratch.ok(&format!("lm convert {name} -"))), &arpa, 1e-6);
            let whole = scratch.bytes(name);
            std::fs::write(scratch.path("cut"), &whole[..whole.len() / 2]).unwrap();
            scratch.refuses("lm query cut text", " again");
        }
    }
    scratch.refuses("lm query text text", "not a language model");
}

#[test]
#[cfg(feature = "kenlm")]
fn the_name_tells_the_format_and_kenlms_limits_are_explained() {
    let scratch = with_text(100, 20);
    scratch.ok("lm estimate -o 3 text --out m");
    for (name, format) in [
        ("a.arpa.gz", "arpa"),
        ("a.klm", "kenlm-probing"),
        ("a.trie.kenlm", "kenlm-trie"),
        ("a.bin", "pronomix"),
    ] {
        assert!(
            scratch.notes(&format!("lm convert m {name}")).ends_with(&format!("format {format}\n"))
        );
    }
    for order in [1, 10] {
        scratch.ok(&format!("lm estimate -o {order} text --out m"));
        scratch.refuses("lm convert m m.kenlm", "KenLM's binaries hold orders from 2");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_bound_holds_under_a_cap_on_the_heap_and_heeds_it_by_default() {
    let scratch = with_text(150_000, 20_000);
    assert!(!scratch.notes("lm estimate text --out free").contains("spilled"));
    for (kilobytes, flags) in
        [(65536, "--memory 64M --arpa /dev/null"), (100_000, ""), (65536, "-S 9T")]
    {
        let estimate = "pronomix --threads 2 lm estimate text -T . --out capped";
        let notes = scratch.sh(&format!("ulimit -d {kilobytes}; {estimate} {flags}")).1;
        assert!(notes.contains("spilled") && scratch.bytes("capped") == scratch.bytes("free"));
    }
}

#[test]
fn a_full_disk_leaves_nothing_behind() {
    let scratch = with_text(20_000, 2000);
    scratch.ok("lm estimate text --out model");
    let before = (scratch.names("."), scratch.bytes("model"));
    let full = "ulimit -f 500; pronomix lm";
    scratch.sh_refuses(
        &format!("{full} estimate text -S 6M -T . --out model"),
        "cannot spill to .; free some space",
    );
    scratch.sh_refuses(
        &format!("{full} estimate text -o 5 --out model --arpa new.arpa"),
        "cannot write model",
    );
    scratch
        .sh_refuses("pronomix lm estimate text -o 5 --out model --arpa /dev/full", "No space left");
    if cfg!(feature = "kenlm") {
        scratch.sh_refuses(&format!("{full} convert model new.kenlm"), "cannot write new.kenlm");
    }
    assert!((scratch.names("."), scratch.bytes("model")) == before);
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let scratch = with_text(20_000, 2000);
    scratch.ok("lm estimate -o 2 text --out model");
    let (printed, notes) = scratch.sh("(pronomix lm convert model -; echo $? >&2) | head -n 1");
    assert_eq!((printed.as_str(), notes.as_str()), ("\\data\\\n", "0\n"));
}
