//! Where the states of all encoders are cached, and how much room they may take.

use std::env::var_os;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Error, Result};

const DEFAULT_LIMIT_MB: u64 = 20_000;

/// The folder of cached states.
pub struct CacheFolder {
    /// Under `PRONOMIX_CACHE`, or else among the user's caches.
    pub path: PathBuf,
}

impl CacheFolder {
    /// Finds the folder, which need not exist.
    pub fn locate() -> Self {
        let variable = |name| var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let caches =
            variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let own = || caches.unwrap_or_else(std::env::temp_dir).join("pronomix");
        Self { path: variable("PRONOMIX_CACHE").unwrap_or_else(own).join("states-1") }
    }

    /// The most bytes that it may hold.
    pub fn limit(&self) -> Result<u64> {
        let given = std::env::var("PRONOMIX_CACHE_MB").ok().filter(|text| !text.is_empty());
        let refuse = |text: &String| {
            Error::Settings(format!(
                "PRONOMIX_CACHE_MB is `{text}`; give a whole number of megabytes"
            ))
        };
        let megabytes = given
            .map_or(Ok(DEFAULT_LIMIT_MB), |text| text.trim().parse().map_err(|_| refuse(&text)));
        Ok(megabytes?.saturating_mul(1 << 20))
    }

    /// Each input's file and its bytes, those that were used longest ago first.
    pub fn files(&self) -> Vec<(PathBuf, u64)> {
        let inside = |folder: PathBuf| {
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
        };
        let describe = |path: PathBuf| {
            path.metadata().ok().map(|found| (found.modified().ok(), path, found.len()))
        };
        let mut files: Vec<_> = inside(self.path.clone())
            .flat_map(inside)
            .flat_map(inside)
            .filter_map(describe)
            .collect();
        files.sort_unstable();
        files.into_iter().map(|(_, path, bytes)| (path, bytes)).collect()
    }

    /// Removes files until as many of some new ones fit as can. Returns how many those are.
    ///
    /// Listing the folder takes longer than encoding a gap. So a hundredth of the limit is cleared
    /// besides, as an `allowance` for later calls.
    pub(super) fn make_room(&self, sizes: &[u64], allowance: &AtomicU64) -> Result<usize> {
        let (limit, needed) = (self.limit()?, sizes.iter().sum());
        if allowance.try_update(Relaxed, Relaxed, |left| left.checked_sub(needed)).is_ok() {
            return Ok(sizes.len());
        }
        let mut room = limit;
        let fitting = sizes
            .iter()
            .map_while(|&bytes| room.checked_sub(bytes).map(|left| room = left))
            .count();
        let (spare, files) = (room.min(limit / 100), self.files());
        let mut used: u64 = files.iter().map(|(_, bytes)| bytes).sum();
        for (path, bytes) in files.into_iter().filter(|_| fitting > 0) {
            if used > room - spare && fs::remove_file(path).is_ok() {
                used -= bytes;
            }
        }
        allowance.store(spare.min(room.saturating_sub(used)), Relaxed);
        Ok(fitting)
    }
}
