//! Task, id, prediction and posterior files, clean and as people save them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use pronomix_task::{Class, Gaps, Pair, Posteriors, Result, TaskFile, predictions};
use tempfile::TempDir;

const DATA: &str = "er\ter|PRON\tIt runs\tREPLACE_0 laufen|VERB\t0-0 1-1\n\
                    \t\t\" Größe\t\"|. Größe|NOUN\t0-0 1-1\n\
                    sie es\tsie|PRON es|PRON\tthey it\tREPLACE_0 REPLACE_1\t0-0 1-1\n\
                    \t\tEnd\tEnde|NOUN\t0-0\n";
const TABLE: &str =
    "line,gap,er,sie,es,man,OTHER\n1,1,0.5,0.25,0.25,0,0\n3,1,0,1,0,0,0\n3,2,0,0,0.75,0,0.25\n";
const GOLD: [Class; 3] = [Class(0), Class(1), Class(2)];

struct Folder(TempDir, Pair);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), Pair::builtin("en-de").unwrap())
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, bytes).unwrap();
        path
    }

    fn gaps(&self, data: impl AsRef<[u8]>) -> Result<Gaps> {
        Gaps::read(&TaskFile::open(self.put("x.data", data))?, &self.1)
    }

    fn table(&self, text: impl AsRef<[u8]>) -> Result<Posteriors> {
        Posteriors::read(&self.put("x.csv", text), &self.1, &self.gaps(DATA)?)
    }

    fn predictions(&self, text: impl AsRef<[u8]>) -> Result<Vec<Class>> {
        predictions::read(&self.put("x.txt", text), &self.1, &self.gaps(DATA)?)
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let (front, back) = text.as_bytes().split_at(5);
    vec![
        text.into(),
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        text.trim_end_matches('\n').into(),
        format!("{text}\n \n").into(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [gzip(front), gzip(back)].concat(),
    ]
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, expected: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn every_saved_form_reads_like_the_clean_file() {
    let folder = Folder::new();
    for form in saved_forms(DATA) {
        let gaps = folder.gaps(form).unwrap();
        assert_eq!(gaps.per_line(), [1, 0, 2, 0]);
        assert_eq!(gaps.gold().unwrap(), GOLD);
    }
    for form in saved_forms("Er\n\nsie  es\tignored\n\n") {
        assert_eq!(folder.predictions(form).unwrap(), GOLD);
    }
    for form in saved_forms(TABLE) {
        assert_eq!(folder.table(form).unwrap().rows().next().unwrap(), [0.5, 0.25, 0.25, 0.0, 0.0]);
    }
}

#[test]
fn documents_come_from_an_id_file_or_a_sixth_column() {
    let folder = Folder::new();
    let starts = |path: &Path| -> Result<Vec<bool>> {
        TaskFile::open(path)?
            .sentences(None)?
            .map(|sentence| Ok(sentence?.starts_document))
            .collect()
    };
    let data = folder.put("x.en-de.data", DATA);
    assert_eq!(starts(&data).unwrap(), [true, false, false, false]);

    let with_ids: String =
        DATA.lines().zip("abbc".chars()).map(|(line, id)| format!("{line}\t{id}\n")).collect();
    assert_eq!(starts(&folder.put("y.withids", with_ids)).unwrap(), [true, true, false, true]);

    folder.put("x.de-en.doc-ids", "a 1\na 2\nb\t1\nb\t2\n");
    assert_eq!(starts(&data).unwrap(), [true, false, true, false]);
    folder.put("x.de-en.doc-ids", "a\na\nb\n");
    assert_refused(starts(&data), "doc-ids:4: no id for line 4");
    folder.put("x.de-en.doc-ids", "a\na\nb\nb\nb\n");
    assert_refused(starts(&data), "doc-ids:5: more ids than the 4 lines");
}

#[test]
fn a_decomposed_file_is_composed_but_a_stray_word_stays() {
    let folder = Folder::new();
    let last_word = |composed_lines: usize| {
        let text = "\t\tfür\tx\t\n".repeat(composed_lines) + "\t\tfu\u{308}r\tx\t\n";
        let last = TaskFile::open(folder.put("x", text)).unwrap().sentences(None).unwrap().last();
        last.unwrap().unwrap().source_word(0).unwrap().to_owned()
    };
    assert_eq!([0, 99, 100].map(last_word), ["für", "für", "fu\u{308}r"]);
}

#[test]
fn bad_task_files_name_the_line() {
    let folder = Folder::new();
    assert_refused(folder.gaps(DATA.replace("\t\tEnd", "\n\t\tEnd")), "x.data:4: a blank line");
    assert_refused(
        folder.gaps(DATA.replace("sie es\t", "\t")),
        "x.data:3: only one of this line and line 1",
    );
    assert_refused(
        folder.gaps(b"\t\ta\tb\t\n\t\tGr\xf6\tb\t\n"),
        "x.data:2: byte 5 of the line is not UTF-8",
    );
    assert_refused(folder.gaps(&gzip(DATA.as_bytes())[..60]), "cannot read");
    let blind = folder.gaps("\t\tit\tREPLACE_0\t0-0\n").unwrap();
    assert!(blind.is_blind());
    assert_refused(blind.gold(), "blind test file");
}

#[test]
fn predictions_stay_parallel_with_the_input() {
    let folder = Folder::new();
    assert_eq!(
        predictions::format(&folder.1, &folder.gaps(DATA).unwrap(), &GOLD),
        "er\n\nsie es\n\n"
    );
    assert_refused(folder.predictions("er\nsie es\n"), "x.txt:2: the number of classes is 2");
    assert_refused(folder.predictions("er\n\n"), "ends after 2 lines, before gap 1 of line 3");
    assert_refused(folder.predictions("er\n\nsie es\n\nes\n"), "x.txt:5:");
    assert_refused(folder.predictions("er\r\rsie es\r"), "x.txt: its lines end in a bare CR");
    assert_refused(folder.predictions("il\n"), "x.txt:1: `il` is not a class");
}

#[test]
fn a_table_survives_writing_and_a_spreadsheet() {
    let folder = Folder::new();
    let clean = folder.table(TABLE).unwrap();
    assert_eq!(clean.decide(), GOLD);
    assert_eq!(folder.table(clean.to_csv(&folder.1)).unwrap(), clean);
    let saved = "sep=;\nMy system, run 2\n\ngap;Line;OTHER;man;es;sie;er\n2;3;0,25;0;0,75;0;0\n;;;;;;\n1;1;0;0;0,25;0,25;0,5\n1;3;0;0;0;1;0\n";
    assert_eq!(folder.table(saved).unwrap(), clean);
}

#[test]
fn a_table_is_read_as_pandas_numpy_and_r_write_it() {
    let folder = Folder::new();
    let clean = folder.table(TABLE).unwrap();
    let (header, body) = TABLE.split_once('\n').unwrap();
    let rows = |start: &str, end: &str| {
        body.lines().map(|row| format!("{start}{row}{end}\n")).collect::<String>()
    };
    let quoted = format!("\"{}\"", header.replace(',', "\",\""));
    let row_names = format!("{quoted}\n{}", rows("\"1\",", ""));
    for saved in [
        format!(",{header}\n{}", rows("0,", "")),
        format!("Unnamed: 0.1,Unnamed: 0,{header},gold,text\n{}", rows("0,0,", ",er,\"a,\nb\"")),
        format!("# {TABLE}# the end\n"),
        format!("%{header}\n{}", body.replace(',', " ")),
        format!("# by line and gap\n# {}", TABLE.replace(',', " ")),
        format!("# line,gap and so on\nby line and gap\n{TABLE}"),
        format!(" {}", TABLE.replace(',', "   ")),
        TABLE.replacen("\n3", &format!("\n{header}\n3"), 1),
        row_names.replace(',', "\t"),
        format!("{quoted},\"text\"\n{}", rows("\"1\",", ",\"a \\\" b\"")).replace(',', " "),
        row_names.replace(',', ";").replace('.', ","),
        row_names,
    ] {
        assert_eq!(folder.table(&saved).unwrap_or_else(|error| panic!("{error}\n{saved}")), clean);
    }
    let lost = format!("{header},you\n{}", rows("", ",0.5").replace("0.5,0.25", "0,0.25"));
    assert_refused(folder.table(lost), "x.csv:2: the row sums to 0.5000 without `you`");
}

#[test]
fn a_row_of_zeros_is_refused_at_the_most_classes() {
    let mut folder = Folder::new();
    let names: Vec<_> = (4..200).map(|class| format!("c;={class}")).collect();
    let classes = [&["er", "sie", "es", "OTHER"].map(String::from)[..], &names].concat();
    let pair = format!("name = 'x'\nsource_pronouns = ['it']\nclasses = {classes:?}");
    folder.1 = Pair::load(&folder.put("pair.toml", pair)).unwrap();
    let header = String::from_utf8(Posteriors::new(200).to_csv(&folder.1)).unwrap();
    assert!(header.contains(",\"c;=4\","));
    assert_refused(folder.table(format!("{header}1,1{}", ",0".repeat(200))), "sums to 0.0000");
}

#[test]
fn bad_tables_name_the_row() {
    let folder = Folder::new();
    for (from, to, expected) in [
        ("0.75", "NaN", "x.csv:4: `NaN` under `es` marks a missing value"),
        ("0.75", "NA", "x.csv:4: `NA` under `es` marks a missing value"),
        ("0.75", "", "x.csv:4: the cell under `es` is empty"),
        ("3,2", "3,", "x.csv:4: the cell under `gap` is empty"),
        (",0,0.25\n", "\n", "x.csv:4: 5 cells under a header of 7"),
        ("3,2", "# a remark\n\n3,x", "x.csv:6: `x` is not a position"),
        ("0.75", "-0.75", "x.csv:4: `-0.75`"),
        ("0.75", "0.5", "x.csv:4: the row sums to 0.7500"),
        ("0.75", "0,75", "x.csv:4: 8 cells"),
        ("3,2", "3,1", "x.csv:4: a second row for gap 1 of line 3"),
        ("3,2", "\n\n3,x", "x.csv:6: `x` is not a position"),
        ("3,2", "2,1", "has no gap 1 of line 2"),
        ("3,1,0,1,0,0,0\n", "", "no row for gap 1 of line 3"),
        (",man", "", "x.csv:1: the header has no column `man`"),
        ("man", "ils", "`ils` is not a class"),
    ] {
        assert_refused(folder.table(TABLE.replace(from, to)), expected);
    }
}
