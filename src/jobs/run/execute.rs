//! Training the systems that are not up to date, and putting the run in place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pronomix_task::Overlap;

use super::results::Set;
use super::{Member, Outcome, Run};
use crate::evaluate::Entry;
use crate::store::names::member_folder;
use crate::store::{Card, Files, Manifest, RunFolder, SystemFolder, SystemRecord};
use crate::systems::{self, Config, System};
use crate::{Context, Progress, Result};

impl Run {
    /// Runs it into the folder `out`, which then serves as a model for [`systems::load`].
    ///
    /// Run again, it keeps the systems whose files and settings are unchanged, and resumes a
    /// network that was interrupted. An earlier run's results stay until this one's are whole, and
    /// its systems stay until they are [pruned](crate::jobs::prune).
    pub fn execute(&self, out: &Path, context: &Context) -> Result<Outcome> {
        let run =
            Self { recipe: self.recipe.for_pair(&self.pair, context.progress)?, ..self.clone() };
        run.check(out, context)?;
        run.cached(context.memory / 4).train_and_score(out, &[], context)
    }

    /// A system that one of the run folders `others` holds already is taken from there.
    pub(super) fn train_and_score(
        &self,
        out: &Path,
        others: &[PathBuf],
        context: &Context,
    ) -> Result<Outcome> {
        let data = self.check_files(context)?;
        let set = |name, file, gaps| Set { name, file, gaps, entries: Vec::new() };
        let mut sets = [set("dev", &self.dev, data.dev), set("test", &self.test, data.test)];
        let manifest = self.manifest(data.overlap, context)?;
        let training =
            Training { run: self, out, folder: RunFolder::claim(out)?, manifest, others };
        let (mut places, mut fingerprints) = (Vec::new(), BTreeMap::new());
        for (member, record) in self.recipe.members.iter().zip(&training.manifest.system) {
            let (system, place) = training.provide(member, record, context)?;
            for set in &mut sets {
                let prediction = system.predict(set.file, context)?;
                set.entries.push(Entry::trained(&member.label, &place, prediction));
            }
            fingerprints.insert(member.name.clone(), Card::read(&place)?.fingerprint);
            places.push(place);
        }

        let Training { folder, manifest, .. } = training;
        let (outcome, files) =
            self.results(sets, &data.class_counts, &manifest.overlap, context)?;
        folder.commit(
            manifest,
            &systems::combined_card(&self.pair, fingerprints),
            &files,
            &places,
        )?;
        let used: Vec<_> = self.recipe.members.iter().map(|member| member.name.as_str()).collect();
        note_kept(&folder.unused(&used), out, context.progress);
        Ok(outcome)
    }

    fn manifest(&self, overlap: Vec<Overlap>, context: &Context) -> Result<Manifest> {
        let describe = |member: &Member| SystemRecord {
            name: member.name.clone(),
            kind: member.config.name().to_owned(),
            settings: member.config.to_table(),
            train: member.train.iter().map(|file| file.path().display().to_string()).collect(),
        };
        Ok(Manifest {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            pair: self.pair.name().to_owned(),
            recipe: self.recipe.name.clone(),
            threads: rayon::current_num_threads(),
            device: self.recipe.has_network().then(|| context.device_name()).transpose()?,
            outputs: Vec::new(),
            combine: toml::Table::try_from(&self.recipe.tuning).unwrap_or_default(),
            system: self.recipe.members.iter().map(describe).collect(),
            input: self.inputs()?.checksums()?,
            overlap,
        })
    }
}

/// Says what earlier runs have left in the folder `out`.
pub(super) fn note_kept(kept: &[PathBuf], out: &Path, progress: Progress) {
    let names: Vec<_> = kept.iter().map(|path| path.display().to_string()).collect();
    if !names.is_empty() {
        let (names, out) = (names.join(", "), out.display());
        progress.note(format!("kept from earlier runs, until `pronomix prune {out}`: {names}"));
    }
}

/// A run that holds its folder.
struct Training<'a> {
    run: &'a Run,
    out: &'a Path,
    folder: RunFolder,
    manifest: Manifest,
    others: &'a [PathBuf],
}

impl Training<'_> {
    /// A system and its folder. It is trained unless one that is up to date is found.
    fn provide(
        &self,
        member: &Member,
        record: &SystemRecord,
        context: &Context,
    ) -> Result<(Box<dyn System>, PathBuf)> {
        let Member { name, config, .. } = member;
        let (data, mut files) = (self.run.training_data(member), Files::default());
        config.declare(data, &mut files)?;
        let fingerprint =
            self.manifest.fingerprint(record, data.pair, &files, config.reads_parses());
        let is_current = |place: &PathBuf| {
            Card::read(place).is_ok_and(|card| {
                card.fingerprint == fingerprint || self.is_unchanged(name, config, place, &card)
            })
        };
        let borrowed = std::iter::once_with(|| self.folder.borrow(name, &fingerprint, self.others));
        let found =
            self.folder.versions(name).into_iter().filter(is_current).chain(borrowed.flatten());
        for place in found.take(if config.is_reusable() { usize::MAX } else { 0 }) {
            if let Ok(system) = systems::load(&place, context)
                && system.check_needs(&record.settings, context).is_ok()
            {
                context.progress.note(format!("{} is up to date", place.display()));
                return Ok((system, place));
            }
        }
        context.progress.note(format!("training {name}"));
        let place = self.folder.new_place(name)?;
        let system =
            config.train_checked(&SystemFolder::claim(&place)?, data, &fingerprint, context)?;
        Ok((system, place))
    }

    /// Whether the folder's run made the system at `place` from the same files and settings. So a
    /// system whose fingerprint an earlier release computed in another way is not trained again.
    fn is_unchanged(&self, name: &str, config: &Config, place: &Path, card: &Card) -> bool {
        let has_same_training =
            |earlier| self.manifest.has_same_training(earlier, name, config.reads_parses());
        let is_the_runs = |run: Card| {
            let listed = run.contents.state.get("members").and_then(|members| members.get(name));
            listed.and_then(toml::Value::as_str) == Some(&card.fingerprint)
        };
        let is_alike = |stored: Config| {
            (stored.name(), stored.to_table()) == (config.name(), config.to_table())
        };
        place == member_folder(self.out, name)
            && card.pair == self.run.pair
            && self.folder.earlier.as_ref().is_some_and(has_same_training)
            && Card::read(self.out).is_ok_and(is_the_runs)
            && Config::stored(place, card).is_ok_and(is_alike)
    }
}
