//! The whole job: train a recipe's systems, tune their mix on dev, and score dev and test.

mod checks;
mod folder;
mod job;
mod manifest;
mod names;
mod official;
mod outcome;
mod recipe;

use std::path::{Path, PathBuf};

pub use job::Run;
pub use outcome::Outcome;
use pronomix_task::{Gaps, TaskFile, output, predictions};
pub use recipe::{Member, Recipe};
#[doc(hidden)]
pub use {official::OfficialFiles, outcome::ScoredSet};

use crate::card::Card;
use crate::combine::{self, Dev, Weights};
use crate::compare::{Comparison, Entry, Resampling};
use crate::systems::{self, System, WEIGHTS_FILE};
use crate::versioned::{self, Seal};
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
        self.cached(context.memory / 4).train_and_score(out, context)
    }

    fn train_and_score(&self, out: &Path, context: &Context) -> Result<Outcome> {
        let ([dev, test], class_counts) = self.check_files(context)?;
        let set = |name, file, gaps| Set { name, file, gaps, entries: Vec::new() };
        let mut sets = [set("dev", &self.dev, dev), set("test", &self.test, test)];
        let folder = RunFolder::claim(out)?;
        self.check_outputs(out)?;
        let (mut manifest, pending) = (Manifest::new(self, context)?, folder.pending());
        let (mut trained, mut fingerprints) = (Vec::new(), Vec::new());
        for member in &self.recipe.members {
            let fingerprint =
                manifest.fingerprint(&member.config, self.training_data(&member.config));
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
        let tuned = combine::tune(dev, &self.recipe.tuning)?;
        let mix = Some(&tuned.weights).filter(|weights| !weights.changes_nothing());
        names.extend(mix.map(|_| COMBINED.to_owned()));

        let (mut files, mut scored) = (Vec::new(), Vec::new());
        for mut set in sets {
            let mixed = tuned.weights.apply(&set.tables())?;
            if set.name == "test" {
                let text = predictions::format(&self.pair, &set.gaps, &mixed.decide());
                files.push((PREDICTIONS_FILE.to_owned(), text.into_bytes()));
            }
            set.entries.extend(mix.map(|_| Entry::new(self.recipe.combined_label(), mixed)));
            for (name, entry) in names.iter().zip(&set.entries) {
                files.push((table_file(set.name, name), entry.table.to_csv(&self.pair)));
            }
            scored.extend(self.score(set, mix)?);
        }

        let held_out = mix.and(tuned.held_out.as_ref());
        files.extend(held_out.map(|table| (HELD_OUT_FILE.to_owned(), table.to_csv(&self.pair))));
        let outcome = Outcome { pair: self.pair.clone(), names, tuned, sets: scored };
        let page = outcome.to_page()?;
        page.save_plots(&pending.join(PLOTS_FOLDER))?;
        files.push((SCORES_FILE.to_owned(), outcome.to_json().into_bytes()));
        files.push((REPORT_FILE.to_owned(), page.html.into_bytes()));
        files.iter().try_for_each(|(name, bytes)| output::write(&pending.join(name), bytes))?;
        systems::save_combined(&pending, &outcome.tuned.weights, fingerprints)?;
        let plots = page.plots.iter().map(|(name, _)| format!("{PLOTS_FOLDER}/{name}"));
        let names = files.into_iter().map(|(name, _)| name).chain(plots);
        manifest.outputs = names.chain([WEIGHTS_FILE.to_owned()]).collect();
        versioned::write(&pending.join(MANIFEST_FILE), &manifest, Seal::Values)?;
        folder.commit(&trained, &manifest.outputs)?;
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
                && let Ok(system) = systems::load(folder, context)
                && system.check_needs(context).is_ok()
            {
                context.progress.note(format!("{} is up to date", folder.display()));
                return Ok((system, folder.clone()));
            }
        }
        context.progress.note(format!("training {}", member.name));
        let data = self.training_data(&member.config);
        Ok((member.config.train_checked(&pending, data, fingerprint, context)?, pending))
    }
}
