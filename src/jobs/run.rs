//! The whole job: train a recipe's systems, tune their mix on dev, and score dev and test.

mod checks;
mod finished;
mod folder;
mod job;
mod manifest;
mod names;
mod official;
mod outcome;
mod recipe;
mod study;
mod summary;

use std::path::{Path, PathBuf};

pub use job::Run;
#[doc(hidden)]
pub use official::OfficialFiles;
pub use outcome::Outcome;
use pronomix_task::{Error as FileError, Gaps, TaskFile, output, predictions};
pub use recipe::{Member, Recipe};
pub(crate) use {finished::FinishedRun, study::Study, summary::Summary};

use crate::combine::{self, Dev};
use crate::evaluate::{Analysis, Comparison, Entry, Options, Resampling};
use crate::store::card::Card;
use crate::store::versioned::{self, Seal};
use crate::systems::{self, System, WEIGHTS_FILE};
use crate::{Context, Result};
pub(crate) use folder::RunFolder;
use manifest::Manifest;
use names::{
    COMBINED, HELD_OUT_FILE, MANIFEST_FILE, PLOTS_FOLDER, PREDICTIONS_FILE, REPORT_FILE,
    SCORES_FILE, table_file,
};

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

impl Run {
    /// Runs it into the folder `out`, which then serves as a model for [`systems::load`].
    ///
    /// Run again, it keeps the systems whose files and settings are unchanged, and resumes a
    /// network that was interrupted. An earlier run's results stay until this one's are whole.
    pub fn execute(&self, out: &Path, context: &Context) -> Result<Outcome> {
        self.check_settings(context)?;
        RunFolder::check(out)?;
        self.cached(context.memory / 4).train_and_score(out, &[], context)
    }

    /// A system that one of the run folders `others` holds already is taken from there.
    fn train_and_score(
        &self,
        out: &Path,
        others: &[PathBuf],
        context: &Context,
    ) -> Result<Outcome> {
        let ([dev, test], class_counts) = self.check_files(context)?;
        let set = |name, file, gaps| Set { name, file, gaps, entries: Vec::new() };
        let mut sets = [set("dev", &self.dev, dev), set("test", &self.test, test)];
        let folder = RunFolder::claim(out)?;
        self.check_outputs(out)?;
        let (mut manifest, pending) = (Manifest::new(self, context)?, folder.pending());
        let (mut trained, mut fingerprints) = (Vec::new(), Vec::new());
        for member in &self.recipe.members {
            let fingerprint = manifest.fingerprint(&member.config, self.training_data(member));
            folder.borrow(&member.name, &fingerprint, others);
            let (system, place) = self.provide(member, &fingerprint, [out, &pending], context)?;
            for set in &mut sets {
                let prediction = system.predict(set.file, context)?;
                set.entries.push(Entry::trained(&member.label, &place, prediction));
            }
            trained.extend(place.starts_with(&pending).then_some(member.name.as_str()));
            fingerprints.push(fingerprint);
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
        let how = self.recipe.tuning_for(&self.pair);
        let tuning = combine::cross_validate(dev, &how, None, context.progress)?;
        let weights = &tuning.tuned.weights;
        let mix = Some(weights).filter(|weights| !weights.changes_nothing());
        let held_out = mix.and(tuning.tuned.held_out.as_ref());
        names.extend(mix.map(|_| COMBINED.to_owned()));

        let (mut files, mut analyses) = (Vec::new(), Vec::new());
        files.extend(held_out.map(|table| (HELD_OUT_FILE.to_owned(), table.to_csv(&self.pair))));
        for set in sets {
            let mixed = weights.apply(&set.tables())?;
            if set.name == "test" {
                let text = predictions::format(&self.pair, &set.gaps, &mixed.decide());
                files.push((PREDICTIONS_FILE.to_owned(), text.into_bytes()));
            }
            let tables = set.entries.iter().map(|entry| &entry.table).chain([&mixed]);
            for (name, table) in names.iter().zip(tables) {
                files.push((table_file(set.name, name), table.to_csv(&self.pair)));
            }
            if set.gaps.gold().is_ok() {
                let options = Options {
                    mix: mix.map(|_| Entry::new(self.recipe.combined_label(), mixed)),
                    weights: mix.cloned(),
                    tuning: Some(how.clone()),
                    held_out: held_out.filter(|_| set.name == "dev").cloned(),
                    ..Options::default()
                };
                analyses.push(Analysis::new(
                    set.name,
                    &self.pair,
                    set.file,
                    &set.gaps,
                    set.entries,
                    options,
                )?);
            }
        }

        let Analysis { gaps, entries, .. } = &analyses[0];
        let tuned_on_dev =
            Comparison::new(&self.pair, gaps, &entries[..names.len()], mix, Resampling::default())?;
        let outcome =
            Outcome { pair: self.pair.clone(), names, tuning, sets: analyses, tuned_on_dev };
        outcome.warnings().iter().for_each(|warning| context.progress.warn(warning));
        let (page, plots) = (outcome.to_report()?, pending.join(PLOTS_FOLDER));
        std::fs::create_dir_all(&plots).map_err(FileError::writing(&plots))?;
        files.extend(
            page.plots
                .into_iter()
                .map(|(name, text)| (format!("{PLOTS_FOLDER}/{name}"), text.into_bytes())),
        );
        files.push((SCORES_FILE.to_owned(), outcome.to_json().into_bytes()));
        files.push((REPORT_FILE.to_owned(), page.html.into_bytes()));
        files.iter().try_for_each(|(name, bytes)| output::write(&pending.join(name), bytes))?;
        systems::save_combined(&pending, &outcome.tuning.tuned.weights, fingerprints)?;
        let names = files.into_iter().map(|(name, _)| name);
        manifest.outputs = names.chain([WEIGHTS_FILE.to_owned()]).collect();
        versioned::write(&pending.join(MANIFEST_FILE), &manifest, Seal::Values)?;
        folder.commit(&trained, &manifest.outputs)?;
        Ok(outcome)
    }

    /// A member and its folder. It is trained into the last of the run folders `runs`, unless
    /// one of them holds it already.
    fn provide(
        &self,
        member: &Member,
        fingerprint: &str,
        runs: [&Path; 2],
        context: &Context,
    ) -> Result<(Box<dyn System>, PathBuf)> {
        let [finished, pending] = runs.map(|run| systems::member_folder(run, &member.name));
        for folder in [&finished, &pending] {
            if Card::read(folder).is_ok_and(|card| card.fingerprint == fingerprint)
                && let Ok(system) = systems::reload(folder, &member.config, context)
                && system.check_needs(context).is_ok()
            {
                context.progress.note(format!("{} is up to date", folder.display()));
                return Ok((system, folder.clone()));
            }
        }
        context.progress.note(format!("training {}", member.name));
        let data = self.training_data(member);
        Ok((member.config.train_checked(&pending, data, fingerprint, context)?, pending))
    }
}
