//! The flags that name the language pair and open task files.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use pronomix_task::{Gaps, Pair, TaskFile};

use crate::Progress;

#[derive(Args)]
pub struct PairOption {
    /// en-fr, en-de, fr-en, de-en, es-en, en-fr-2015 or a pair's TOML file [default: told by the file names]
    #[arg(long, value_name = "PAIR")]
    pair: Option<PathBuf>,
}

impl PairOption {
    /// The pair's file, if one was given.
    pub fn path(&self) -> Option<&PathBuf> {
        self.pair.as_ref().filter(|path| path.is_file())
    }

    /// The pair that was given, or else the one that the names of `files` agree on.
    pub fn find<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Option<Pair>> {
        let given = self.pair.as_deref().map(Pair::load).transpose()?;
        let mut named =
            files.into_iter().filter_map(|path| Some((path, Pair::from_file_name(path)?)));
        let Some((first, pair)) = named.next().filter(|_| given.is_none()) else {
            return Ok(given);
        };
        if let Some((second, other)) = named.find(|(_, other)| *other != pair) {
            bail!(
                "{} is named for {}, but {} for {}; check the files, or give --pair",
                first.display(),
                pair.name(),
                second.display(),
                other.name()
            );
        }
        Ok(Some(pair))
    }

    pub fn require<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Pair> {
        self.find(files)?.ok_or_else(|| {
            anyhow::anyhow!(
                "the file names do not tell the language pair; give --pair, such as --pair en-fr"
            )
        })
    }
}

#[derive(Args)]
pub struct DocumentOption {
    /// Document ids, one file for each task file in the order of the flags above [default: found
    /// beside each by name]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    doc_ids: Vec<PathBuf>,
    /// The source sides' parses in CoNLL-U, in the same order [default: found beside each by name]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    parses: Vec<PathBuf>,
}

impl DocumentOption {
    /// Opens groups of task files. A file named twice is opened once, and takes one id file.
    pub fn open<const N: usize>(&self, groups: [&[PathBuf]; N]) -> Result<[Vec<TaskFile>; N]> {
        let mut opened: Vec<TaskFile> = Vec::new();
        let mut files = [const { Vec::new() }; N];
        for (group, paths) in files.iter_mut().zip(groups) {
            for path in paths {
                if !opened.iter().any(|file| file.path() == path) {
                    opened.push(self.open_nth(opened.len(), path)?);
                }
                group.extend(opened.iter().find(|file| file.path() == path).cloned());
            }
        }
        self.check_count(opened.len()).map(|()| files)
    }

    /// Opens the task file that is so far into the list.
    pub fn open_nth(&self, index: usize, path: &Path) -> Result<TaskFile> {
        with_parses(open_task_file(path, self.doc_ids.get(index))?, self.parses.get(index))
    }

    pub fn check_count(&self, task_files: usize) -> Result<()> {
        for (flag, count) in [("--doc-ids", self.doc_ids.len()), ("--parses", self.parses.len())] {
            if count > task_files {
                bail!(
                    "{flag} names {count} files for {task_files} task files; give at most one for each"
                );
            }
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct SkipOption {
    /// Pass over the bad lines of the files to learn from, and count them
    #[arg(long)]
    skip_bad_lines: bool,
}

impl SkipOption {
    pub fn apply(&self, files: Vec<TaskFile>) -> Vec<TaskFile> {
        let apply =
            |file: TaskFile| if self.skip_bad_lines { file.skipping_bad_lines() } else { file };
        files.into_iter().map(apply).collect()
    }
}

#[derive(Args)]
pub struct GoldOptions {
    /// The task file with the gold classes
    #[arg(long, value_name = "FILE")]
    gold: PathBuf,
    /// Its document ids [default: found beside it by name]
    #[arg(long, value_name = "FILE")]
    doc_ids: Option<PathBuf>,
}

impl GoldOptions {
    /// The task file, and then the id file if one was given.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.gold].into_iter().chain(&self.doc_ids)
    }

    pub fn read(&self, pair: &Pair) -> Result<(TaskFile, Gaps)> {
        let file = open_task_file(&self.gold, self.doc_ids.as_ref())?;
        read_gold(&file, pair).map(|gaps| (file, gaps))
    }
}

/// The gaps of a file that must have gold classes. Warns if it may be another pair's.
pub fn read_gold(file: &TaskFile, pair: &Pair) -> Result<Gaps> {
    let gaps = Gaps::read(file, pair)?;
    gaps.gold()?;
    gaps.warnings().iter().for_each(|warning| Progress::standard_error(true).warn(warning));
    Ok(gaps)
}

/// The file with the given parses, or else with any that lie beside it.
pub fn with_parses(file: TaskFile, parses: Option<&PathBuf>) -> Result<TaskFile> {
    Ok(match parses {
        Some(parses) => file.with_parses(parses)?,
        None => file,
    })
}

/// Opens a task file with the given ids, or else with those beside it.
pub fn open_task_file(path: &Path, ids: Option<&PathBuf>) -> Result<TaskFile> {
    Ok(ids.map_or_else(|| TaskFile::open(path), |ids| TaskFile::with_ids(path, Some(ids)))?)
}
