//! Every table with the columns `line` and `gap` is read by the same rules.

use std::path::Path;

use pronomix_task::{Gaps, Labels, Pair, Posteriors, Resolution, Result, TaskFile};

const DATA: &str = "er\t\tDog it\tHund|NOUN REPLACE_1\t0-0 1-1\n\
                    sie es\t\tCat it it\tKatze|NOUN REPLACE_1 REPLACE_2\t0-0 1-1 2-2\n";
/// Posteriors, labels, candidates and gold antecedents all at once.
const TABLE: &str = "line,gap,note,er,sie,es,man,OTHER,antecedent_line,antecedent_head,weight\n\
                     1,1,one,1,0,0,0,0,1,0,1\n\
                     2,1,two,0,1,0,0,0,2,0,1\n\
                     2,2,three,0,0,1,0,0,1,0,1\n";

/// What the four readers make of a table; of the labels, the notes.
fn read(text: &str) -> [Result<String>; 4] {
    let (folder, pair) = (tempfile::tempdir().unwrap(), Pair::builtin("en-de").unwrap());
    let [path, clean] = ["x.csv", "clean.csv"].map(|name| folder.path().join(name));
    std::fs::write(&path, text).and(std::fs::write(&clean, TABLE)).unwrap();
    let file = TaskFile::from_bytes(Path::new("x.data"), DATA.into(), None);
    let (gaps, mut labels) = (Gaps::read(&file, &pair).unwrap(), Labels::default());
    let counts = |found: Resolution| format!("{} of {}", found.first, found.gaps);
    [
        Posteriors::read(&path, &pair, &gaps).map(|table| {
            table.decide().iter().map(|&class| pair.class_name(class)).collect::<Vec<_>>().join(" ")
        }),
        labels.read(&path, &gaps).map(|()| {
            let (_, notes) = labels.columns.iter().find(|(name, _)| name == "note").unwrap();
            notes.iter().flatten().cloned().collect::<Vec<_>>().join(" ")
        }),
        Resolution::read(&file, &pair, &path, &clean).map(counts),
        Resolution::read(&file, &pair, &clean, &path).map(counts),
    ]
}

#[track_caller]
fn assert_read(text: &str, notes: &str) {
    let found = read(text).map(|found| found.unwrap_or_else(|error| error.to_string()));
    assert_eq!(found, ["er sie es", notes, "3 of 3", "3 of 3"], "{text}");
}

fn with_notes_first(text: &str) -> String {
    let line = |line: &str| {
        let mut cells: Vec<_> = line.split(',').collect();
        cells[..3].rotate_right(1);
        cells.join(",") + "\n"
    };
    text.lines().map(line).collect()
}

#[test]
fn each_reader_accepts_each_form() {
    let (header, body) = TABLE.split_once('\n').unwrap();
    let row_names: String =
        body.lines().zip(1..).map(|(row, at)| format!("\"{at}\",{row}\n")).collect();
    for text in [
        TABLE.to_owned(),
        TABLE.replace("\n2,1", "\n# a comment,\"with a quote\n\n2,1") + "# the end",
        TABLE.replace("\n2,1", &format!("\n{header}\n2,1")),
        TABLE.replace("\n2,1", "\n2.0,1.000e+00").replace("antecedent_", "Antecedent "),
        TABLE.replace(',', ";").replace("\n2;1", "\n2,0;1"),
        TABLE.replace(',', " "),
        TABLE.replace("weight", "weight,\"two\nlines\""),
        format!("A title\n\n# {header}\n{}", body.replace(',', "\t")),
        format!("{header}\n{row_names}"),
        format!("\"a, b\";{}", TABLE.trim_end().replace(',', ";").replace('\n', "\n;")),
        with_notes_first(TABLE) + "# a comment\n#two,2,1,1,0,0,0,0,1,0,9\n",
    ] {
        assert_read(&text, "one two three");
    }
    assert_read(&with_notes_first(TABLE).replace("two", "#2"), "one #2 three");
    for text in [TABLE.to_owned(), with_notes_first(TABLE)] {
        assert_read(&text.replace("two", "\"a,\n\"\"b\"\"\""), "one a,\n\"b\" three");
        assert_read(&text.replace("two", "5\" of \"it\""), "one 5\" of \"it\" three");
    }
}

#[test]
fn each_reader_refuses_an_open_quote_with_its_line() {
    for table in [TABLE.to_owned(), TABLE.replace(',', "\t"), with_notes_first(TABLE)] {
        let open = |cell: &str| table.replace(cell, &format!("\"{cell}"));
        for (text, line) in [
            (open("one"), 2),
            (open("three"), 4),
            (open("one").replace("two", "two\""), 2),
            (open("one").replace("three", "\"three"), 2),
            (open("weight"), 1),
            (open("weight").replace("one", "one\""), 1),
        ] {
            for found in read(&text) {
                let error = found.unwrap_err().to_string();
                assert!(
                    error.contains(&format!("x.csv:{line}: a cell opens a quote")),
                    "{error}\n{text}"
                );
            }
        }
    }
}

#[test]
fn a_decimal_comma_does_not_cut_a_weight_short() {
    let [.., candidates, _] = read(&TABLE.replace(",2,0,1\n", ",2,0,0,5\n"));
    assert!(candidates.unwrap_err().to_string().contains("x.csv:3: 12 cells under a header of 11"));
}

#[test]
fn a_row_that_starts_with_a_spreadsheets_error_is_no_comment() {
    for found in read(&TABLE.replace("\n1,1", "\n#REF!,1")) {
        assert!(found.unwrap_err().to_string().contains("x.csv:2: `#REF!` is not a position"));
    }
    assert_read(&format!("{TABLE}#N/A,#N/A\n"), "one two three");
}

#[test]
fn an_anaphoric_gap_counts_however_its_type_is_typed() {
    let typed = TABLE.replace("note", "type,note").replace("one", "Anaphoric.,one");
    let [.., gold] =
        read(&typed.replace("two", "ａnaphoric,two").replace("three", "non-anaphoric,three"));
    assert_eq!(gold.unwrap(), "2 of 2");
}
