//! A run as a user asks for it.

use std::path::{Path, PathBuf};

use super::official::OfficialFiles;
use super::{Recipe, Run};
use crate::jobs::{Input, SideFiles, require_pair};
use crate::{Error, Progress, Result};

const DEFAULT_RECIPE: &str = "hardmeier";

/// The options of `run`.
#[derive(Clone, Default)]
pub struct RunOptions {
    /// A built-in recipe or a TOML file; by default UU-Hardmeier.
    pub recipe: Option<PathBuf>,
    /// Changes to the recipe, as [`Recipe::set`] takes them.
    pub settings: Vec<(String, toml::Value)>,
    /// A built-in pair or a TOML file; by default the files tell it.
    pub pair: Option<PathBuf>,
    /// A folder with the official files, for those of the next four that are not given.
    pub data: Option<PathBuf>,
    /// The files to learn from.
    pub train: Vec<Input>,
    /// Those that networks learn from instead.
    pub nn_train: Vec<Input>,
    /// The file on which everything is chosen.
    pub dev: Option<Input>,
    /// The file to predict.
    pub test: Option<Input>,
    /// The document ids and parses of all those, in that order.
    pub side_files: SideFiles,
    /// Whether the bad lines of the files to learn from are passed over.
    pub skip_bad_lines: bool,
    /// See [`Run::allows_overlap`].
    pub allow_overlap: bool,
}

impl RunOptions {
    /// Loads the recipe, and finds and opens the files.
    pub fn open(self, progress: Progress) -> Result<Run> {
        let Self { mut train, mut nn_train, dev, test, .. } = self;
        let given = train.iter().chain(&nn_train).chain(&dev).chain(&test);
        let pair = require_pair(self.pair.as_deref(), given)?;
        let recipe = Recipe::load(self.recipe.as_deref().unwrap_or(Path::new(DEFAULT_RECIPE)))?;
        let mut recipe = recipe.for_pair(&pair, progress)?;
        self.settings.into_iter().try_for_each(|(key, value)| recipe.require(&key, value))?;

        let found = self.data.as_deref().map(|folder| OfficialFiles::find(folder, &pair));
        let found = found.transpose()?.unwrap_or_default();
        if train.is_empty() {
            train.extend(found.train.into_iter().map(Input::from));
            if recipe.networks_learn_from_talks && nn_train.is_empty() && recipe.uses_nn_train() {
                nn_train.extend(found.nn_train.into_iter().map(Input::from));
            }
        }
        let require = |given: Option<Input>, found: Option<PathBuf>, set: &str, official: &str| {
            given.or(found.map(Input::from)).ok_or_else(|| {
                Error::Request(match self.data {
                    Some(_) => format!("--data holds no {official}"),
                    None => format!("there is no {set} file; give --{set} or --data"),
                })
            })
        };
        let no_dev =
            "TEDdev file for this pair; give --dev, or --pair en-fr-2015 for the files of 2015";
        let dev = require(dev, found.dev, "dev", no_dev)?;
        let no_test = "WMT2016 file for this pair, nor one of DiscoMT; give --test";
        let test = require(test, found.test, "test", no_test)?;
        let [train, nn_train, mut dev, mut test] =
            self.side_files.open(&pair, [&train, &nn_train, &[dev], &[test]])?;

        let mut run = Run::new(pair, recipe, train, dev.remove(0), test.remove(0));
        (run.nn_train, run.allows_overlap, run.pair_file) =
            (nn_train, self.allow_overlap, self.pair);
        let own = run.recipe.members.iter_mut().flat_map(|member| &mut member.train);
        for file in
            own.chain(&mut run.train).chain(&mut run.nn_train).filter(|_| self.skip_bad_lines)
        {
            *file = file.clone().skipping_bad_lines();
        }
        Ok(run)
    }
}
