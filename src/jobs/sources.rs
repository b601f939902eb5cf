//! The systems that `compare`, `tune` and `combine` are given: their names and their tables.

use std::path::{Path, PathBuf};

use pronomix_task::input::{self, Lines};
use pronomix_task::{Overlap, Posteriors, output, predictions};

use super::inputs::Corpus;
use super::predict::Model;
use super::run::FinishedRun;
use crate::error::ensure;
use crate::evaluate::{Entry, GOLD, Signature};
use crate::mix::Weights;
use crate::store::Files;
use crate::store::names::COMBINED;
use crate::{Context, Error, Progress, Result};

/// A file to read, or its contents.
#[derive(Clone, Debug)]
pub enum Source<T> {
    /// Its name.
    Path(PathBuf),
    /// What has been read or computed already.
    Value(T),
}

impl<T> Source<T> {
    pub(super) fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Value(_) => None,
        }
    }
}

impl Source<Weights> {
    pub(super) fn load(&self) -> Result<Weights> {
        match self {
            Self::Path(path) => Weights::load(path),
            Self::Value(weights) => Ok(weights.clone()),
        }
    }
}

/// A system under its name.
#[derive(Clone, Debug)]
pub struct Named {
    /// What to call it.
    pub name: String,
    /// Its posterior table, its prediction file, or the folder of a trained system.
    pub source: Source<Posteriors>,
}

impl Named {
    /// The system at `path`.
    pub fn at(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), source: Source::Path(path.into()) }
    }

    /// The systems of a command line, where `NAME=PATH` names one.
    pub fn from_arguments(arguments: &[PathBuf]) -> Vec<Self> {
        system_names(arguments).into_iter().map(|(name, path)| Self::at(name, path)).collect()
    }

    /// Its answers for `corpus`. A table and predictions are told apart by the header. A trained
    /// system adds what it reads to the job's `files`.
    pub fn load(&self, corpus: &Corpus, files: &mut Files, context: &Context) -> Result<Entry> {
        let (Corpus { pair, file, gaps }, name) = (corpus, &self.name);
        let path = match &self.source {
            Source::Path(path) => path,
            Source::Value(table) => {
                let file = file.path().display();
                ensure!(table.ids() == gaps.ids(), "the table of {name} is not for {file}");
                return Ok(Entry::new(name, table.clone()));
            }
        };
        if path.is_dir() {
            let model = Model::load(path, context)?;
            model.declare(files);
            files.check()?;
            let system = model.system;
            if system.pair().name() != pair.name() {
                let cause = format!("this system is for {}", system.pair().name());
                return Err(Error::in_file(path, cause, "check --pair"));
            }
            return Ok(Entry::trained(name, path, system.predict(file, context)?));
        }
        let mut lines = Lines::open(path)?;
        let table = if Posteriors::is_table(&mut lines) {
            Posteriors::parse(lines, pair, gaps)?
        } else {
            Posteriors::from_classes(pair, gaps.ids(), predictions::parse(lines, pair, gaps)?)
        };
        Ok(Entry::new(name, table))
    }

    /// The same where a posterior table is expected, so a bad file is reported as a bad table.
    pub(super) fn table(
        &self,
        corpus: &Corpus,
        files: &mut Files,
        context: &Context,
    ) -> Result<Posteriors> {
        match (self.load(corpus, files, context), self.source.path()) {
            (Err(_), Some(path)) if path.is_file() => {
                Ok(Posteriors::read(path, &corpus.pair, &corpus.gaps)?)
            }
            (entry, _) => entry.map(|entry| entry.table),
        }
    }

    pub(super) fn is_at(&self, path: &Path) -> bool {
        self.source.path().is_some_and(|own| output::is_same(own, path))
    }
}

/// The name and the path of each argument. `NAME=PATH` gives both; otherwise `dev.en-fr.lm.csv`
/// is `lm`, unless that is not enough to tell it from another.
pub(crate) fn system_names(arguments: &[PathBuf]) -> Vec<(String, PathBuf)> {
    let name = |argument: &PathBuf| {
        let named = argument.to_str().filter(|_| !argument.exists()).and_then(|text| {
            let mut splits =
                text.match_indices('=').map(|(at, _)| (&text[..at], Path::new(&text[at + 1..])));
            splits.clone().find(|(_, path)| path.exists()).or(splits.next())
        });
        let file = argument.file_name().unwrap_or(argument.as_os_str()).to_string_lossy();
        let stem =
            [".csv", ".tsv", ".txt"].iter().fold(input::unpacked_name(&file), |name, ending| {
                name.strip_suffix(ending).unwrap_or(name)
            });
        let (name, path) = named.unwrap_or((stem.rsplit('.').next().unwrap_or(stem), argument));
        (name.to_owned(), path.to_owned())
    };
    let mut all: Vec<_> = arguments.iter().map(name).collect();
    let short = all.clone();
    for (at, (name, path)) in all.iter_mut().enumerate() {
        if short.iter().filter(|other| other.0 == *name).count() > 1 {
            let is_alone = short.iter().filter(|other| other.1 == *path).count() == 1;
            *name =
                if is_alone { path.display().to_string() } else { format!("{name} ({})", at + 1) };
        }
    }
    all
}

/// Takes out a run's mix if its parts are given too, as they are by `exp/dev.*.csv`.
pub(super) fn take_mix(systems: &mut Vec<Named>) -> Option<(Named, FinishedRun, &'static str)> {
    let (at, run, set) = systems.iter().enumerate().find_map(|(at, system)| {
        let run = FinishedRun::around(system.source.path()?)?;
        let set =
            ["dev", "test"].into_iter().find(|set| system.is_at(&run.table(set, COMBINED)))?;
        let is_given = |name| systems.iter().any(|system| system.is_at(&run.table(set, name)));
        let has_parts = run.weights.names().all(is_given);
        has_parts.then_some((at, run, set))
    })?;
    Some((systems.remove(at), run, set))
}

/// The overlap that the runs which some `paths` come from have recorded for the gold file.
pub(super) fn recorded_overlap<'a>(
    paths: impl IntoIterator<Item = &'a Path>,
    gold: &Signature,
) -> Vec<Overlap> {
    let mut all = Vec::new();
    for (path, run) in paths.into_iter().filter_map(|path| Some((path, FinishedRun::around(path)?)))
    {
        // A user's own file in a run folder is none of the run's.
        let set = run.answers_in(path).map(|(set, _)| set).or(path.is_dir().then_some(GOLD));
        for overlap in set.into_iter().flat_map(|set| run.overlap(set, &gold.gold)) {
            if !all.contains(overlap) {
                all.push(overlap.clone());
            }
        }
    }
    all
}

/// The same, for a job that has no use for the mix.
pub(super) fn leave_out_mix(systems: &mut Vec<Named>, progress: Progress) {
    if let Some((Named { source: Source::Path(path), .. }, ..)) = take_mix(systems) {
        progress.note(format!("{} is left out, for it is the mix of the others", path.display()));
    }
}

/// The weights in the order of some systems' `names`. It says which tables go by position.
pub(super) fn arrange<'a>(
    weights: &Weights,
    names: impl Iterator<Item = &'a str>,
    progress: Progress,
) -> Result<Weights> {
    let names: Vec<_> = names.collect();
    let ordered = weights.in_order_of(&names)?;
    for (name, own) in names.into_iter().zip(ordered.names()).filter(|(name, own)| name != own) {
        progress
            .note(format!("the weights do not know `{name}`, so it takes the place of `{own}`"));
    }
    Ok(ordered)
}
