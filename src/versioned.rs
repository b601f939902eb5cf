//! TOML files that start with a format version.

use std::path::Path;

use pronomix_task::{input, output};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The version of model descriptions, weights and manifests.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Version {
    format: u32,
}

pub(crate) fn write(path: &Path, contents: &impl Serialize) -> Result<()> {
    let body = toml::to_string(contents)
        .map_err(|error| Error::Request(format!("cannot write {}: {error}", path.display())))?;
    Ok(output::write(path, format!("format = {FORMAT}\n{body}"))?)
}

/// `what` names the kind of file in errors.
pub(crate) fn read<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    let text = input::read_text(path)?;
    let Version { format } = input::parse_toml(path, &text, what)?;
    if format != FORMAT {
        let cause =
            format!("the file has format {format}, and this pronomix reads format {FORMAT}");
        return Err(Error::in_file(path, cause, "upgrade pronomix"));
    }
    Ok(input::parse_toml(path, &text, what)?)
}
