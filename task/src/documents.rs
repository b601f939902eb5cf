//! Finding the document ids and the parses that belong to a task file.

use std::path::{Path, PathBuf};

use crate::Pair;
use crate::input::{COMPRESSED_ENDINGS, unpacked_name};

/// A task file's name without an archive's ending, and then without `.data` and all after it.
fn stems(task_file: &Path) -> Option<[String; 2]> {
    let name = unpacked_name(task_file.file_name()?.to_str()?);
    let parts: Vec<&str> = name.split('.').collect();
    let stem_length = match parts.iter().rposition(|&part| part == "data") {
        Some(data) if data > 0 => data,
        _ => (parts.len() - 1).max(1),
    };
    Some([name.to_owned(), parts[..stem_length].join(".")])
}

/// What the id file of `task_file` may be called before `.doc-ids`, by the official namings.
fn id_stems(task_file: &Path) -> Option<Vec<String>> {
    let [whole, stem] = stems(task_file)?;
    // In 2017 the set follows the pair: `DiscoMT2017.en-de.test`.
    let (named, set) = stem.strip_suffix(".test").map_or((&*stem, ""), |named| (named, ".test"));
    let (before, last) = named.split_at(named.rfind('.').map_or(0, |dot| dot + 1));
    let mut found = vec![whole, stem.clone()];
    // One file serves both directions, and has the languages in alphabetical order.
    if let Some((source, target)) = last.split_once('-') {
        let reversed = format!("{before}{target}-{source}");
        found.extend([format!("{reversed}{set}"), named.to_owned(), reversed]);
    }
    // In 2015 only the id file names the languages.
    if Pair::from_file_name(task_file).is_none() {
        found.push(format!("{stem}.en-fr"));
    }
    Some(found)
}

/// The first file beside `task_file` that has one of the stems and is of that kind, plain or
/// compressed.
fn find(task_file: &Path, stems: &[String], kind: &str) -> Option<PathBuf> {
    let endings = || [""].into_iter().chain(COMPRESSED_ENDINGS);
    let names =
        stems.iter().flat_map(|stem| endings().map(move |ending| format!("{stem}.{kind}{ending}")));
    names.map(|name| task_file.with_file_name(name)).find(|path| path.is_file())
}

/// The file of document ids that lies beside a task file, if there is one.
pub fn find_ids(task_file: &Path) -> Option<PathBuf> {
    find(task_file, &id_stems(task_file)?, "doc-ids")
}

/// The parses of the source side. Unlike ids, they serve one direction only.
pub(crate) fn find_parses(task_file: &Path) -> Option<PathBuf> {
    find(task_file, &stems(task_file)?, "conllu").filter(|found| found != task_file)
}

/// Where to write the ids of `task_file`, so that they are found beside it.
pub fn ids_beside(task_file: &Path) -> Option<PathBuf> {
    let [whole, stem] =
        stems(task_file)?.map(|stem| task_file.with_file_name(format!("{stem}.doc-ids")));
    Some(if whole.is_file() { whole } else { stem })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn official_names_are_found() {
        for (data, ids) in [
            ("IWSLT15.en-fr.data.filtered.gz", "IWSLT15.en-fr.doc-ids"),
            ("IWSLT15.fr-en.data.gz", "IWSLT15.en-fr.doc-ids.gz"),
            ("WMT2016.en-de.data.filtered.final.gz", "WMT2016.de-en.doc-ids"),
            ("TEDdev.data.gz", "TEDdev.en-fr.doc-ids.gz"),
            ("DiscoMT2015.test.blind.data.gz", "DiscoMT2015.test.blind.en-fr.doc-ids.gz"),
            ("DiscoMT2017.en-de.test.data.filtered.final", "DiscoMT2017.de-en.test.doc-ids"),
            ("DiscoMT2017.es-en.test.data.filtered.final", "DiscoMT2017.en-es.doc-ids"),
            ("mine.tsv", "mine.doc-ids"),
            ("mine.tsv.xz", "mine.doc-ids.zst"),
            ("mine", "mine.doc-ids"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let (data, ids) = (folder.path().join(data), folder.path().join(ids));
            assert_eq!(find_ids(&data), None);
            std::fs::write(&ids, "").unwrap();
            assert_eq!(find_ids(&data), Some(ids));
        }
    }
}
