//! Validating task files.

use std::path::{Path, PathBuf};

use pronomix_task::{FileReport, TaskFile};

use super::{Input, SideFiles, find_pair};
use crate::Result;

/// What each file holds, with its first `most_problems` problems; or why it cannot be read.
/// Each has its own pair, unless one is given.
pub fn check<'a>(
    paths: &'a [PathBuf],
    pair: Option<&'a Path>,
    side_files: &'a SideFiles,
    most_problems: usize,
) -> Result<impl Iterator<Item = Result<FileReport>> + 'a> {
    side_files.check_count(paths.len())?;
    find_pair(pair, [])?;
    Ok(paths.iter().enumerate().map(move |(index, path)| {
        let (pair, [ids, parses]) =
            (find_pair(pair, [&Input::from(path.clone())])?, side_files.nth(index));
        let file = TaskFile::with_side_files(path, ids, parses)?;
        let mut report = FileReport::new(&file, pair.as_ref(), most_problems)?;
        if pair.is_none() {
            report.warnings.push("the classes were not checked; give --pair".to_owned());
        }
        Ok(report)
    }))
}
