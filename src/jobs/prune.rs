//! Removing the trained work that earlier runs have left.

use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, input};

use super::run::runs_in;
use crate::error::ensure;
use crate::store::{self, OwnedFolder, Owner, RunFolder};
use crate::{Error, Result};

/// Lists what `path` keeps only from earlier runs, and removes it unless this is a `dry_run`.
///
/// That is: in a run folder, the systems and checkpoints that its last run does not use; in a
/// study's, also the runs that its last study does not have; and beside a system's, its checkpoints.
pub fn prune(path: &Path, dry_run: bool) -> Result<Vec<PathBuf>> {
    if Owner::Study.owns(path) {
        return prune_study(path, dry_run);
    }
    if Owner::Run.owns(path) {
        return prune_run(path, dry_run);
    }
    let checkpoints = store::checkpoints(path);
    ensure!(
        !checkpoints.is_empty() || path.join(store::names::CARD_FILE).exists(),
        "{}: there is nothing of pronomix's here; give a folder that `run` or `train` has written to",
        path.display()
    );
    if !dry_run {
        checkpoints.iter().try_for_each(|file| store::remove(file))?;
    }
    Ok(checkpoints)
}

fn unfinished(path: &Path) -> Error {
    Error::in_file(
        path,
        "nothing has finished here, so what is in use is unknown",
        "run it again first",
    )
}

fn prune_run(path: &Path, dry_run: bool) -> Result<Vec<PathBuf>> {
    let folder = RunFolder::claim(path)?;
    let systems = &folder.earlier.as_ref().ok_or_else(|| unfinished(path))?.system;
    let unused = folder.unused(&Vec::from_iter(systems.iter().map(|system| system.name.as_str())));
    if !dry_run {
        folder.remove_unused(&unused)?;
    }
    Ok(unused)
}

fn prune_study(path: &Path, dry_run: bool) -> Result<Vec<PathBuf>> {
    #[derive(serde::Deserialize)]
    struct Study {
        variants: Vec<Variant>,
    }
    #[derive(serde::Deserialize)]
    struct Variant {
        runs: Vec<String>,
    }
    let _folder = OwnedFolder::claim(path, Owner::Study)?;
    let file = input::open(&path.join("study.json")).map_err(|_| unfinished(path))?;
    let study: Study = serde_json::from_reader(file).map_err(|_| unfinished(path))?;
    let names: Vec<_> = study.variants.into_iter().flat_map(|variant| variant.runs).collect();
    let mut unused = runs_in(path, &names);
    for run in unused.iter().filter(|_| !dry_run) {
        match run.is_symlink() {
            true => std::fs::remove_file(run).map_err(FileError::writing(run))?,
            false => RunFolder::claim(run)?.remove()?,
        }
    }
    for run in runs_in(path, &[]).iter().filter(|run| !run.is_symlink()) {
        if !unused.contains(run) {
            unused.extend(prune_run(run, dry_run)?);
        }
    }
    Ok(unused)
}
