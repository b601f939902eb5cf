//! What a system learns from, and the checks that come before any training.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pronomix_task::output::{is_same, overwrites};
use pronomix_task::{Gaps, Pair, Tally, TaskFile};

use crate::store::card::FILES;
use crate::{Context, Error, Result};

/// What the name of a test file starts with: the official ones, and the usual one.
const TEST_SETS: [&str; 4] = ["WMT2016", "DiscoMT2015", "DiscoMT2017", "test"];

/// The inputs of training.
#[derive(Clone, Copy)]
pub struct TrainingData<'a> {
    /// The language pair of all the files.
    pub pair: &'a Pair,
    /// Task files with gold classes.
    pub train: &'a [TaskFile],
    /// The task file to choose a network's weights or the baseline's NONE penalty on.
    pub dev: Option<&'a TaskFile>,
    /// For n-gram systems: more target lemmas as plain text, one sentence a line.
    pub text: &'a [PathBuf],
    /// For n-gram systems, a model to use instead of estimating one. For networks, the folder of
    /// a trained one to continue from.
    pub model: Option<&'a Path>,
}

impl<'a> TrainingData<'a> {
    /// Task files alone.
    pub fn new(pair: &'a Pair, train: &'a [TaskFile]) -> Self {
        Self { pair, train, dev: None, text: &[], model: None }
    }

    /// Refuses to put the new system in the place of the one that it is made from.
    pub(super) fn check_spared(&self, out: &Path) -> Result<()> {
        let is_replaced =
            |input: &Path| FILES.iter().any(|name| overwrites(&out.join(name), input));
        let holds = |model: &Path| is_same(out, model) || is_replaced(model);
        if self.model.is_some_and(holds) {
            return Err(Error::in_file(
                out,
                "the output would overwrite an input",
                "choose another --out",
            ));
        }
        Ok(())
    }
}

/// A file is read anew where its bad lines are skipped.
type Key = (PathBuf, bool);

fn key(file: &TaskFile) -> Key {
    (file.path().to_owned(), file.skips_bad_lines())
}

/// Reads each file once, so that a bad line is found before any work is done.
pub(crate) struct Checked<'a> {
    pair: &'a Pair,
    context: &'a Context,
    files: BTreeMap<Key, Gaps>,
}

impl<'a> Checked<'a> {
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

    /// Warns of each held-out file that shares sentences with one to learn from.
    pub fn warn_of_overlap<'f>(
        &self,
        held_out: impl IntoIterator<Item = &'f TaskFile>,
        train: impl IntoIterator<Item = &'f TaskFile>,
    ) {
        let train: BTreeMap<_, _> =
            train.into_iter().filter_map(|file| self.files.get_key_value(&key(file))).collect();
        for gaps in held_out.into_iter().filter_map(|file| self.files.get(&key(file))) {
            train
                .values()
                .filter_map(|training| gaps.overlap(training))
                .for_each(|warning| self.context.progress.warn(warning));
        }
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
