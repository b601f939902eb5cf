//! A run folder, which changes only once a run is whole.
//!
//! A run trains and writes in a pending folder inside its own. What it finishes there stays for
//! the next try. Its last step puts all that in place at once, and needs no more room on the disk.
//! A system that gives way to another of its name is kept as `NAME.1`, `NAME.2` and so on.

use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::Error as FileError;
use pronomix_task::output::{self, folder_of, unfinished};

use super::names::*;
use super::owned_folder::discard_unfinished;
use super::{Card, Files, Manifest, OwnedFolder, Owner, folders, system_folder};
use crate::{Error, Result};

const PENDING_FOLDER: &str = ".pending";

pub(crate) struct RunFolder {
    folder: OwnedFolder,
    /// That of the run that the folder holds so far.
    pub earlier: Option<Manifest>,
}

impl RunFolder {
    /// Refuses a folder that a run of these `systems` cannot write to, and declares all that it may
    /// replace there.
    pub fn declare<'a>(
        path: &Path,
        systems: impl Iterator<Item = &'a str> + Clone,
        files: &mut Files,
    ) -> Result<()> {
        check(path)?;
        let fixed = [PREDICTIONS_FILE, HELD_OUT_FILE, SCORES_FILE, REPORT_FILE, WEIGHTS_FILE];
        let fixed =
            fixed.into_iter().chain([MANIFEST_FILE, CARD_FILE, PLOTS_FOLDER, PENDING_FOLDER]);
        let tables = systems.clone().chain([COMBINED]);
        let tables = tables.flat_map(|name| ["dev", "test"].map(|set| table_file(set, name)));
        files.replace(tables.chain(fixed.map(str::to_owned)).map(|name| path.join(name)));
        files.replace(systems.flat_map(|name| versions(path, name)));
        files.replace(Manifest::read(path).iter().flat_map(|earlier| earlier.output_paths(path)));
        Ok(())
    }

    pub fn claim(path: &Path) -> Result<Self> {
        check(path)?;
        let folder = OwnedFolder::claim(path, Owner::Run)?;
        let folder = Self { folder, earlier: Manifest::read(path).ok() };
        [path, &folder.pending()]
            .iter()
            .for_each(|run| discard_unfinished(&run.join(MODELS_FOLDER)));
        folders::discard(&unfinished(&folder.canonical()?));
        Ok(folder)
    }

    /// Where the run writes, with the layout of a run folder.
    pub fn pending(&self) -> PathBuf {
        self.folder.path.join(PENDING_FOLDER)
    }

    /// Every system that has been trained here under `name`, the current one first.
    pub fn versions(&self, name: &str) -> Vec<PathBuf> {
        [&self.folder.path, &self.pending()]
            .into_iter()
            .flat_map(|run| versions(run, name))
            .collect()
    }

    /// An empty place to train the system `name` in. One that an unfinished run has left gives way.
    pub fn new_place(&self, name: &str) -> Result<PathBuf> {
        let place = member_folder(&self.pending(), name);
        if folders::is_present(&place) {
            fs::rename(&place, numbered(&place)).map_err(FileError::writing(&place))?;
        }
        Ok(place)
    }

    /// Links or copies the system `name` with this fingerprint from one of the run folders
    /// `others`, if one has it.
    pub fn borrow(&self, name: &str, fingerprint: &str, others: &[PathBuf]) -> Option<PathBuf> {
        let mut all = others.iter().flat_map(|run| versions(run, name));
        let from =
            all.find(|one| Card::read(one).is_ok_and(|card| card.fingerprint == fingerprint))?;
        let to = self.new_place(name).ok()?;
        let copy = unfinished(&to);
        let linked =
            fs::create_dir_all(folder_of(&to)).and_then(|()| folders::link_all(&from, &copy));
        linked
            .and_then(|()| fs::rename(&copy, &to))
            .inspect_err(|_| folders::discard(&copy))
            .ok()?;
        Some(to)
    }

    fn canonical(&self) -> Result<PathBuf> {
        Ok(fs::canonicalize(&self.folder.path).map_err(FileError::writing(&self.folder.path))?)
    }

    /// Puts a run in place: its `card`, its `results` by name, and its systems, which are at
    /// `places` in the order of the manifest. The results that only the earlier run had are removed.
    pub fn commit(
        &self,
        mut manifest: Manifest,
        card: &Card,
        results: &[(String, Vec<u8>)],
        places: &[PathBuf],
    ) -> Result<()> {
        let (run, pending) = (&self.folder.path, self.pending());
        for (name, bytes) in results {
            let file = pending.join(name);
            fs::create_dir_all(folder_of(&file)).map_err(FileError::writing(&file))?;
            output::write(&file, bytes)?;
        }
        manifest.outputs = results.iter().map(|(name, _)| name.clone()).collect();
        manifest.write(&pending)?;
        card.write(&pending)?;

        let (mut moves, mut obsolete) = (Vec::new(), Vec::new());
        for (system, place) in manifest.system.iter().zip(places) {
            let to = member_folder(run, &system.name);
            if *place == to {
                continue;
            }
            if system_folder::are_identical(place, &to) {
                obsolete.push(place.clone());
                continue;
            }
            if folders::is_present(&to) {
                folders::copy_modes(&to, place).map_err(FileError::writing(&to))?;
                moves.push([to.clone(), numbered(&to)]);
            }
            moves.push([place.clone(), to]);
        }
        // The card comes last: where that is seen step by step, `predict` refuses a mix whose
        // systems have changed.
        for name in manifest.outputs.iter().map(String::as_str).chain([MANIFEST_FILE, CARD_FILE]) {
            let [from, to] = [&pending, run].map(|folder| folder.join(name));
            folders::copy_modes(&to, &from).map_err(FileError::writing(&to))?;
            moves.push([from, to]);
        }
        let mut stale = self.earlier_results();
        stale.retain(|file| moves.iter().all(|[_, to]| to != file));
        folders::change_at_once(&self.canonical()?, |copy| {
            let within = |path: &Path| copy.join(path.strip_prefix(run).unwrap_or(path));
            stale.iter().for_each(|file| folders::discard(&within(file)));
            moves.iter().try_for_each(|[from, to]| {
                folders::rename(&within(from), &within(to)).map_err(FileError::writing(to))
            })
        })?;

        // The systems and checkpoints of unfinished runs stay.
        let models = pending.join(MODELS_FOLDER);
        obsolete.extend(folders::entries(&pending).into_iter().filter(|entry| *entry != models));
        obsolete.iter().for_each(|path| folders::discard(path));
        [&models, &pending].iter().for_each(|folder| folders::remove_if_empty(folder));
        Ok(())
    }

    /// The earlier run's result files, but for any that lie behind a link.
    fn earlier_results(&self) -> Vec<PathBuf> {
        let run = &self.folder.path;
        let is_direct = |file: &PathBuf| {
            !file.ancestors().skip(1).take_while(|folder| folder != run).any(Path::is_symlink)
        };
        self.earlier
            .iter()
            .flat_map(|earlier| earlier.output_paths(run))
            .filter(is_direct)
            .collect()
    }

    /// The systems and checkpoints that runs have left here, but for the systems called `used`.
    /// One that `train` has put here is the user's.
    pub fn unused(&self, used: &[&str]) -> Vec<PathBuf> {
        let is_unused = |path: &PathBuf| {
            let is_of_a_run = Card::read(path)
                .map_or_else(|_| version_of(path).is_some(), |card| !card.fingerprint.is_empty());
            is_of_a_run && !used.iter().any(|name| path.ends_with(name))
        };
        let [finished, pending] = [&self.folder.path, &self.pending()]
            .map(|run| folders::entries(&run.join(MODELS_FOLDER)));
        finished.into_iter().filter(is_unused).chain(pending).collect()
    }

    /// Removes what [`RunFolder::unused`] has listed.
    pub fn remove_unused(&self, unused: &[PathBuf]) -> Result<()> {
        unused.iter().try_for_each(|path| system_folder::remove(path))?;
        [self.pending().join(MODELS_FOLDER), self.pending()]
            .iter()
            .for_each(|path| folders::remove_if_empty(path));
        Ok(())
    }

    /// Removes the whole run. The user's own files stay, and so does a folder that holds any.
    pub fn remove(self) -> Result<()> {
        self.remove_unused(&self.unused(&[]))?;
        let rest =
            [CARD_FILE, MANIFEST_FILE, PENDING_FOLDER].map(|name| self.folder.path.join(name));
        self.earlier_results().iter().chain(&rest).for_each(|path| folders::discard(path));
        [MODELS_FOLDER, PLOTS_FOLDER]
            .iter()
            .for_each(|name| folders::remove_if_empty(&self.folder.path.join(name)));
        self.folder.release();
        Ok(())
    }
}

/// Nothing is replaced through a link, which may lead into another run.
fn check(path: &Path) -> Result<()> {
    Owner::Run.check(path)?;
    let own = [MODELS_FOLDER, PLOTS_FOLDER, PENDING_FOLDER].map(|name| path.join(name));
    let pending = [MODELS_FOLDER, PLOTS_FOLDER].map(|name| own[2].join(name));
    match own.iter().chain(&pending).find(|folder| folder.is_symlink()) {
        None => Ok(()),
        Some(link) => {
            let fix = "make it a folder, which may hold links to single systems";
            Err(Error::in_file(link, "this is a link, and a run changes nothing through one", fix))
        }
    }
}

/// The system `name` of the run folder `run`, and then its earlier versions.
fn versions(run: &Path, name: &str) -> Vec<PathBuf> {
    let mut all = folders::entries(&run.join(MODELS_FOLDER));
    all.retain(|path| path.ends_with(name) || version_of(path) == Some(name));
    all
}

/// The name of the system that `path` is an earlier version of.
fn version_of(path: &Path) -> Option<&str> {
    let (name, number) = path.file_name()?.to_str()?.split_once('.')?;
    number.parse::<usize>().ok().map(|_| name)
}

/// The first free name for an earlier version of the system at `path`.
fn numbered(path: &Path) -> PathBuf {
    let mut names = (1..usize::MAX).map(|number| path.with_added_extension(number.to_string()));
    names.find(|name| !folders::is_present(name)).expect("a folder has not all numbers")
}
