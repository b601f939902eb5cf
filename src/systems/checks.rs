//! The checks of task files that come before any training.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use pronomix_task::{Gaps, Overlap, Pair, Tally, TaskFile};

use crate::{Context, Error, Result};

/// What the name of a test file starts with: the official ones, and the usual one.
const TEST_SETS: [&str; 4] = ["WMT2016", "DiscoMT2015", "DiscoMT2017", "test"];

/// A file is read anew where its bad lines are skipped.
type Key = (PathBuf, bool);

fn key(file: &TaskFile) -> Key {
    (file.path().to_owned(), file.skips_bad_lines())
}

/// Reads each file once, so that a bad line is found before any work is done.
pub(crate) struct CheckedFiles<'a> {
    pair: &'a Pair,
    context: &'a Context,
    files: BTreeMap<Key, Gaps>,
}

impl<'a> CheckedFiles<'a> {
    pub fn new(pair: &'a Pair, context: &'a Context) -> Self {
        Self { pair, context, files: BTreeMap::new() }
    }

    /// Checks a file that may be blind.
    pub fn any(&mut self, file: &TaskFile) -> Result<&Gaps> {
        let (path, progress) = (file.path(), self.context.progress);
        if !self.files.contains_key(&key(file)) {
            let spinner = progress.spinner(&format!("checking {}", path.display()));
            let gaps = Gaps::read(file, self.pair)?;
            drop(spinner);
            progress.note(format!(
                "{}: {} sentences, {} gaps",
                path.display(),
                gaps.lines(),
                gaps.ids().len()
            ));
            let warnings = gaps.warnings().iter().chain(gaps.annotation_warnings());
            warnings.for_each(|warning| progress.warn(warning));
            self.files.insert(key(file), gaps);
        }
        Ok(&self.files[&key(file)])
    }

    /// Checks a file whose gaps need gold classes.
    pub fn labelled(&mut self, file: &TaskFile) -> Result<&Gaps> {
        let gaps = self.any(file)?;
        if gaps.is_blind() {
            gaps.gold()?;
        }
        Ok(gaps)
    }

    /// Refuses training files among which there is not one gap.
    pub fn require_gaps(&self, files: &[TaskFile]) -> Result<()> {
        let mut all = files.iter().filter_map(|file| self.files.get(&key(file)));
        if let Some(gaps) = all.clone().find(|gaps| !gaps.ids().is_empty()).or(all.next()) {
            gaps.gold()?;
        }
        Ok(())
    }

    /// Warns of each file to learn from that has the name of a test set.
    pub fn warn_of_test_files<'f>(&self, train: impl IntoIterator<Item = &'f TaskFile>) {
        let paths: BTreeSet<_> = train.into_iter().map(TaskFile::path).collect();
        for path in paths {
            let set = path.file_prefix().unwrap_or_default();
            if TEST_SETS.iter().any(|test| set.eq_ignore_ascii_case(test)) {
                self.context.progress.warn(format!(
                    "{} is named as a test file, but is given as training data",
                    path.display()
                ));
            }
        }
    }

    /// What the file of `set` shares with the files to learn from.
    pub fn overlap<'f>(
        &self,
        set: &str,
        file: &TaskFile,
        train: impl IntoIterator<Item = &'f TaskFile>,
    ) -> Option<Overlap> {
        let train = train.into_iter().filter_map(|file| self.files.get(&key(file)));
        Overlap::find(set, self.files.get(&key(file))?, "training", train)
    }

    /// How often each class is the gold one in some files that were checked.
    pub fn class_counts(&self, files: &[TaskFile]) -> Vec<usize> {
        let gold = files.iter().filter_map(|file| self.files.get(&key(file))?.gold().ok());
        Tally::support_of(self.pair.class_count(), gold.flatten())
    }

    /// Says whether a system that can read parses gets to. If so, they must fit all its files, and
    /// those that it will be `judged` on.
    pub fn parses<'f>(
        &self,
        train: &'f [TaskFile],
        judged: impl IntoIterator<Item = &'f TaskFile>,
    ) -> Result<()> {
        let progress = self.context.progress;
        if let Some(bare) = train.iter().find(|file| file.parses_path().is_none()) {
            let said = format!(
                "{} has no parses, so antecedents are found through the alignment",
                bare.path().display()
            );
            match train.iter().any(|file| file.parses_path().is_some()) {
                true => progress.warn(format!("{said}, and the other files' parses are not used")),
                false => progress.note(said),
            }
            return Ok(());
        }
        for file in judged.into_iter().chain(train) {
            let parses = file.parses_path().ok_or_else(|| {
                let fix = "put its source side's CoNLL-U beside it too, or give --parses";
                Error::in_file(
                    file.path(),
                    "the training files have parses, and this has none",
                    fix,
                )
            })?;
            file.check_parses(Some(self.pair))?;
            progress.note(format!("antecedents are found in {}", parses.display()));
        }
        Ok(())
    }

    /// Says which of the files so far lack document ids.
    pub fn note_missing_documents(&self) {
        self.files.values().for_each(|gaps| self.context.progress.note_missing_documents(gaps));
    }
}
