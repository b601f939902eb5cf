//! The plots that an earlier comparison has left in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, output};

use super::folders;
use crate::{Progress, Result};

/// Whether a file has both the name and the text alternative of one of our plots.
fn is_plot(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let kinds = ["f-scores.svg", "confusion-", "by-"];
    let has_name = match name.split_once('-') {
        Some(("gold" | "dev" | "test", rest)) => kinds.iter().any(|kind| rest.starts_with(kind)),
        Some(("learning", _)) => true,
        _ => name == "lambda.svg",
    };
    has_name
        && name.ends_with(".svg")
        && fs::read_to_string(path).is_ok_and(|svg| svg.contains(" role=\"img\"><title>"))
}

/// The earlier pictures and their numbers.
pub struct StalePlots {
    files: Vec<PathBuf>,
    is_linked: bool,
}

impl StalePlots {
    /// Those in `folder` that are no links, and none of the files that the job `uses`.
    pub fn find(folder: &Path, uses: &[PathBuf]) -> Self {
        let is_stale = |path: &PathBuf| {
            path.is_file()
                && !path.is_symlink()
                && !uses.iter().any(|used| output::is_same(used, path))
        };
        let pictures =
            folders::entries(folder).into_iter().filter(is_stale).filter(|path| is_plot(path));
        let files = pictures
            .flat_map(|picture| ["svg", "pdf", "csv"].map(|ending| picture.with_extension(ending)));
        Self { files: files.filter(is_stale).collect(), is_linked: folder.is_symlink() }
    }

    /// Removes them from the folder that belongs to a page. A folder that the user has `chosen`,
    /// by name or by a link, may collect the plots of several comparisons.
    pub fn clear(self, chosen: bool, progress: Progress) -> Result<()> {
        if !chosen && !self.is_linked {
            for file in &self.files {
                fs::remove_file(file).map_err(FileError::writing(file))?;
            }
        } else if let Some(first) = self.files.first() {
            let (first, count) = (first.display(), self.files.len());
            progress.note(format!(
                "{first} is from an earlier comparison, and stays ({count} files in all)"
            ));
        }
        Ok(())
    }
}
