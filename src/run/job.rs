//! What a run is given.

use pronomix_task::{Pair, TaskFile};

use super::Recipe;
use crate::systems::{Config, Family, TrainingData};

/// A recipe and the files to run it on.
#[derive(Clone)]
#[non_exhaustive]
pub struct Run {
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

impl Run {
    /// A run in which all systems learn from the same files.
    pub fn new(
        pair: Pair,
        recipe: Recipe,
        train: Vec<TaskFile>,
        dev: TaskFile,
        test: TaskFile,
    ) -> Self {
        Self { pair, recipe, train, nn_train: Vec::new(), dev, test }
    }

    /// The same with each file read once and kept in memory, as far as `bytes` go. Those that
    /// every system reads come first.
    pub(super) fn cached(&self, mut bytes: usize) -> Self {
        let (mut run, mut cached) = (self.clone(), Vec::<&TaskFile>::new());
        for file in
            [&mut run.dev, &mut run.test].into_iter().chain(&mut run.nn_train).chain(&mut run.train)
        {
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

    pub(super) fn training_data(&self, config: &Config) -> TrainingData<'_> {
        let has_own = config.family() == Family::Network && !self.nn_train.is_empty();
        let train = if has_own { &self.nn_train } else { &self.train };
        TrainingData {
            dev: config.uses_dev().then_some(&self.dev),
            ..TrainingData::new(&self.pair, train)
        }
    }
}
