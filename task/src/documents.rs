//! Finding the document ids that belong to a task file.

use std::path::{Path, PathBuf};

/// The id file beside `task_file`, by the official naming.
///
/// For `IWSLT15.fr-en.data.gz` that is `IWSLT15.fr-en.doc-ids` or `IWSLT15.en-fr.doc-ids`, plain
/// or gzipped: one file serves both directions.
pub(crate) fn find_ids(task_file: &Path) -> Option<PathBuf> {
    let name = task_file.file_name()?.to_str()?;
    let name = name.strip_suffix(".gz").unwrap_or(name);
    let parts: Vec<&str> = name.split('.').collect();
    let stem_length = match parts.iter().rposition(|&part| part == "data") {
        Some(data) if data > 0 => data,
        _ => (parts.len() - 1).max(1),
    };
    let stem = parts[..stem_length].join(".");
    let mut stems = vec![name.to_owned(), stem.clone()];
    if let Some((source, target)) = parts[stem_length - 1].split_once('-') {
        let set = &stem[..stem.len() - parts[stem_length - 1].len()];
        stems.push(format!("{set}{target}-{source}"));
    }
    stems
        .iter()
        .flat_map(|stem| [format!("{stem}.doc-ids"), format!("{stem}.doc-ids.gz")])
        .map(|name| task_file.with_file_name(name))
        .find(|path| path.is_file())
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
