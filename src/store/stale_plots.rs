//! The plots that an earlier comparison has left in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::Error as FileError;

use crate::store::folders;
use crate::{Progress, Result};

/// Whether a plot of ours may be called so.
fn is_plot(stem: &str) -> bool {
    stem == "lambda"
        || stem.starts_with("learning-")
        || stem.ends_with("-f-scores")
        || ["-confusion-", "-by-"].iter().any(|kind| {
            stem.split(kind).skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        })
}

/// The earlier pictures that new plots do not replace.
pub struct StalePlots(Vec<PathBuf>);

impl StalePlots {
    pub fn find(folder: &Path, new: &[(String, String)]) -> Self {
        let is_stale = |name: &str| {
            name.strip_suffix(".svg").is_some_and(is_plot) && new.iter().all(|plot| plot.0 != name)
        };
        let names = folders::entries(folder)
            .into_iter()
            .filter_map(|path| Some(path.file_name()?.to_owned()));
        Self(
            names
                .filter(|name| name.to_str().is_some_and(is_stale))
                .map(|name| folder.join(name))
                .collect(),
        )
    }

    /// Removes them with their numbers, from the folder that belongs to a report.
    pub fn remove(self) -> Result<()> {
        let files = self.0.into_iter().flat_map(|picture| [picture.with_extension("csv"), picture]);
        for file in files.filter(|file| file.is_file()) {
            fs::remove_file(&file).map_err(FileError::writing(&file))?;
        }
        Ok(())
    }

    /// A folder that the user has named may collect the plots of several comparisons.
    pub fn mention(self, progress: Progress) {
        if let Some(first) = self.0.first() {
            let (first, count) = (first.display(), self.0.len());
            progress
                .note(format!("{first} is from an earlier comparison, and stays ({count} in all)"));
        }
    }
}
