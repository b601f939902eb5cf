//! The whole job: train a recipe's systems, tune their mix on dev, and score dev and test.

mod folder;
mod manifest;
mod official;
mod outcome;
mod recipe;

use std::path::Path;

pub use official::OfficialFiles;
pub use outcome::{Outcome, SetScores};
use pronomix_task::{Gaps, Pair, Posteriors, Scores, TaskFile, output, predictions};
pub use recipe::{Member, Recipe};

use crate::combine::{self, Weights};
use crate::systems::{self, Card, Checked, Spec, System, TrainingData};
use crate::{Context, Error, Result};
pub(crate) use folder::RunFolder;
use manifest::Manifest;

/// What the mix is called in file names and in `scores.json`.
const COMBINED: &str = "combined";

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
    /// The weight of the first of two systems, if it is not to be tuned.
    pub lambda: Option<f64>,
}

/// Dev or test, with each system's table.
struct Set {
    name: &'static str,
    gaps: Gaps,
    tables: Vec<Posteriors>,
}

impl Experiment {
    /// Runs it into the folder `out`, which then serves as a model for [`systems::load`].
    ///
    /// Run again, it keeps the systems whose files and settings are unchanged, and resumes a
    /// network that was interrupted.
    pub fn run(&self, out: &Path, context: &Context) -> Result<Outcome> {
        self.check_settings(context)?;
        RunFolder::check(out)?;
        let (dev, test) = self.check_files(context)?;
        let folder = RunFolder::claim(out)?;
        let manifest = Manifest::new(self, context)?;

        let mut sets = [("dev", dev), ("test", test)].map(|(name, gaps)| Set {
            name,
            gaps,
            tables: Vec::new(),
        });
        for member in &self.recipe.members {
            let system = self.provide(member, &manifest, out, context)?;
            for (set, file) in sets.iter_mut().zip([&self.dev, &self.test]) {
                set.tables.push(system.predict(file, context)?.posteriors);
            }
        }

        let names: Vec<_> = self.recipe.members.iter().map(|member| member.name.as_str()).collect();
        let (weights, lambda) =
            match (<&[Posteriors; 2]>::try_from(&sets[0].tables[..]), self.lambda) {
                (Ok(tables), fixed) => {
                    let lambda = fixed.map_or_else(
                        || {
                            Ok::<_, Error>(
                                combine::tune(&self.pair, sets[0].gaps.gold()?, tables)?.0,
                            )
                        },
                        Ok,
                    )?;
                    (Weights::interpolate(&self.pair, [names[0], names[1]], lambda)?, Some(lambda))
                }
                (Err(_), _) => (Weights::alone(&self.pair, names[0]), None),
            };

        let mut written = Vec::new();
        let mut outcome = Outcome {
            pair: self.pair.name().to_owned(),
            lambda,
            lambda_is_tuned: self.lambda.is_none(),
            sets: Vec::new(),
        };
        for set in &sets {
            let mixed = weights.apply(&set.tables)?;
            let mut systems: Vec<_> = self
                .recipe
                .members
                .iter()
                .map(|member| (member.name.as_str(), member.label.clone()))
                .zip(&set.tables)
                .collect();
            if systems.len() > 1 {
                systems.push(((COMBINED, self.recipe.combined_label()), &mixed));
            }
            for ((name, _), table) in &systems {
                written.push(format!("{}.{name}.csv", set.name));
                output::write(&out.join(&written[written.len() - 1]), table.to_csv(&self.pair))?;
            }
            if set.name == "test" {
                output::write(
                    &out.join("predictions.txt"),
                    predictions::format(&self.pair, &set.gaps, &mixed.decide()),
                )?;
            }
            if let Ok(gold) = set.gaps.gold() {
                let score = |((name, label), table): ((&str, String), &Posteriors)| {
                    (name.to_owned(), label, Scores::new(&self.pair, gold, &table.decide()))
                };
                let curve = <&[Posteriors; 2]>::try_from(&set.tables[..])
                    .map_or(Ok(Vec::new()), |tables| combine::curve(&self.pair, gold, tables))?;
                outcome.sets.push(SetScores {
                    name: set.name,
                    systems: systems.into_iter().map(score).collect(),
                    curve,
                });
            }
        }
        output::write(&out.join("scores.json"), outcome.to_json())?;
        systems::save_combined(out, &weights)?;
        folder.finish(manifest, written)?;
        Ok(outcome)
    }

    fn check_settings(&self, context: &Context) -> Result<()> {
        self.recipe.check()?;
        if let Some(lambda) = self.lambda {
            if self.recipe.members.len() != 2 {
                return Err(Error::Request("λ weighs the first of two systems, but this recipe does not have two; leave out --lambda".into()));
            }
            Weights::interpolate(&self.pair, ["", ""], lambda)?;
        }
        if self.train.is_empty() {
            return Err(Error::Request("there is nothing to learn from; give --train".into()));
        }
        if self.recipe.members.iter().any(|member| matches!(member.spec, Spec::Network(..))) {
            context.processor()?;
        }
        Ok(())
    }

    /// Reads every line of every file, the short ones first. Returns the gaps of dev and test.
    fn check_files(&self, context: &Context) -> Result<(Gaps, Gaps)> {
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
        Ok((dev, test))
    }

    fn training_data(&self, spec: &Spec) -> TrainingData<'_> {
        let train = if matches!(spec, Spec::Network(..)) && !self.nn_train.is_empty() {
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
