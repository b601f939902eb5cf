//! Finding a pretrained encoder's files: in a folder, in the Hub's cache, or on the Hub.

#[cfg(feature = "download")]
mod download;

use std::path::{Path, PathBuf};

use crate::{Error, Observer, Result};
#[cfg(feature = "download")]
use download::fetch;

/// What an encoder consists of, the small files first.
const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// The paths of [`FILES`] for a folder, or for a model's name on the Hub.
pub(super) fn locate(name: &str, observe: &mut Observer<'_>) -> Result<[PathBuf; 3]> {
    let folder = Path::new(name);
    if folder.is_dir() {
        return match FILES.iter().find(|file| !folder.join(file).is_file()) {
            Some(file) => Err(unavailable(name, format!("the folder has no {file}"))),
            None => Ok(FILES.map(|file| folder.join(file))),
        };
    }
    let is_word = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if folder.exists() || !name.splitn(2, '/').all(is_word) {
        return Err(unavailable(name, "it is neither a folder nor a name on the Hugging Face Hub"));
    }
    fetch(name, observe)
}

#[cfg(not(feature = "download"))]
fn fetch(name: &str, _: &mut Observer<'_>) -> Result<[PathBuf; 3]> {
    Err(unavailable(name, "this pronomix was built without the feature `download`"))
}

fn unavailable(name: &str, cause: impl ToString) -> Error {
    Error::NoEncoder { name: name.to_owned(), cause: cause.to_string() }
}
