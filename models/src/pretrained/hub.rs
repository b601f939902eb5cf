//! Finding a pretrained encoder's files: in a folder, in the Hub's cache, or on the Hub.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, Problem};
use serde::Deserialize;

use crate::layers::transformer::Config;
use crate::{Error, Observer, Result};

const WEIGHTS: &str = "model.safetensors";
/// Lists the files of weights that were saved in shards.
const INDEX: &str = "model.safetensors.index.json";

/// An encoder's files, all of one revision.
pub(super) struct Repository {
    pub config: Config,
    pub tokenizer: PathBuf,
    /// The one file of weights, or all their shards.
    pub weights: Vec<PathBuf>,
    /// The commit, if the files are the Hub's.
    pub revision: Option<String>,
}

/// A repository, or the name of the first file that it lacks.
type Found = std::result::Result<Repository, String>;

fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

impl Repository {
    /// A folder, or a model's name on the Hub. Without a `revision`, that is the one last fetched,
    /// or else the newest.
    pub fn open(name: &str, revision: Option<&str>, observe: &mut Observer<'_>) -> Result<Self> {
        let folder = Path::new(name);
        if folder.is_dir() {
            return Self::gather(folder, |file| Ok(folder.join(file).is_file()))?
                .map_err(|file| Error::no_encoder(name, format!("the folder has no {file}")));
        }
        if folder.exists() || !name.splitn(2, '/').chain(revision).all(is_plain) {
            let cause = "it is neither a folder nor a name on the Hugging Face Hub";
            return Err(Error::no_encoder(name, cause));
        }
        Self::on_hub(name, revision, observe)
    }

    #[cfg(feature = "download")]
    fn on_hub(name: &str, revision: Option<&str>, observe: &mut Observer<'_>) -> Result<Self> {
        let failed = |cause| Error::no_encoder(name, cause);
        let mut hub = super::download::Hub::new(name, revision, observe).map_err(failed)?;
        loop {
            match Self::gather(&hub.snapshot(), |file| hub.fetch(file, observe).map_err(failed))? {
                Ok(files) => return Ok(Self { revision: Some(hub.revision), ..files }),
                Err(_) if hub.refresh(observe).map_err(failed)? => {}
                Err(file) => {
                    let commit = hub.revision;
                    return Err(failed(format!("the Hub's model has no {file} at {commit}")));
                }
            }
        }
    }

    #[cfg(not(feature = "download"))]
    fn on_hub(name: &str, _: Option<&str>, _: &mut Observer<'_>) -> Result<Self> {
        Err(Error::no_encoder(name, "this pronomix was built without the feature `download`"))
    }

    /// `fetch` tells whether a file is in `folder`, once it has tried to put it there. The config
    /// comes first, so that nothing large is fetched for a model that cannot be run.
    fn gather(folder: &Path, mut fetch: impl FnMut(&str) -> Result<bool>) -> Result<Found> {
        let [config, tokenizer] = ["config.json", "tokenizer.json"];
        if !fetch(config)? {
            return Ok(Err(config.to_owned()));
        }
        let config = Config::read(&folder.join(config))?;
        if !fetch(tokenizer)? {
            return Ok(Err(tokenizer.to_owned()));
        }
        // Shards that are here already need no question to the Hub.
        let has_only_shards = folder.join(INDEX).is_file() && !folder.join(WEIGHTS).is_file();
        let mut weights = Vec::new();
        if !has_only_shards && fetch(WEIGHTS)? {
            weights.push(folder.join(WEIGHTS));
        } else if fetch(INDEX)? {
            for shard in shards(&folder.join(INDEX))? {
                if !fetch(&shard)? {
                    return Ok(Err(shard));
                }
                weights.push(folder.join(shard));
            }
        } else {
            return Ok(Err(WEIGHTS.to_owned()));
        }
        Ok(Ok(Self { config, tokenizer: folder.join(tokenizer), weights, revision: None }))
    }
}

/// The files that the encoder in a folder, or that of a name on the Hub, has on this machine.
pub fn files(name: &str) -> Vec<PathBuf> {
    local_files(name, None)
}

#[cfg_attr(not(feature = "download"), allow(unused_variables))]
pub(crate) fn local_files(name: &str, revision: Option<&str>) -> Vec<PathBuf> {
    let folder = Path::new(name).is_dir().then(|| PathBuf::from(name));
    #[cfg(feature = "download")]
    let folder =
        folder.or_else(|| Some(super::download::Hub::cached(name, revision).ok()?.snapshot()));
    let Some(folder) = folder else { return Vec::new() };
    let shards = shards(&folder.join(INDEX)).unwrap_or_default();
    let names = ["config.json", "tokenizer.json", WEIGHTS, INDEX].into_iter();
    let paths = names.chain(shards.iter().map(String::as_str)).map(|file| folder.join(file));
    paths.filter(|path| path.is_file()).collect()
}

fn shards(index: &Path) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }
    let shards = serde_json::from_slice(&std::fs::read(index).map_err(FileError::reading(index))?)
        .map(|Index { weight_map }| BTreeSet::from_iter(weight_map.into_values()))
        .unwrap_or_default();
    if shards.is_empty() || !shards.iter().all(|shard| is_plain(shard)) {
        let cause = "this does not list the files beside it in a `weight_map`";
        return Err(Problem::new(cause, "copy or download it again").in_file(index).into());
    }
    Ok(shards)
}
