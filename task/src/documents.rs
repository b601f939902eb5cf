//! Finding the document ids that belong to a task file.

use std::path::{Path, PathBuf};

use crate::input::{COMPRESSED_ENDINGS, unpacked_name};

/// The names that the id file of `task_file` may have by the official naming.
///
/// For `IWSLT15.fr-en.data.gz` they are `IWSLT15.fr-en.data.doc-ids`, `IWSLT15.fr-en.doc-ids` and
/// `IWSLT15.en-fr.doc-ids`: one file serves both directions.
fn id_names(task_file: &Path) -> Option<[String; 3]> {
    let name = unpacked_name(task_file.file_name()?.to_str()?);
    let parts: Vec<&str> = name.split('.').collect();
    let stem_length = match parts.iter().rposition(|&part| part == "data") {
        Some(data) if data > 0 => data,
        _ => (parts.len() - 1).max(1),
    };
    let stem = parts[..stem_length].join(".");
    let last = parts[stem_length - 1];
    let reversed = last.split_once('-').map_or(stem.clone(), |(source, target)| {
        format!("{}{target}-{source}", &stem[..stem.len() - last.len()])
    });
    Some([name, &stem, &reversed].map(|stem| format!("{stem}.doc-ids")))
}

/// The id file beside `task_file`, plain or compressed.
pub(crate) fn find_ids(task_file: &Path) -> Option<PathBuf> {
    let endings = || [""].into_iter().chain(COMPRESSED_ENDINGS);
    let names = id_names(task_file)?;
    let names =
        names.iter().flat_map(|name| endings().map(move |ending| format!("{name}{ending}")));
    names.map(|name| task_file.with_file_name(name)).find(|path| path.is_file())
}

/// Where to write the ids of `task_file`, so that they are found beside it.
pub fn ids_beside(task_file: &Path) -> Option<PathBuf> {
    let [whole, stem, _] = id_names(task_file)?.map(|name| task_file.with_file_name(name));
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
