//! What a run is given.

use std::path::PathBuf;

use pronomix_task::{Pair, TaskFile};

use super::{Member, Recipe};
use crate::Result;
use crate::store::Files;
use crate::systems::{Family, TrainingData};

/// A recipe and the files to run it on.
#[derive(Clone)]
pub struct Run {
    /// The language pair of all the files.
    pub pair: Pair,
    /// The systems.
    pub recipe: Recipe,
    /// What the systems learn from, unless the recipe gives them files of their own.
    pub train: Vec<TaskFile>,
    /// What the networks learn from instead, unless it is empty.
    pub nn_train: Vec<TaskFile>,
    /// The file on which everything is chosen.
    pub dev: TaskFile,
    /// The file to predict. It is scored too, unless it is blind.
    pub test: TaskFile,
    /// Whether a tenth or more of dev or test may be in the training text, or of test in dev.
    pub allows_overlap: bool,
    /// The pair's TOML file, if it came from one.
    pub(super) pair_file: Option<PathBuf>,
}

impl Run {
    /// A run in which all systems learn from the same files.
    pub fn new(
        pair: Pair,
        recipe: Recipe,
        train: Vec<TaskFile>,
        dev: TaskFile,
        test: TaskFile,
    ) -> Self {
        Self {
            pair,
            recipe,
            train,
            nn_train: Vec::new(),
            dev,
            test,
            allows_overlap: false,
            pair_file: None,
        }
    }

    /// The same with each file read once and kept in memory, as far as `bytes` go. Those that
    /// every system reads come first.
    pub(super) fn cached(&self, mut bytes: usize) -> Self {
        let (mut run, mut cached) = (self.clone(), Vec::<&TaskFile>::new());
        let own = run.recipe.members.iter_mut().flat_map(|member| &mut member.train);
        let train = run.nn_train.iter_mut().chain(&mut run.train).chain(own);
        for file in [&mut run.dev, &mut run.test].into_iter().chain(train) {
            let key = |file: &TaskFile| {
                (
                    file.path().to_owned(),
                    file.ids_path().map(ToOwned::to_owned),
                    file.skips_bad_lines(),
                )
            };
            let earlier = cached.iter().find(|other| key(other) == key(file));
            *file =
                earlier.map_or_else(|| file.cached(&self.pair, &mut bytes), |&other| other.clone());
            cached.push(file);
        }
        run
    }

    /// The files that the recipe gives to single systems.
    fn own_files(&self) -> impl Iterator<Item = &TaskFile> + Clone {
        self.recipe.members.iter().flat_map(|member| &member.train)
    }

    /// Every file that is given to learn from.
    pub(super) fn training_files(&self) -> impl Iterator<Item = &TaskFile> + Clone {
        self.nn_train.iter().chain(&self.train).chain(self.own_files())
    }

    /// All that the run reads.
    pub(super) fn inputs(&self) -> Result<Files> {
        let mut files = Files::default();
        files.read_task_files("train", &self.train).read_task_files("nn-train", &self.nn_train);
        files.read_task_files("system-train", self.own_files());
        files.read_task_files("dev", [&self.dev]).read_task_files("test", [&self.test]);
        files.read([&self.recipe.name]).read(&self.pair_file);
        for member in &self.recipe.members {
            member.config.declare_settings(&mut files)?;
        }
        Ok(files)
    }

    pub(super) fn training_data<'a>(&'a self, member: &'a Member) -> TrainingData<'a> {
        let Member { config, train: own, .. } = member;
        let train = match config.family() {
            _ if !own.is_empty() => own,
            Family::Network if !self.nn_train.is_empty() => &self.nn_train,
            _ => &self.train,
        };
        TrainingData {
            dev: config.uses_dev().then_some(&self.dev),
            test: Some(&self.test),
            ..TrainingData::new(&self.pair, train)
        }
    }
}
