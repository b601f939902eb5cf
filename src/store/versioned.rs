//! TOML files that start with a format version, and that show when they are damaged.

use std::path::Path;

use pronomix_task::{input, output};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use toml::{Table, Value};

use crate::{Error, Result};

/// The version of model descriptions, weights and manifests.
const FORMAT: i64 = 1;

/// How a file shows that it is damaged.
#[derive(Clone, Copy)]
pub(crate) enum Integrity {
    /// A checksum shows any change to its values.
    Checksum,
    /// A last table shows only that it is not cut short, so it may be edited.
    EndMark,
}

/// A checksum of the values alone, whatever the order, the spacing and the line ends.
fn checksum(table: &Table) -> String {
    fn add(hasher: &mut Sha256, value: &Value) {
        match value {
            Value::Table(table) => {
                let mut entries: Vec<_> = table.iter().collect();
                entries.sort_by_key(|(key, _)| *key);
                for (key, value) in entries {
                    hasher.update(format!("{key}\0"));
                    add(hasher, value);
                }
            }
            Value::Array(values) => values.iter().for_each(|value| add(hasher, value)),
            // Reading composes accents, so they are no part of the checksum.
            Value::String(text) => hasher.update(input::compose(text).as_bytes()),
            Value::Float(number) => hasher.update(number.to_le_bytes()),
            other => hasher.update(other.to_string()),
        }
        hasher.update([0]);
    }
    let mut hasher = Sha256::new();
    add(&mut hasher, &Value::Table(table.clone()));
    format!("{:.16x}", hasher.finalize())
}

pub(crate) fn write(path: &Path, contents: &impl Serialize, integrity: Integrity) -> Result<()> {
    Ok(output::write(path, to_text(path, contents, integrity)?)?)
}

/// What [`write`] writes to `path`.
pub(crate) fn to_text(
    path: &Path,
    contents: &impl Serialize,
    integrity: Integrity,
) -> Result<String> {
    let refuse = |error| Error::Request(format!("cannot write {}: {error}", path.display()));
    let body = toml::to_string(contents).map_err(refuse)?;
    let text = match integrity {
        Integrity::Checksum => {
            let checksum = checksum(&Table::try_from(contents).map_err(refuse)?);
            format!("format = {FORMAT}\nchecksum = \"{checksum}\"\n{body}")
        }
        Integrity::EndMark => format!("format = {FORMAT}\nhas_end = true\n{body}\n[end]\n"),
    };
    Ok(text)
}

/// `what` names the kind of file in errors. A file that a user wrote needs no checksum.
pub(crate) fn read<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    let text = input::read_text(path)?;
    let mut table: Table = input::parse_toml(path, &text, what)?;
    let refuse = |cause: &str, fix: &str| Err(Error::in_file(path, cause, fix));
    match table.remove("format").and_then(|format| format.as_integer()) {
        Some(FORMAT) => {}
        Some(format) => {
            let cause =
                format!("the file has format {format}, and this pronomix reads format {FORMAT}");
            return refuse(&cause, "upgrade pronomix");
        }
        None => {
            return refuse(
                &format!("there is no `format = {FORMAT}`"),
                &format!("see docs/formats.md for {what}"),
            );
        }
    }
    if table.remove("checksum").is_some_and(|stored| stored.as_str() != Some(&checksum(&table))) {
        return refuse(
            "the file is cut short or changed",
            "copy it again; if you edited it, remove its checksum",
        );
    }
    if table.contains_key("has_end") && !table.contains_key("end") {
        return refuse(
            "the file is cut short, for it lacks its last line `[end]`",
            "copy it again",
        );
    }
    Ok(input::parse_toml(path, &text, what)?)
}
