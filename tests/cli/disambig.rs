//! `disambig` on a model small enough to score by hand.

use crate::harness::{Scratch, assert_alike};

const MODEL: &str = "\\data\\\nngram 1=5\nngram 2=2\nngram 3=1\n\n\\1-grams:\n-2 <unk>\n-99 <s>\n-1 </s>\n-1 a\n-1.5 b\n\n\
                     \\2-grams:\n-0.5 <s> a\n-0.25 a a\n\n\\3-grams:\n-0.125 <s> a b\n\n\\end\\\n";
const CALL: &str = "disambig -lm m -map map -text text";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("m", MODEL);
    scratch.put("map", "x a b\r\n## a comment\r\n\r\ny a 0.1 gone\r\n");
    scratch.put("text", "x x\n");
    scratch
}

#[test]
fn scores_are_sums_of_the_models_entries() {
    let scratch = scratch();
    assert_eq!(
        scratch.ok(&format!("{CALL} -order 3 -nbest 2")),
        "NBEST_0 -1.625 <s> a b </s>\nNBEST_1 -1.75 <s> a a </s>\n"
    );
    assert_eq!(scratch.ok(&format!("{CALL} -totals -no-eos -lmw 2")), "-1.5\n");
    let all_paths: f64 = [-1.625, -1.75, -3.5, -4.0].map(|log10| 10f64.powf(log10)).iter().sum();
    assert_eq!(
        scratch.ok(&format!("{CALL} -order 3 -totals -fb")),
        format!("{:.5}\n", all_paths.log10())
    );
    assert_eq!(scratch.ok(&format!("{CALL} -order 3 -fb")), "<s> a b </s>\n");

    scratch.put("text", "y new\n");
    assert_eq!(
        scratch.ok(&format!("{CALL} -nbest 9 -keep-unk")),
        "NBEST_0 -4.5 <s> a new </s>\nNBEST_1 -103 <s> gone new </s>\n"
    );
    assert_eq!(scratch.ok(CALL), "<s> a <unk> </s>\n");
}

#[test]
fn the_default_order_and_skipped_lines_are_warned_of() {
    let scratch = scratch();
    let (printed, notes) = scratch.sh(&format!("pronomix {CALL}"));
    assert!(printed == "<s> a a </s>\n" && notes.contains("pass -order 3"), "{printed}{notes}");
    assert_eq!(scratch.notes(&format!("{CALL} -order 2")), "");
    scratch.put("text", "x\n\n## x\nx");
    assert!(scratch.notes(&format!("{CALL} -order 2")).contains("(2 in all)"));
}

#[test]
fn bad_flags_and_maps_are_refused_by_name() {
    let scratch = scratch();
    for (more, expected) in [
        ("-continuous", "does not support `-continuous`"),
        ("-write-counts c", "does not support `-write-counts`"),
        ("-order", "-order needs a value"),
        ("-order 0", "-order takes a whole number"),
        ("-lmw nan", "-lmw takes a number"),
        ("-posteriors -nbest 2", "only one of"),
    ] {
        scratch.refuses(&format!("{CALL} {more}"), expected);
    }
    scratch.refuses("disambig -lm m -text text", "-text needs -map");
    scratch.put("map", "x a\ry b\r");
    scratch.refuses(CALL, "map:1: its lines end in a bare CR");
    scratch.put("map", "x a\nx b -0.3\n");
    scratch.refuses(CALL, "map:2: the weight -0.3 is negative; pass -logmap");
}

/// The expected lines are what SRILM 1.7.3 printed, but for the last digit of `zz`.
#[test]
fn scaling_logarithms_repeated_lines_and_the_first_token_are_as_in_srilm() {
    let scratch = Scratch::new();
    scratch.put(
        "m",
        "\\data\\\nngram 1=7\nngram 2=4\n\\1-grams:\n-99 <s> -0.3\n-0.8 </s>\n-1.5 <unk>\n-0.7 a -0.2\n-0.9 b -0.25\n\
         -0.6 c -0.1\n-1.1 d -0.4\n\\2-grams:\n-0.3 <s> a\n-0.4 a c\n-0.2 b c\n-0.35 c </s>\n\\end\\\n",
    );
    scratch.put("text", "x y\n");
    for (map, flags, expected) in [
        ("x a 0.4 zz 0.6\ny c", "-scale", "x\t a 1 zz 3.76783e-101\ny\t c 1\n"),
        (
            "x a -0.4 b -0.2\ny c 0 d -0.5",
            "-logmap",
            "x\t a -0.119076 b -0.62014\ny\t c -0.00217994 d -2.30043\n",
        ),
        ("x a 0.9 b 0.1\nx a 0.01\ny c", "", "x\t a 1\ny\t c 1\n"),
    ] {
        scratch.put("map", map);
        let printed = scratch.ok(&format!("{CALL} -fb -posteriors {flags}"));
        assert!(printed.contains(expected), "{printed}");
    }
    assert!(scratch.notes(CALL).contains("map:2: a second line for `x` replaces the first"));
    scratch.put("map", "x a 0.3 b 0.7\ny c 0.5 d 0.5\n");
    assert_alike(
        &scratch.ok("disambig -lm m -text-map map -mapw 3 -fb -posteriors"),
        "x\t a 0.22138 b 0.77862\ny\t c 0.923768 d 0.0762315\n",
        1e-5,
    );
}

/// The expected lines are what SRILM 1.7.3 printed.
#[test]
fn an_ngram_without_a_back_off_weight_is_no_state_of_its_own() {
    let scratch = Scratch::new();
    let model = "\\data\\\nngram 1=8\nngram 2=5\nngram 3=2\n\n\\1-grams:\n-99 <s> -0.5\n-0.9 </s>\n-1.2 <unk>\n\
         -0.75 il -0.3\n-1.05 elle -0.2\n-0.85 va -0.15\n-1.0 vont -0.35\n-1.3 ils -0.22\n\n\\2-grams:\n\
         -0.45 <s> il -0.1\n-0.7 <s> elle -0.05\n-0.25 il va -0.12\n-0.15 ils vont\n-0.3 va </s>\n\n\
         \\3-grams:\n-0.1 <s> il va\n-0.2 il va </s>\n\n\\end\\\n";
    scratch.put("m", model);
    scratch.put("map", "P il -0.7 elle -0.3 ils -0.5\nV va -0.1 vont -0.9\n");
    scratch.put("text", "P V\nV P V\n");
    let expected = "<s>\t <s> 0\nP\t il -0.0485301 elle -0.99853 ils -2.26853\nV\t va -0.00055122 vont -2.89673\n\
         </s>\t </s> 0\n<s>\t <s> 0\nV\t va -0.0297062 vont -1.17971\n\
         P\t il -0.0835716 elle -0.883572 ils -1.35357\nV\t va -0.00296762 vont -2.16686\n</s>\t </s> 0\n";
    let printed = |model: &str| {
        scratch
            .ok(&format!("disambig -lm {model} -map map -text text -order 3 -logmap -posteriors"))
    };
    assert_alike(&printed("m"), expected, 1e-4);
    scratch.ok("lm convert m m.bin");
    assert_eq!(printed("m.bin"), printed("m"));
    // A weight of 0 that is written makes a state.
    scratch.put("m", model.replace("ils vont", "ils vont 0"));
    assert!(printed("m").contains("vont -2.6846"));
}
