//! Finding a pretrained encoder's files: in a folder, in the Hub's cache, or on the Hub.

use std::path::{Path, PathBuf};

use crate::{Error, Observer, Result};

/// What an encoder consists of, the small files first.
const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// The paths of [`FILES`] for a folder, or for a model's name on the Hub.
#[cfg_attr(not(feature = "download"), allow(unused_variables))]
pub(super) fn locate(name: &str, observe: &mut Observer<'_>) -> Result<[PathBuf; 3]> {
    let folder = Path::new(name);
    if folder.is_dir() {
        return match FILES.iter().find(|file| !folder.join(file).is_file()) {
            Some(file) => Err(Error::no_encoder(name, format!("the folder has no {file}"))),
            None => Ok(FILES.map(|file| folder.join(file))),
        };
    }
    let is_word = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if folder.exists() || !name.splitn(2, '/').all(is_word) {
        return Err(Error::no_encoder(
            name,
            "it is neither a folder nor a name on the Hugging Face Hub",
        ));
    }
    #[cfg(feature = "download")]
    return super::download::fetch(name, FILES, observe);
    #[cfg(not(feature = "download"))]
    Err(Error::no_encoder(name, "this pronomix was built without the feature `download`"))
}
