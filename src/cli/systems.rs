//! The systems that `compare`, `tune` and `combine` are given, and their gold file.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use pronomix_task::{Gaps, Pair, TaskFile, output};

use super::options::{GoldOptions, PairOption, read_gold};
use crate::Progress;
use crate::combine::Weights;
use crate::evaluate::{GOLD, system_names};
use crate::jobs::run::FinishedRun;

/// A system's name, and its table, predictions or folder.
pub type Named = (String, PathBuf);

#[derive(Args)]
#[command(mut_arg("gold", |gold| gold.required(false).help("The task file with the gold classes [default: the run folder's]")))]
pub struct SourceOptions {
    #[command(flatten)]
    pair: PairOption,
    #[command(flatten)]
    gold: Option<GoldOptions>,
    /// The folder that holds a run's dev and test files, if they have moved
    #[arg(long, value_name = "DIR", conflicts_with = "gold")]
    data: Option<PathBuf>,
}

/// Some systems, and the file that they are judged on.
pub struct Sources {
    pub pair: Pair,
    pub file: TaskFile,
    pub gaps: Gaps,
    /// `dev` or `test` if the file is a run's.
    pub set: &'static str,
    /// The run's first, if there is one.
    pub systems: Vec<Named>,
    pub run: Option<FinishedRun>,
    pair_file: Option<PathBuf>,
}

impl SourceOptions {
    /// Without `--gold`, the first argument is a run folder, of which `set` is read.
    pub fn open(&self, arguments: &[PathBuf], set: Option<&'static str>) -> Result<Sources> {
        let pair_file = self.pair.path().cloned();
        if let Some(gold) = &self.gold {
            let systems = system_names(arguments);
            let pair = self
                .pair
                .require(gold.paths().take(1).chain(systems.iter().map(|(_, path)| path)))?;
            let (file, gaps) = gold.read(&pair)?;
            return Ok(Sources { pair, file, gaps, set: GOLD, systems, run: None, pair_file });
        }
        let (folder, others) = arguments
            .split_first()
            .filter(|(first, _)| FinishedRun::is_at(first))
            .with_context(|| {
                let first = arguments.first().map_or(Path::new(""), PathBuf::as_path).display();
                format!(
                    "{first} is not the folder of a finished run; name one first, or give --gold"
                )
            })?;
        let run = FinishedRun::open(folder)?;
        let (pair, set) = (run.weights.pair().clone(), set.unwrap_or(run.scored_set()));
        ensure!(
            self.pair.find([])?.is_none_or(|given| given.name() == pair.name()),
            "{} is a run for {}; leave out --pair",
            folder.display(),
            pair.name()
        );
        let file = run.gold(set, self.data.as_deref())?;
        let gaps = read_gold(&file, &pair)?;
        let mut systems: Vec<_> =
            run.weights.names().map(|name| (name.to_owned(), run.table(set, name))).collect();
        for (name, path) in system_names(others) {
            let is_taken = systems.iter().any(|(own, _)| [own, &run.label(own)].contains(&&name));
            systems.push((if is_taken { path.display().to_string() } else { name }, path));
        }
        Ok(Sources { pair, file, gaps, set, systems, run: Some(run), pair_file })
    }
}

impl Sources {
    /// The files that no output may replace.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let gold = [self.file.path()].into_iter().chain(self.file.ids_path()).map(Path::to_owned);
        let systems = self
            .systems
            .iter()
            .flat_map(|(_, path)| crate::systems::files(path).into_iter().chain([path.clone()]));
        let run = self.run.iter().flat_map(|run| run.files(self.set));
        gold.chain(systems).chain(run).chain(self.pair_file.clone()).collect()
    }
}

/// Takes out a run's mix if its parts are given too, as they are by `exp/dev.*.csv`.
pub fn take_mix(systems: &mut Vec<Named>) -> Option<(Named, FinishedRun, &'static str)> {
    let is_given = |table: &Path| systems.iter().any(|(_, path)| output::is_same(path, table));
    let (at, (run, set)) = systems.iter().enumerate().find_map(|(at, (_, path))| {
        let has_parts = |(run, set): &(FinishedRun, &str)| {
            run.weights.names().all(|name| is_given(&run.table(set, name)))
        };
        Some((at, FinishedRun::of_mix(path).filter(has_parts)?))
    })?;
    Some((systems.remove(at), run, set))
}

/// The same, for a command that has no use for the mix.
pub fn leave_out_mix(systems: &mut Vec<Named>, progress: Progress) {
    if let Some(((_, path), ..)) = take_mix(systems) {
        progress.note(format!("{} is left out, for it is the mix of the others", path.display()));
    }
}

/// The weights in the order of `systems`: by name if the names are theirs, or else by position.
pub fn arrange(weights: Weights, systems: &[Named], progress: Progress) -> Weights {
    let names: Vec<_> = systems.iter().map(|(name, _)| name.as_str()).collect();
    if let Some(ordered) = weights.in_order_of(&names) {
        if ordered != weights {
            progress.note("the tables are swapped round, to match the weights by name");
        }
        return ordered;
    }
    for ((name, path), expected) in systems.iter().zip(weights.names()) {
        if name != expected && weights.names().any(|other| other == name) {
            progress.warn(format!(
                "{} stands where the weights expect `{expected}`: are the tables swapped?",
                path.display()
            ));
        }
    }
    weights
}
