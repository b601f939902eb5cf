//! The files that a trained system or a run folder predicts from.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pronomix_task::Error as FileError;
use pronomix_task::output::folder_of;

use super::names::{COMBINED, WEIGHTS_FILE, is_system_file, member_folder};
use super::{Card, folders};
use crate::Result;

/// What belongs to the system in `folder`, with all that is below it.
pub(super) fn own(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folders::entries(folder).into_iter();
    let own = entries.filter(|entry| entry.file_name().is_some_and(is_system_file));
    own.flat_map(|entry| folders::tree(&entry))
}

/// A system's files, or a run's weights and the files of the systems that it mixes.
fn needed(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = own(folder).collect();
    if let Some(card) = Card::read(folder).ok().filter(|card| card.contents.kind == COMBINED) {
        let members = card.contents.state.get("members").and_then(toml::Value::as_table);
        let names = members.into_iter().flat_map(|members| members.keys());
        files.extend(names.flat_map(|name| own(&member_folder(folder, name))));
        files.push(folder.join(WEIGHTS_FILE));
    }
    files.retain(|file| file.is_file());
    files
}

/// Copies the model in the folder `from` to a new one.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    needed(from).into_iter().try_for_each(|file| {
        let copy = to.join(file.strip_prefix(from).expect("a model's files are in its folder"));
        let copied = fs::create_dir_all(folder_of(&copy)).and_then(|()| fs::copy(&file, &copy));
        Ok(copied.map(drop).map_err(FileError::writing(&copy))?)
    })
}

/// The size and the time of each of a model's files, which show when it has been replaced.
pub(crate) fn stamps(folder: &Path) -> Vec<Option<(u64, SystemTime)>> {
    let stamp = |file: PathBuf| {
        let found = fs::metadata(file).ok()?;
        Some((found.len(), found.modified().ok()?))
    };
    needed(folder).into_iter().map(stamp).collect()
}
