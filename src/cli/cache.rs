//! `cache`.

use anyhow::Result;
use clap::Args;
use pronomix_models::pretrained::CacheFolder;

use super::common::{counted, print};

/// Show or clear the cache of the encoders' states
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix cache
  pronomix cache --clear

The states take up to 160 KB a gap, in ~/.cache/pronomix or PRONOMIX_CACHE. Past 20,000 MB, or \
PRONOMIX_CACHE_MB, the least recently used go. Other files there stay, and no link is followed.

Downloaded encoders stay in Hugging Face's own cache. Of its variables in a line, the first that is set counts:
  the cache     HF_HUB_CACHE, HUGGINGFACE_HUB_CACHE, HF_HOME, XDG_CACHE_HOME
  no network    HF_HUB_OFFLINE=1, TRANSFORMERS_OFFLINE=1
  a mirror      HF_ENDPOINT; a USER:PASSWORD@ in it is sent in place of the token
  the token     HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HF_TOKEN_PATH, HF_HOME
  no token      HF_HUB_DISABLE_IMPLICIT_TOKEN=1
  the timeout   HF_HUB_DOWNLOAD_TIMEOUT, by default 10 seconds

A download is tried five times and resumes. It waits as long as a busy server asks, up to an hour, and never \
uses Xet. If the Hub no longer has a file of the cached revision, training takes the newest revision.")]
pub struct Cache {
    /// Remove all states; they are computed again when they are needed
    #[arg(long)]
    clear: bool,
}

impl Cache {
    pub fn run(self) -> Result<()> {
        let cache = CacheFolder::locate();
        if self.clear {
            cache.clear()?;
        }
        let (files, limit) = (cache.files(), cache.limit()? >> 20);
        let megabytes = files.iter().map(|(_, bytes)| bytes).sum::<u64>().div_ceil(1 << 20);
        let (folder, inputs) = (cache.path.display(), counted(files.len(), "input"));
        print(format!("{folder}: the states of {inputs}, in {megabytes} of at most {limit} MB\n"))
    }
}
