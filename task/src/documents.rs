//! Finding the document ids and the parses that belong to a task file.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use crate::Pair;
use crate::input::{self, COMPRESSED_ENDINGS, unpacked_name};
use crate::limits::LINE_BYTES;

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

/// The files beside `task_file` that have one of the stems and are of that kind, plain or compressed.
fn beside(task_file: &Path, stems: &[String], kind: &str) -> Vec<PathBuf> {
    let endings = || [""].into_iter().chain(COMPRESSED_ENDINGS);
    let names =
        stems.iter().flat_map(|stem| endings().map(move |ending| format!("{stem}.{kind}{ending}")));
    names.map(|name| task_file.with_file_name(name)).collect()
}

/// The whole name with `.own-doc-ids`, which no other task file looks for, and with `.doc-ids`.
fn own_id_files(task_file: &Path) -> [PathBuf; 2] {
    ["own-doc-ids", "doc-ids"].map(|kind| task_file.with_added_extension(kind))
}

/// Where the ids of `task_file` are looked for, in order, up to the first file that exists.
fn searched_id_files(task_file: &Path) -> Vec<PathBuf> {
    let official = beside(task_file, &id_stems(task_file).unwrap_or_default(), "doc-ids");
    let mut paths = [&own_id_files(task_file)[..], &official].concat();
    paths.truncate(paths.iter().position(|path| path.is_file()).map_or(paths.len(), |at| at + 1));
    paths
}

/// The id file beside `task_file`, if there is one.
pub fn find_ids(task_file: &Path) -> Option<PathBuf> {
    searched_id_files(task_file).pop().filter(|path| path.is_file())
}

/// The parses of the source side. Unlike ids, they serve one direction only.
pub(crate) fn find_parses(task_file: &Path) -> Option<PathBuf> {
    let found =
        beside(task_file, &stems(task_file)?, "conllu").into_iter().find(|path| path.is_file());
    found.filter(|found| found != task_file)
}

/// Where to write the ids of `task_file`, so that they are found for it and for no other task
/// file beside it. That is `x.doc-ids` for `x.data` or `x.data.gz` if it can be, and otherwise a
/// longer name.
pub fn ids_beside(task_file: &Path) -> Option<PathBuf> {
    let stem = unpacked_name(task_file.file_name()?.to_str()?).strip_suffix(".data");
    let official = stem.map(|stem| task_file.with_file_name(format!("{stem}.doc-ids")));
    let ([unique, whole], searched) = (own_id_files(task_file), searched_id_files(task_file));
    let is_free = |ids: &PathBuf| searched.contains(ids) && !serves_another(ids, task_file);
    Some(official.into_iter().chain([whole]).find(is_free).unwrap_or(unique))
}

/// Whether a task file beside `task_file` has its ids in `ids`, or would take them from there.
fn serves_another(ids: &Path, task_file: &Path) -> bool {
    let entries = task_file.with_file_name(".").read_dir().into_iter().flatten().flatten();
    entries.map(|entry| task_file.with_file_name(entry.file_name())).any(|other| {
        searched_id_files(&other).iter().any(|path| path == ids)
            && has_task_columns(&other)
            && other.canonicalize().ok() != task_file.canonicalize().ok()
    })
}

/// Tells a task file from the texts, links and CoNLL-U that share its stem.
fn has_task_columns(path: &Path) -> bool {
    let has_columns =
        |line: &[u8]| (3..9).contains(&line.iter().filter(|&&byte| byte == b'\t').count());
    let first_line = || input::open(path).ok()?.take(LINE_BYTES as u64).split(b'\n').next()?.ok();
    path.is_file() && first_line().is_some_and(|line| has_columns(&line))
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
