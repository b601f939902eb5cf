//! What is refused before any system is trained.

use std::path::Path;

use pronomix_task::{Gaps, Overlap};

use super::Run;
use crate::error::ensure;
use crate::store::RunFolder;
use crate::systems::CheckedFiles;
use crate::{Context, Result};

/// What reading all of a run's task files has found.
pub(super) struct Data {
    pub dev: Gaps,
    pub test: Gaps,
    /// The count of each class in the training files.
    pub class_counts: Vec<usize>,
    pub overlap: Vec<Overlap>,
}

impl Run {
    /// Refuses bad settings, and a folder `out` that holds an input or is not a run's.
    pub(super) fn check(&self, out: &Path, context: &Context) -> Result<()> {
        let members = || self.recipe.members.iter();
        self.recipe.check()?;
        ensure!(
            members().all(|member| !self.training_data(member).train.is_empty()),
            "there is nothing to learn from; give --train"
        );
        ensure!(
            self.nn_train.is_empty() || self.recipe.uses_nn_train(),
            "no network of the recipe would learn from --nn-train; leave it out"
        );
        if self.recipe.has_network() {
            context.device_name()?;
        }
        let mut files = self.inputs()?;
        RunFolder::declare(out, members().map(|member| member.name.as_str()), &mut files)?;
        files.check()
    }

    /// Reads every line of every file, the short ones first.
    pub(super) fn check_files(&self, context: &Context) -> Result<Data> {
        let mut checked = CheckedFiles::new(&self.pair, context);
        let dev = checked.any(&self.dev)?.clone();
        dev.gold()?;
        let test = checked.any(&self.test)?.clone();
        for file in self.training_files() {
            checked.labelled(file)?;
        }
        checked.require_gaps(&self.train)?;
        checked.require_gaps(&self.nn_train)?;
        self.recipe.members.iter().try_for_each(|member| checked.require_gaps(&member.train))?;
        checked.warn_of_test_files(self.training_files());
        let learnt = || self.recipe.members.iter().flat_map(|one| self.training_data(one).train);
        let sets = [("dev", &self.dev), ("test", &self.test)];
        let mut overlap = Vec::from_iter(
            sets.into_iter().filter_map(|(set, file)| checked.overlap(set, file, learnt())),
        );
        // If test is dev, the mix is scored held out.
        let is_dev = test.has_same_text(&dev);
        overlap.extend(Overlap::find("test", &test, "dev", [&dev]).filter(|_| !is_dev));
        for found in &overlap {
            ensure!(
                self.allows_overlap || !found.is_heavy(),
                "{found}; take them out, or give --allow-overlap"
            );
            context.progress.warn(found);
        }
        if self.recipe.members.iter().any(|member| member.config.uses_documents()) {
            checked.note_missing_documents();
        }
        for member in self.recipe.members.iter().filter(|member| member.config.reads_parses()) {
            checked.parses(self.training_data(member).train, [&self.dev, &self.test])?;
        }
        let first = self.training_data(&self.recipe.members[0]).train;
        let prior_from = if self.train.is_empty() { first } else { &self.train };
        Ok(Data { dev, test, class_counts: checked.class_counts(prior_from), overlap })
    }
}
