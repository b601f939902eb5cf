//! Task files in one folder never share an id file that was written for one of them.

use std::fs;
use std::path::Path;

use pronomix_task::{TaskFile, ids_beside};

const LINE: &str = "\t\ta\tb\t0-0\n";

/// Writes a task file of one document, as `extract` does, and returns the name of its id file.
fn write(folder: &Path, name: &str, id: &str) -> String {
    let ids = ids_beside(&folder.join(name)).unwrap();
    fs::write(folder.join(name), LINE).and(fs::write(&ids, id)).unwrap();
    ids.file_name().unwrap().to_str().unwrap().to_owned()
}

fn id(folder: &Path, name: &str) -> Option<String> {
    let mut sentences = TaskFile::open(folder.join(name)).unwrap().sentences(None).unwrap();
    sentences.next().unwrap().unwrap().new_document.map(Into::into)
}

#[test]
fn any_two_names_keep_their_own_ids_in_either_order_and_when_written_again() {
    let names = "x x.gz x.train x.dev x.tsv x.data x.data.gz x.data.xz x.data.filtered x.data.data \
                 x.train.data x.en-fr x.en-fr.data x.fr-en.data x.en-fr.data.gz x.en-fr.test.data";
    for first in names.split(' ') {
        for second in names.split(' ').filter(|name| *name != first) {
            let folder = tempfile::tempdir().unwrap();
            let folder = folder.path();
            write(folder, first, "1");
            for (name, new, expected) in
                [(second, "2", ["1", "2"]), (first, "3", ["3", "2"]), (second, "4", ["3", "4"])]
            {
                write(folder, name, new);
                let found = [first, second].map(|name| id(folder, name).unwrap());
                assert_eq!(found, expected, "{first}, then {second}");
            }
        }
    }
}

#[test]
fn the_official_name_is_taken_unless_another_task_file_needs_it() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("x.en"), "It rains.\n").unwrap();
    for _ in 0..2 {
        assert_eq!(write(folder, "x.en-fr.data.gz", "1"), "x.en-fr.doc-ids");
    }
    assert_eq!(write(folder, "corpus.train", "1"), "corpus.train.doc-ids");

    // One official file serves both directions, and the last release shortened every name.
    for (other, ids, name) in
        [("y.fr-en.data", "y.en-fr.doc-ids", "y.en-fr.data"), ("z.train", "z.doc-ids", "z.data")]
    {
        fs::write(folder.join(other), LINE).and(fs::write(folder.join(ids), "old")).unwrap();
        assert_eq!(write(folder, name, "new"), format!("{name}.doc-ids"));
        assert_eq!([other, name].map(|name| id(folder, name).unwrap()), ["old", "new"]);
    }

    fs::write(folder.join("plain.tsv"), LINE).unwrap();
    write(folder, "plain.data", "new");
    assert_eq!(id(folder, "plain.tsv"), None);
}
