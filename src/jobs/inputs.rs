//! The task files that a job is given, and their language pair.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pronomix_task::{Gaps, Pair, TaskFile};

use crate::error::ensure;
use crate::{Error, Progress, Result};

/// A task file that has been read and checked.
#[derive(Clone, Debug)]
pub struct Corpus {
    /// The language pair that it was read as.
    pub pair: Pair,
    /// Its text.
    pub file: TaskFile,
    /// Its gaps.
    pub gaps: Arc<Gaps>,
}

impl Corpus {
    /// Checks every line, and warns if the file may be another pair's.
    pub fn new(file: TaskFile, pair: &Pair, progress: Progress) -> Result<Self> {
        let gaps = Gaps::read(&file, pair)?;
        gaps.warnings().iter().for_each(|warning| progress.warn(warning));
        Ok(Self { pair: pair.clone(), file, gaps: gaps.into() })
    }
}

/// A task file for a job.
#[derive(Clone, Debug)]
pub enum Input {
    /// Its name, or `-`.
    Path(PathBuf),
    /// One that has been read already.
    Corpus(Box<Corpus>),
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Self {
        Self::Path(path)
    }
}

impl From<std::ffi::OsString> for Input {
    fn from(path: std::ffi::OsString) -> Self {
        Self::Path(path.into())
    }
}

impl Input {
    /// The file's name.
    pub fn path(&self) -> &Path {
        match self {
            Self::Path(path) => path,
            Self::Corpus(corpus) => corpus.file.path(),
        }
    }

    /// Opens it for `pair`, with the given document ids and parses, or else with those beside it.
    pub fn open(&self, pair: &Pair, ids: Option<&Path>, parses: Option<&Path>) -> Result<TaskFile> {
        let Self::Corpus(corpus) = self else {
            return Ok(TaskFile::with_side_files(self.path(), ids, parses)?);
        };
        let (path, own, wanted) = (self.path().display(), corpus.pair.name(), pair.name());
        ensure!(
            own == wanted,
            "{path} was read as {own}, where {wanted} is needed; check the pair"
        );
        Ok(corpus.file.clone())
    }

    /// Reads a file that [`Input::open`] has given, unless it has been read already.
    pub fn read(&self, file: TaskFile, pair: &Pair, progress: Progress) -> Result<Corpus> {
        match self {
            Self::Path(_) => Corpus::new(file, pair, progress),
            Self::Corpus(corpus) => Ok(Corpus { file, ..(**corpus).clone() }),
        }
    }
}

/// The pair that is `given` by name or by its TOML file. Without one, it is that of the first of
/// the `files` that has been read, or else the one that their names agree on.
pub fn find_pair<'a>(
    given: Option<&Path>,
    files: impl IntoIterator<Item = &'a Input>,
) -> Result<Option<Pair>> {
    if let Some(given) = given {
        return Ok(Some(Pair::load(given)?));
    }
    let mut named = Vec::new();
    for file in files {
        match file {
            Input::Corpus(corpus) => return Ok(Some(corpus.pair.clone())),
            Input::Path(path) => named.extend(Pair::from_file_name(path).map(|pair| (path, pair))),
        }
    }
    let Some((first, pair)) = named.first() else { return Ok(None) };
    for (second, other) in &named {
        let (first, second) = (first.display(), second.display());
        ensure!(
            other == pair,
            "{first} is named for {}, but {second} for {}; check the files, or give --pair",
            pair.name(),
            other.name()
        );
    }
    Ok(Some(pair.clone()))
}

/// Like [`find_pair`], for a job that cannot do without one.
pub fn require_pair<'a>(
    given: Option<&Path>,
    files: impl IntoIterator<Item = &'a Input>,
) -> Result<Pair> {
    let message = "the file names do not tell the language pair; give --pair, such as --pair en-fr, \
                   or in Python pair=\"en-fr\"";
    find_pair(given, files)?.ok_or_else(|| Error::Request(message.to_owned()))
}

/// The document ids and the parses of some task files, in their order. Those that are not given are
/// found beside each file.
#[derive(Clone, Debug, Default)]
pub struct SideFiles {
    /// The files of document ids.
    pub doc_ids: Vec<PathBuf>,
    /// The source sides in CoNLL-U.
    pub parses: Vec<PathBuf>,
}

impl SideFiles {
    /// Opens groups of task files. A file named twice is opened once, and takes one id file.
    pub(super) fn open<const N: usize>(
        &self,
        pair: &Pair,
        groups: [&[Input]; N],
    ) -> Result<[Vec<TaskFile>; N]> {
        let (mut opened, mut files) = (Vec::<TaskFile>::new(), [const { Vec::new() }; N]);
        for (group, inputs) in files.iter_mut().zip(groups) {
            for input in inputs {
                let is_same =
                    |file: &&TaskFile| matches!(input, Input::Path(path) if path == file.path());
                if let Some(earlier) = opened.iter().find(is_same) {
                    group.push(earlier.clone());
                    continue;
                }
                let [ids, parses] = self.nth(opened.len());
                opened.push(input.open(pair, ids, parses)?);
                group.extend(opened.last().cloned());
            }
        }
        self.check_count(opened.len()).map(|()| files)
    }

    pub(super) fn nth(&self, index: usize) -> [Option<&Path>; 2] {
        [&self.doc_ids, &self.parses].map(|paths| paths.get(index).map(PathBuf::as_path))
    }

    pub(super) fn check_count(&self, task_files: usize) -> Result<()> {
        for (flag, count) in [("--doc-ids", self.doc_ids.len()), ("--parses", self.parses.len())] {
            ensure!(
                count <= task_files,
                "{flag} names {count} files for {task_files} task files; give at most one for each"
            );
        }
        Ok(())
    }
}
