//! The flags that name the language pair and open task files.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pronomix_task::{Gaps, Pair, TaskFile};

use crate::Progress;
use crate::jobs::{self, Input, SideFiles};

#[derive(Args)]
pub struct PairOption {
    /// en-fr, en-de, fr-en, de-en, es-en, en-fr-2015 or a pair's TOML file [default: told by the file names]
    #[arg(long, value_name = "PAIR")]
    pub pair: Option<PathBuf>,
}

impl PairOption {
    /// The pair's file, if one was given.
    pub fn path(&self) -> Option<&PathBuf> {
        self.pair.as_ref().filter(|path| path.is_file())
    }

    /// The pair that was given, or else the one that the names of `files` agree on.
    pub fn find<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Option<Pair>> {
        let files: Vec<_> = files.into_iter().cloned().map(Input::from).collect();
        Ok(jobs::find_pair(self.pair.as_deref(), &files)?)
    }

    pub fn require<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Pair> {
        Ok(self.find(files)?.map_or_else(|| jobs::require_pair(None, []), Ok)?)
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

impl From<DocumentOption> for SideFiles {
    fn from(DocumentOption { doc_ids, parses }: DocumentOption) -> Self {
        Self { doc_ids, parses }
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
        let file = TaskFile::with_side_files(&self.gold, self.doc_ids.as_deref(), None)?;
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
