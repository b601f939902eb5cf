//! What is refused before any system is trained.

use std::path::Path;

use pronomix_task::{Gaps, output};

use super::{Run, names};
use crate::systems::{self, Checked, Destination};
use crate::{Context, Error, Result};

impl Run {
    pub(super) fn check_settings(&self, context: &Context) -> Result<()> {
        self.recipe.check()?;
        if self.recipe.members.iter().any(|member| self.training_data(member).train.is_empty()) {
            return Err(Error::Request("there is nothing to learn from; give --train".into()));
        }
        if self.recipe.has_network() {
            context.device_name()?;
        }
        Ok(())
    }

    /// Reads every line of every file, the short ones first. Returns dev and test, and the count
    /// of each class in the training files.
    pub(super) fn check_files(&self, context: &Context) -> Result<([Gaps; 2], Vec<usize>)> {
        let mut checked = Checked::new(&self.pair, context);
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
        checked.warn_of_overlap([&self.dev, &self.test], self.training_files());
        if self.recipe.members.iter().any(|member| member.config.uses_documents()) {
            checked.note_missing_documents();
        }
        for member in self.recipe.members.iter().filter(|member| member.config.reads_parses()) {
            checked.parses(self.training_data(member).train, [&self.dev, &self.test])?;
        }
        let first = self.training_data(&self.recipe.members[0]).train;
        let prior_from = if self.train.is_empty() { first } else { &self.train };
        Ok(([dev, test], checked.class_counts(prior_from)))
    }

    /// Refuses to replace an input, or anything but a system among the run's models.
    pub(super) fn check_outputs(&self, out: &Path) -> Result<()> {
        let files = || self.training_files().chain([&self.dev, &self.test]);
        let inputs = || {
            files().flat_map(|file| {
                [file.ids_path(), file.parses_path(), Some(file.path())].into_iter().flatten()
            })
        };
        let members = || self.recipe.members.iter().map(|member| member.name.as_str());
        for name in names::all(members()) {
            output::check_exactly(&out.join(name), inputs().chain([Path::new(&self.recipe.name)]))?;
        }
        members().try_for_each(|name| Destination::check_member(&systems::member_folder(out, name)))
    }
}
