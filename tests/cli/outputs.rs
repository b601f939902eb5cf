//! No output costs an input or another output, and a kill leaves nothing for good.

use std::io::Write;
use std::process::Stdio;

use crate::harness::Scratch;

#[test]
fn a_file_on_a_standard_stream_is_not_overwritten() {
    let scratch = Scratch::with_sample();
    scratch.sh("pronomix rewrite train.en-fr.data > text; pronomix train lm --train train.en-fr.data --out lm");
    let contents = || ["text", "dev.en-fr.data", "lm/ngrams.bin"].map(|name| scratch.bytes(name));
    let before = contents();
    for arguments in [
        "lm estimate --arpa text < text",
        "lm estimate - --out ./text < text",
        "lm estimate /dev/stdin --out text < text",
        "lm estimate text >> text",
        "lm estimate < text >> text",
        "lm query lm text >> text",
        "lm convert - lm/ngrams.bin < lm/ngrams.bin",
        "rewrite - --out dev.en-fr.data < dev.en-fr.data",
        "rewrite dev.en-fr.data >> dev.en-fr.data",
        "predict --model lm - --posteriors dev.en-fr.data < dev.en-fr.data",
        "predict --model lm dev.en-fr.data >> dev.en-fr.data",
        "extract --pair en-fr --source - --target lm --alignment lm --out text < text",
    ] {
        scratch.refuses(arguments, "would overwrite an input");
    }
    assert!(contents() == before);
    scratch.refuses("lm estimate text --out new --arpa - > new", "are the same");
}

#[test]
fn extract_writes_all_of_one_file_when_the_others_reader_leaves() {
    let scratch = Scratch::new();
    let sentence = "# newdoc\n1\tIt\tit\tPRON\t_\t_\t0\tnsubj\t_\t_\n\n";
    scratch.put("side", sentence.repeat(10_000));
    scratch.put("links", "0-0\n".repeat(10_000));
    for outputs in ["--out - --doc-ids file", "--out file --doc-ids -"] {
        scratch.put("file", "stale");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let extract = "pronomix extract --pair en-fr --source side --target side --alignment links";
        let status =
            scratch.shell(&format!("{extract} {outputs}")).stdout(writer).status().unwrap();
        assert_eq!((status.code(), scratch.text("file").lines().count()), (Some(0), 10_000));
    }
}

#[test]
fn a_kill_leaves_no_copy_of_a_pipe_and_its_temporary_file_goes_at_the_next_start() {
    let scratch = Scratch::with_sample();
    scratch.sh("mkdir tmp out");
    let mut rewrite = scratch.shell("TMPDIR=tmp exec pronomix rewrite - --out out/text");
    let mut child = rewrite.stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so that the copy has begun when this returns.
    child.stdin.as_mut().unwrap().write_all(&[b'\n'; 1 << 21]).unwrap();

    // A rival for the same name leaves the living temporary alone.
    scratch.ok("rewrite dev.en-fr.data --out out/text");
    assert_eq!(scratch.names("out"), [".pronomix-text", "text"]);
    child.kill().and_then(|()| child.wait()).unwrap();
    scratch.ok("rewrite dev.en-fr.data --out out/text");
    assert_eq!((scratch.names("tmp"), scratch.names("out")), (vec![], vec!["text".to_owned()]));
}
