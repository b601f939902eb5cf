//! Where the states of all encoders are cached, and how much room they may take.

use std::env::var_os;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use pronomix_task::Error as FileError;
use pronomix_task::output::UNFINISHED_PREFIX;

use crate::{Error, Result};

const DEFAULT_LIMIT_MB: u64 = 20_000;
/// How the name of an encoder's folder ends, for each precision.
pub(super) const ENDINGS: [&str; 4] = ["-exact", "-bf16", "", "-int8"];

fn is_hex(name: &str, digits: usize) -> bool {
    name.len() == digits && name.bytes().all(|digit| b"0123456789abcdef".contains(&digit))
}

/// The entries with a name that `is_ours`. A link is no folder, and has none.
fn entries(folder: &Path, is_ours: impl Fn(&str) -> bool) -> Vec<DirEntry> {
    let entries =
        fs::read_dir(folder).into_iter().filter(|_| !folder.is_symlink()).flatten().flatten();
    entries.filter(|entry| entry.file_name().to_str().is_some_and(&is_ours)).collect()
}

/// The folder of cached states. It may hold other files too, which are left alone.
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

    /// Each encoder's folder, after the folders within it.
    fn folders(&self) -> Vec<PathBuf> {
        let is_encoder = |name: &str| {
            ENDINGS
                .iter()
                .any(|ending| name.strip_suffix(ending).is_some_and(|key| is_hex(key, 16)))
        };
        let with_parts = |encoder: DirEntry| {
            let parts = entries(&encoder.path(), |name| is_hex(name, 2));
            parts.iter().chain([&encoder]).map(DirEntry::path).collect::<Vec<_>>()
        };
        entries(&self.path, is_encoder).into_iter().flat_map(with_parts).collect()
    }

    /// Each input's file and its bytes, those that were used longest ago first.
    pub fn files(&self) -> Vec<(PathBuf, u64)> {
        let is_states = |name: &str| is_hex(name, 30) || name.starts_with(UNFINISHED_PREFIX);
        let describe = |entry: DirEntry| {
            let found = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            Some((found.modified().ok(), entry.path(), found.len()))
        };
        let entries = self.folders().into_iter().flat_map(|folder| entries(&folder, is_states));
        let mut files: Vec<_> = entries.filter_map(describe).collect();
        files.sort_unstable();
        files.into_iter().map(|(_, path, bytes)| (path, bytes)).collect()
    }

    /// Removes all states, and the folders that this leaves empty.
    pub fn clear(&self) -> Result<()> {
        for (path, _) in self.files() {
            fs::remove_file(&path).map_err(FileError::writing(&path))?;
        }
        self.folders().iter().chain([&self.path]).for_each(|folder| _ = fs::remove_dir(folder));
        Ok(())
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
