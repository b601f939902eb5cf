//! Input past a limit is refused within 1 GB, and input below them all goes through.

use crate::harness::Scratch;

#[track_caller]
fn refuses_in_a_gigabyte(scratch: &Scratch, arguments: &str, expected: &str) {
    scratch.sh_refuses(
        &format!("ulimit -v 1000000; RUST_BACKTRACE=0 pronomix --threads 2 {arguments}"),
        expected,
    );
}

fn sentence(gaps: usize, words_between: usize) -> String {
    let target = format!("REPLACE_0 {}", "le|DET ".repeat(words_between));
    format!("{}\t\tit\t{}\t\n", "il ".repeat(gaps), target.repeat(gaps))
}

#[test]
fn a_small_archive_that_expands_hugely_is_refused_by_every_reader() {
    let scratch = Scratch::with_sample();
    scratch.ok("train lm --train train.en-fr.data --out lm");
    // Each is 8 GB: a piece of 8 MB, a thousand times.
    for (name, piece) in
        [("line", "a"), ("blank", "\n"), ("gaps", "il\t\tit it it it it it it\tREPLACE_0\t\n")]
    {
        let packed = zstd::encode_all(piece.repeat((8 << 20) / piece.len()).as_bytes(), 3).unwrap();
        scratch.put(name, packed.repeat(1000));
    }
    let (long, large) = ("longer than the limit", "expands to over 200 times");
    for (arguments, expected) in [
        ("predict --model lm line", long),
        ("predict --model lm blank", large),
        ("predict --model lm gaps", large),
        ("predict --model lm dev.en-fr.data --doc-ids line", long),
        ("score dev.en-fr.data line", long),
        ("tune --gold dev.en-fr.data blank --out w", "larger than the limit"),
        ("check --pair blank dev.en-fr.data", "larger than the limit"),
        ("extract --pair en-fr --source line --target line --alignment line --out x", long),
        ("lm estimate line --out m", long),
        ("lm query line dev.en-fr.doc-ids", long),
        ("disambig -lm lm -map line -text line", long),
    ] {
        refuses_in_a_gigabyte(&scratch, arguments, expected);
    }
}

#[test]
fn each_limit_names_itself() {
    let scratch = Scratch::with_sample();
    scratch.ok("train lm --train train.en-fr.data --out lm");
    let words = |count: usize| (0..count).map(|word| format!("w{word} ")).collect::<String>();
    scratch.put("gaps", sentence(1001, 0));
    scratch.put("tokens", sentence(1, 10_000));
    scratch.put("arpa", "\\data\\\nngram 1=99999999999\n\\1-grams:\n");
    scratch.put("large", "\\data\\\nngram 1=999999999\n\\1-grams:\n");
    scratch.put("wide.map", format!("a {}\n", words(10_001)));
    scratch.put("map", format!("a {}\n", words(3000)));
    scratch.put("text", "a\na a\n");
    scratch.put("short", "a\n");
    scratch.put("long", "b ".repeat(100_001));
    for (arguments, expected) in [
        ("predict --model lm gaps", "gaps:1: the sentence has over 1000 gaps"),
        ("predict --model lm tokens", "tokens:1: the sentence has over 10000 target tokens"),
        ("lm query arpa text", "arpa:2: the header promises over 2800000000 1-grams"),
        ("lm query large text", "need over 22888 MB, and this process may use 976 MB"),
        (
            "disambig -lm lm -map wide.map -text text",
            "wide.map:1: a word has over 10000 hidden words",
        ),
        (
            "disambig -lm lm -map map -text text",
            "text:2: the sentence's lattice has over 4194304 transitions",
        ),
        ("disambig -lm lm -map map -text short -nbest 99999999", "short:1: -nbest times"),
        ("disambig -lm lm -map map -text long", "long:1: the sentence has over 100000 tokens"),
    ] {
        refuses_in_a_gigabyte(&scratch, arguments, expected);
    }

    scratch.put("most", sentence(1000, 9));
    assert_eq!(scratch.ok("predict --model lm most").split(' ').count(), 1000);
    #[cfg(feature = "networks")]
    {
        scratch.refuses(
            "train anaphora --train most --pair en-fr --candidates 1001 --out net",
            "from 1 to 1000",
        );
        for kind in ["anaphora", "linear", "attention --gru 4", "recurrent --gru 4"] {
            scratch.ok(&format!(
                "train {kind} --train dev.en-fr.data --epochs 1 --device cpu --out net"
            ));
            assert_eq!(
                scratch.ok("predict --model net most --device cpu").split(' ').count(),
                1000
            );
        }
    }
}

#[test]
fn no_more_threads_are_started_than_there_are_cores() {
    let scratch = Scratch::with_sample();
    // The stacks of 10,000 threads would need 20 GB.
    let cores = std::thread::available_parallelism().unwrap().get();
    let check = "pronomix --threads 10000 check dev.en-fr.data";
    let said = scratch.sh(&format!("ulimit -d {}; {check}", 200_000 + 4000 * cores)).0;
    assert!(said.contains("0 problems"));
}
