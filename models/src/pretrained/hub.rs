//! Finding a pretrained encoder's files: in a folder, in the Hub's cache, or on the Hub.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, Problem};
use serde::Deserialize;

use crate::{Error, Observer, Result};

const WEIGHTS: &str = "model.safetensors";
/// Lists the files of weights that were saved in shards.
const INDEX: &str = "model.safetensors.index.json";

pub(super) struct Repository<'a> {
    name: &'a str,
    /// Where the files are, or will be.
    folder: PathBuf,
    #[cfg(feature = "download")]
    hub: Option<super::download::Hub<'a>>,
    /// The commit, if the files are the Hub's.
    pub revision: Option<String>,
}

fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

#[cfg_attr(not(feature = "download"), allow(unused_variables))]
impl<'a> Repository<'a> {
    /// A folder, or a model's name on the Hub. Without a `revision`, that is the one last fetched,
    /// or else the newest.
    pub fn open(name: &'a str, revision: Option<&str>, observe: &mut Observer<'_>) -> Result<Self> {
        let folder = PathBuf::from(name);
        if folder.is_dir() {
            return Ok(Self {
                name,
                folder,
                #[cfg(feature = "download")]
                hub: None,
                revision: None,
            });
        }
        if folder.exists() || !name.splitn(2, '/').chain(revision).all(is_plain) {
            return Err(Error::no_encoder(
                name,
                "it is neither a folder nor a name on the Hugging Face Hub",
            ));
        }
        #[cfg(feature = "download")]
        {
            let hub = super::download::Hub::new(name, revision, observe)
                .map_err(|cause| Error::no_encoder(name, cause))?;
            Ok(Self {
                name,
                folder: hub.snapshot(),
                revision: Some(hub.revision.clone()),
                hub: Some(hub),
            })
        }
        #[cfg(not(feature = "download"))]
        Err(Error::no_encoder(name, "this pronomix was built without the feature `download`"))
    }

    fn find(&self, file: &str, observe: &mut Observer<'_>) -> Result<Option<PathBuf>> {
        #[cfg(feature = "download")]
        if let Some(hub) = &self.hub {
            hub.fetch(file, observe).map_err(|cause| Error::no_encoder(self.name, cause))?;
        }
        Ok(Some(self.folder.join(file)).filter(|path| path.is_file()))
    }

    pub fn file(&self, file: &str, observe: &mut Observer<'_>) -> Result<PathBuf> {
        self.find(file, observe)?.ok_or_else(|| self.lacks(file))
    }

    fn lacks(&self, file: &str) -> Error {
        let place = if self.revision.is_some() { "the Hub's model" } else { "the folder" };
        Error::no_encoder(self.name, format!("{place} has no {file}"))
    }

    /// The one file of weights, or all their shards.
    pub fn weights(&self, observe: &mut Observer<'_>) -> Result<Vec<PathBuf>> {
        #[derive(Deserialize)]
        struct Index {
            weight_map: BTreeMap<String, String>,
        }
        // Shards that are here already need no question to the Hub.
        let has_only_shards =
            self.folder.join(INDEX).is_file() && !self.folder.join(WEIGHTS).is_file();
        if !has_only_shards && let Some(whole) = self.find(WEIGHTS, observe)? {
            return Ok(vec![whole]);
        }
        let path: &Path = &self.find(INDEX, observe)?.ok_or_else(|| self.lacks(WEIGHTS))?;
        let index = serde_json::from_slice(&std::fs::read(path).map_err(FileError::reading(path))?);
        let shards = index
            .map(|Index { weight_map }| BTreeSet::from_iter(weight_map.into_values()))
            .unwrap_or_default();
        if shards.is_empty() || !shards.iter().all(|shard| is_plain(shard)) {
            let cause = "this does not list the files beside it in a `weight_map`";
            return Err(Problem::new(cause, "copy or download it again").in_file(path).into());
        }
        shards.iter().map(|shard| self.file(shard, observe)).collect()
    }
}
