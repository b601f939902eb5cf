//! The whole job: train a recipe's systems, tune their mix on dev, and score dev and test.

mod folder;
mod manifest;
mod official;
mod outcome;
mod recipe;

use std::path::Path;

pub use official::OfficialFiles;
pub use outcome::{Outcome, ScoredSet};
use pronomix_task::{Gaps, Pair, TaskFile, output, predictions};
pub use recipe::{Member, Recipe};

use crate::combine::{self, Dev, Weights};
use crate::compare::{Comparison, Entry, Resampling};
use crate::systems::{self, Card, Checked, Spec, System, TrainingData};
use crate::{Context, Error, Result};
pub(crate) use folder::RunFolder;
use manifest::Manifest;

/// What the mix is called in file names and in `scores.json`.
const COMBINED: &str = "combined";
const PLOTS_FOLDER: &str = "plots";

/// A recipe and the files to run it on.
pub struct Experiment {
    /// The language pair of all the files.
    pub pair: Pair,
    /// The systems.
    pub recipe: Recipe,
    /// What the systems learn from.
    pub train: Vec<TaskFile>,
    /// What the networks learn from instead, unless it is empty.
    pub nn_train: Vec<TaskFile>,
    /// The file on which everything is chosen.
    pub dev: TaskFile,
    /// The file to predict. It is scored too, unless it is blind.
    pub test: TaskFile,
}

/// Dev or test, with each system's answers.
struct Set<'a> {
    name: &'static str,
    file: &'a TaskFile,
    gaps: Gaps,
    entries: Vec<Entry>,
}

impl Set<'_> {
    fn tables(&self) -> Vec<pronomix_task::Posteriors> {
        self.entries.iter().map(|entry| entry.table.clone()).collect()
    }
}

impl Experiment {
    /// Runs it into the folder `out`, which then serves as a model for [`systems::load`].
    ///
    /// Run again, it keeps the systems whose files and settings are unchanged, and resumes a
    /// network that was interrupted.
    pub fn run(&self, out: &Path, context: &Context) -> Result<Outcome> {
        self.check_settings(context)?;
        RunFolder::check(out)?;
        let (mut sets, class_counts) = self.check_files(context)?;
        let folder = RunFolder::claim(out)?;
        let manifest = Manifest::new(self, context)?;
        for member in &self.recipe.members {
            let system = self.provide(member, &manifest, out, context)?;
            for set in &mut sets {
                let prediction = system.predict(set.file, context)?;
                set.entries.push(Entry::trained(
                    &member.label,
                    &systems::member_folder(out, &member.name),
                    prediction,
                ));
            }
        }

        let mut names: Vec<_> =
            self.recipe.members.iter().map(|member| member.name.clone()).collect();
        let dev = Dev {
            pair: &self.pair,
            gaps: &sets[0].gaps,
            names: &names,
            tables: &sets[0].tables(),
            class_counts: Some(&class_counts),
        };
        let tuned = combine::tune(dev, &self.recipe.tuning)?;
        let mix = Some(&tuned.weights).filter(|weights| !weights.changes_nothing());
        names.extend(mix.map(|_| COMBINED.to_owned()));

        let (mut written, mut scored) = (Vec::new(), Vec::new());
        for mut set in sets {
            let mixed = tuned.weights.apply(&set.tables())?;
            if set.name == "test" {
                output::write(
                    &out.join("predictions.txt"),
                    predictions::format(&self.pair, &set.gaps, &mixed.decide()),
                )?;
            }
            set.entries.extend(mix.map(|_| Entry::new(self.recipe.combined_label(), mixed)));
            for (name, entry) in names.iter().zip(&set.entries) {
                let file = format!("{}.{name}.csv", set.name);
                output::write(&out.join(&file), entry.table.to_csv(&self.pair))?;
                written.push(file);
            }
            scored.extend(self.score(set, mix)?);
        }

        let outcome = Outcome { pair: self.pair.clone(), names, tuned, sets: scored };
        let page = outcome.to_page()?;
        output::write(&out.join("scores.json"), outcome.to_json())?;
        output::write(&out.join("report.html"), &page.html)?;
        page.save_plots(&out.join(PLOTS_FOLDER))?;
        written.extend(page.plots.iter().map(|(name, _)| format!("{PLOTS_FOLDER}/{name}")));
        systems::save_combined(out, &outcome.tuned.weights)?;
        folder.finish(manifest, written)?;
        Ok(outcome)
    }

    /// `None` for a blind file.
    fn score(&self, set: Set<'_>, mix: Option<&Weights>) -> Result<Option<ScoredSet>> {
        let Ok(gold) = set.gaps.gold() else { return Ok(None) };
        let tuning = &self.recipe.tuning;
        let curve = match set.tables().first_chunk().filter(|_| self.recipe.members.len() == 2) {
            Some(two) => combine::curve(&self.pair, gold, two, tuning.objective, tuning.step)?,
            None => Vec::new(),
        };
        let comparison =
            Comparison::new(&self.pair, &set.gaps, &set.entries, mix, Resampling::default())?;
        Ok(Some(ScoredSet {
            name: set.name,
            file: set.file.clone(),
            gaps: set.gaps,
            entries: set.entries,
            comparison,
            curve,
        }))
    }

    fn check_settings(&self, context: &Context) -> Result<()> {
        self.recipe.check()?;
        if self.train.is_empty() {
            return Err(Error::Request("there is nothing to learn from; give --train".into()));
        }
        if self.recipe.members.iter().any(|member| member.spec.is_network()) {
            context.processor()?;
        }
        Ok(())
    }

    /// Reads every line of every file, the short ones first. Returns dev and test, and the count
    /// of each class in the training files.
    fn check_files(&self, context: &Context) -> Result<([Set<'_>; 2], Vec<usize>)> {
        let mut checked = Checked::new(&self.pair, context);
        let dev = checked.any(&self.dev)?.clone();
        dev.gold()?;
        let test = checked.any(&self.test)?.clone();
        for file in self.nn_train.iter().chain(&self.train) {
            checked.labelled(file)?;
        }
        checked.require_gaps(&self.train)?;
        checked.require_gaps(&self.nn_train)?;
        checked.note_missing_documents(self.recipe.members.iter().map(|member| &member.spec));
        let set = |name, file, gaps| Set { name, file, gaps, entries: Vec::new() };
        Ok((
            [set("dev", &self.dev, dev), set("test", &self.test, test)],
            checked.class_counts(&self.train),
        ))
    }

    fn training_data(&self, spec: &Spec) -> TrainingData<'_> {
        let train = if spec.is_network() && !self.nn_train.is_empty() {
            &self.nn_train
        } else {
            &self.train
        };
        let dev = (!matches!(spec, Spec::Lm(_))).then_some(&self.dev);
        TrainingData { dev, ..TrainingData::new(&self.pair, train) }
    }

    /// Trains a member, unless the folder holds it already.
    fn provide(
        &self,
        member: &Member,
        manifest: &Manifest,
        out: &Path,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        let (folder, data) =
            (systems::member_folder(out, &member.name), self.training_data(&member.spec));
        let fingerprint = manifest.fingerprint(&member.spec, data);
        if Card::read(&folder).is_ok_and(|card| card.fingerprint == fingerprint)
            && let Ok(system) = systems::load(&folder, context)
        {
            context.progress.note(format!("{} is up to date", folder.display()));
            return Ok(system);
        }
        context.progress.note(format!("training {}", member.name));
        systems::train_checked(&member.spec, data, &folder, fingerprint, context)
    }
}
