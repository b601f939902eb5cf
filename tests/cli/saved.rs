//! Files as people save them, and the mistakes that need a message.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::harness::{Scratch, wait_until};

type Save = fn(&str) -> Vec<u8>;

/// Ways to save a text that must change no result.
const WAYS: [(&str, Save); 12] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("UTF-16", |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("UTF-16BE", |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ("gzip", |text| joined(text, |part| flate2::read::GzEncoder::new(part, Default::default()))),
    ("bzip2", |text| joined(text, |part| bzip2::read::BzEncoder::new(part, Default::default()))),
    ("zstd", |text| joined(text, |part| zstd::stream::read::Encoder::new(part, 3).unwrap())),
    ("no last newline", |text| text[..text.len() - 1].into()),
    ("blank lines", |text| format!("{text}\n \n\n").into()),
    ("spaces", |text| text.replace(' ', "  ").replace('\n', " \n").into()),
    ("NFD", |text| {
        text.replace('é', "e\u{301}").replace('ç', "c\u{327}").replace('ê', "e\u{302}").into()
    }),
    ("latin1", latin1),
];

/// Two archives in a row, of which the first ends in the middle of a line.
fn joined<'a, Encoder: Read>(text: &'a str, pack: fn(&'a [u8]) -> Encoder) -> Vec<u8> {
    let ((front, back), mut packed) = (text.as_bytes().split_at(text.len().min(30)), Vec::new());
    pack(front).chain(pack(back)).read_to_end(&mut packed).unwrap();
    packed
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

fn sample() -> Scratch {
    let scratch = Scratch::with_sample();
    scratch.sh(r#"sed -i 's/^cela\t/ça\t/; 2s/ \.\t/ " .\t/; 2s/ \.|\./ "|PUN .|./' *.data"#);
    scratch.ok("run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe ngrams --out exp");
    scratch
}

#[test]
fn every_kind_of_file_gives_the_same_result_however_it_is_saved() {
    let scratch = sample();
    scratch.sh("cp exp/predictions.txt exp/weights.toml exp/test.*.csv .; sed -i 's/cela/ça/g' predictions.txt test.lm.csv; \
                pronomix rewrite --test test.en-fr.data > text; \
                { echo 'REPLACE REPLACE_il REPLACE_ce'; tr ' ' '\\n' < text | sort -u | sed '/REPLACE/d; s/.*/& &/'; } > map");
    scratch.put("pair.toml", include_str!("../../task/pairs/en-fr.toml"));
    let files = "test.en-fr.data test.en-fr.doc-ids predictions.txt test.lm.csv weights.toml pair.toml map text";
    let results = |way: &str, save: Save| {
        let encoding = if way == "latin1" { "--encoding latin1" } else { "" };
        for file in files.split(' ') {
            scratch.put(&format!("saved/{file}"), save(&scratch.text(file)));
        }
        scratch.sh(&format!(
            "set -e; cd saved
             pronomix {encoding} predict --model ../exp test.en-fr.data --posteriors -
             pronomix {encoding} compare --pair pair.toml --gold test.en-fr.data predictions.txt test.lm.csv --resamples 100
             pronomix {encoding} combine --weights weights.toml --input test.en-fr.data test.lm.csv ../test.baseline.csv
             pronomix {encoding} disambig -lm ../exp/models/lm -order 3 -map map -text text -posteriors"
        )).0
    };
    let clean = results("plain", |text| text.into());
    for (way, save) in WAYS {
        assert!(results(way, save) == clean, "{way}");
    }
}

#[test]
fn text_is_not_taken_for_an_archive_however_it_starts() {
    let scratch = Scratch::new();
    for text in ["a", "BZÖ gewinnt", "BZh9 x", "x^ y"] {
        scratch.put("text", text);
        let word = text.split(' ').next().unwrap();
        assert!(scratch.ok("lm estimate -o 1 text").contains(&format!("\t{word}\n")));
    }
}

#[test]
fn joined_xz_archives_are_read_though_their_first_bytes_arrive_alone() {
    let scratch = Scratch::new();
    scratch.put("text", "a b c\nb c a\n");
    let (start, rest) = include_bytes!("../fixtures/joined.xz").split_at(3);
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut command = scratch.shell("pronomix -q lm estimate");
    let child = command.stdin(reader.try_clone().unwrap()).stdout(Stdio::piped()).spawn().unwrap();
    writer.write_all(start).unwrap();
    wait_until(|| rustix::io::ioctl_fionread(&reader).unwrap() == 0);
    writer.write_all(rest).unwrap();
    drop(writer);
    let arpa = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(arpa, scratch.ok("lm estimate text"));
}

#[test]
fn headers_quoting_and_trimmed_columns_change_nothing() {
    let scratch = sample();
    let (data, ids) = (scratch.text("test.en-fr.data"), scratch.text("test.en-fr.doc-ids"));
    let answers = scratch.text("exp/predictions.txt");
    let results = |data: &str, ids: &str, answers: &str| {
        scratch.put("x.en-fr.data", data);
        scratch.put("x.en-fr.doc-ids", ids);
        scratch.put("answers", answers);
        [
            "rewrite x.en-fr.data",
            "predict --model exp x.en-fr.data --posteriors -",
            "compare --gold x.en-fr.data answers --resamples 100",
        ]
        .map(|command| scratch.ok(command))
    };
    let cells = |text: &str, change: &dyn Fn(&str) -> String| -> String {
        text.lines()
            .map(|line| line.split('\t').map(change).collect::<Vec<_>>().join("\t") + "\n")
            .collect()
    };
    let always = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
    let needed =
        |cell: &str| if cell.contains(['"', ',']) { always(cell) } else { cell.to_owned() };
    let clean = results(&data, &ids, &answers);
    assert!(clean[0].contains(" \" "));
    let header = "class\tremoved\tsource\ttarget\talignment\n";
    assert!(
        results(
            &(header.to_owned() + &data),
            &format!("doc_id\n{ids}"),
            &format!("Prediction\n{answers}")
        ) == clean
    );
    assert!(results(&cells(&data, &needed), &ids, &answers.to_uppercase()) == clean);
    assert!(
        results(
            &cells(&(header.to_owned() + &data), &always),
            &cells(&ids, &always),
            &cells(&answers, &always)
        ) == clean
    );
    let unaligned: String =
        data.lines().map(|line| format!("{}\n", line.rsplit_once('\t').unwrap().0)).collect();
    assert!(results(&unaligned, &ids, &answers) == clean);

    // Valid as it stands, so its quotes are tokens.
    scratch.put("tokens", "il\t\t\" it \"\t\" REPLACE_1 \"\t\n");
    assert_eq!(scratch.ok("rewrite tokens"), "\" it REPLACE_il \"\n");
    scratch.put("x.en-fr.data", format!("{header}{data}").replacen("0-0", "0:0", 1));
    scratch.refuses("rewrite x.en-fr.data", "x.en-fr.data:2: `0:0`");
}

#[test]
fn what_is_ambiguous_names_its_cause() {
    let scratch = sample();
    scratch.put("latin", latin1(&scratch.text("dev.en-fr.data")));
    scratch.sh(r"sed 's/^\t*//' dev.en-fr.data > trimmed");
    scratch.put("french", "it\t\til pleut\tREPLACE_0 rain|VERB\t\n");
    scratch.put("german", "\t\tit is a dog\tREPLACE_0 Hund|NOUN\t\n".repeat(30));
    scratch.put("blind", "\t\ter bellt\tREPLACE_0 bark|VERB\t\n");
    for (command, expected) in [
        ("predict --model exp latin", "pass --encoding latin1"),
        ("predict --model exp latin --encoding klingon", "`klingon` is not an encoding"),
        ("predict --model exp trimmed", "were they trimmed away?"),
        ("predict --model exp blind", "source pronouns are those of de-en, not of en-fr"),
        ("score --pair de-en french french", "source pronouns are those of fr-en, not of de-en"),
        (
            "score exp/predictions.txt test.en-fr.data",
            "looks like a prediction file; give a task file here: are the arguments swapped?",
        ),
        ("tune --gold exp/dev.lm.csv dev.en-fr.data --out w", "looks like a posterior table"),
        ("train lm --pair de-en --train blind --out lm", "blind test file"),
    ] {
        scratch.refuses(command, expected);
    }
    assert!(scratch.notes("predict --model exp german").contains("the tags are those of en-de"));
}

#[test]
fn bad_training_lines_are_skipped_on_request_and_counted() {
    let scratch = Scratch::with_sample();
    scratch.sh("paste train.en-fr.data train.en-fr.doc-ids > clean");
    let clean = scratch.text("clean");
    let (front, back) = clean.split_at(clean.match_indices('\n').nth(9).unwrap().0 + 1);
    scratch.put(
        "dirty",
        [front.as_bytes(), b"junk\n\n\xff\n\t\tit\tREPLACE_0\t\n", back.as_bytes()].concat(),
    );
    scratch.ok("train lm --pair en-fr --train clean --out first");
    scratch.refuses("train lm --pair en-fr --train dirty --out second", "dirty:11:");
    let notes = scratch.notes("train lm --pair en-fr --train dirty --skip-bad-lines --out second");
    assert!(notes.contains("bad lines were skipped (4 in all). The first is dirty:11:"), "{notes}");
    assert!(scratch.bytes("first/ngrams.bin") == scratch.bytes("second/ngrams.bin"));
    scratch.refuses("run --pair en-fr --train dirty --dev dirty --test clean --skip-bad-lines --recipe ngrams --out exp", "dirty:11:");
}
