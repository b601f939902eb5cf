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

PRONOMIX_CACHE moves the cache, and PRONOMIX_CACHE_MB sets its limit. Downloaded encoders are in \
Hugging Face's own cache, and stay.")]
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
