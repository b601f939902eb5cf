//! Training, loading and predicting, and the whole job.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use pronomix::run::{OfficialFiles, Recipe, Run};
use pronomix::systems::{self, Config, TrainingData};
use pronomix::task::{self, Pair};
use pyo3::prelude::*;

use crate::comparing::Results;
use crate::files::{Posteriors, TaskFile};
use crate::job::Resources;

/// A task file that has been read, or the name of one.
#[derive(FromPyObject)]
#[expect(clippy::large_enum_variant, reason = "a call has only a few")]
pub enum File {
    Read(TaskFile),
    Named(PathBuf),
}

impl File {
    fn open(self, pair: &Pair) -> Result<task::TaskFile> {
        match self {
            Self::Read(read) => check_pair(pair, &read).map(|()| read.corpus.file),
            Self::Named(path) => Ok(task::TaskFile::open(path)?),
        }
    }
}

fn open_all(files: impl IntoIterator<Item = File>, pair: &Pair) -> Result<Vec<task::TaskFile>> {
    files.into_iter().map(|file| file.open(pair)).collect()
}

fn pair_of(name: Option<&Path>, first: Option<&File>) -> Result<Pair> {
    match (name, first) {
        (Some(name), _) => Ok(Pair::load(name)?),
        (None, Some(File::Read(read))) => Ok(read.pair.clone()),
        (None, Some(File::Named(path))) => {
            Ok(pronomix::jobs::require_pair(None, [&path.clone().into()])?)
        }
        (None, None) => anyhow::bail!("give the language pair, such as pair=\"en-fr\""),
    }
}

pub fn check_pair(pair: &Pair, task: &TaskFile) -> Result<()> {
    let (file, own, wanted) = (task.file.path().display(), task.pair.name(), pair.name());
    ensure!(own == wanted, "{file} was read as {own}, where {wanted} is needed; check the pair");
    Ok(())
}

pub fn parse_settings(json: &str) -> Result<toml::Table> {
    serde_json::from_str(json).context("a setting is a number, a string, a bool or a list of them")
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Training {
    kind: String,
    pair: Option<PathBuf>,
    train: Vec<File>,
    dev: Option<File>,
    text: Vec<PathBuf>,
    lm: Option<PathBuf>,
    settings: String,
    out: PathBuf,
}

#[pyfunction]
pub fn train(py: Python<'_>, job: Training, resources: Resources) -> PyResult<()> {
    resources.run(py, move |context| {
        let config = Config::named(&job.kind)?.with(&parse_settings(&job.settings)?)?;
        let pair = pair_of(job.pair.as_deref(), job.train.first().or(job.dev.as_ref()))?;
        let (train, dev) = (open_all(job.train, &pair)?, open_all(job.dev, &pair)?);
        let mut data = TrainingData::new(&pair, &train);
        (data.dev, data.text, data.model) = (dev.first(), &job.text, job.lm.as_deref());
        config.train_into(&job.out, data, context)?;
        Ok(())
    })
}

/// Checks a trained system, and returns the name of its pair.
#[pyfunction]
pub fn load(py: Python<'_>, folder: PathBuf, allows_commands: bool) -> PyResult<String> {
    Resources::default().run(py, move |context| {
        let system =
            systems::allowing_commands(allows_commands, || systems::load(&folder, context));
        Ok(system?.pair().name().to_owned())
    })
}

#[pyfunction]
pub fn predict(
    py: Python<'_>,
    folder: PathBuf,
    allows_commands: bool,
    file: File,
    resources: Resources,
) -> PyResult<Posteriors> {
    resources.run(py, move |context| {
        let system =
            systems::allowing_commands(allows_commands, || systems::load(&folder, context))?;
        let task = match file {
            File::Read(read) => check_pair(system.pair(), &read).map(|()| read)?,
            File::Named(path) => TaskFile::read(&path, None, system.pair(), context.progress)?,
        };
        Ok(Posteriors { table: system.predict(&task.file, context)?.posteriors, task })
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Experiment {
    recipe: PathBuf,
    pair: Option<PathBuf>,
    data: Option<PathBuf>,
    train: Vec<File>,
    nn_train: Vec<File>,
    dev: Option<File>,
    test: Option<File>,
    settings: String,
    out: PathBuf,
}

#[pyfunction]
pub fn run(py: Python<'_>, job: Experiment, resources: Resources) -> PyResult<Results> {
    resources.run(py, move |context| {
        let Experiment { mut train, mut nn_train, .. } = job;
        let pair = pair_of(job.pair.as_deref(), train.first().or(job.dev.as_ref()))?;
        let mut recipe = Recipe::load_for(&job.recipe, &pair)?;
        for (key, value) in parse_settings(&job.settings)? {
            ensure!(recipe.set(&key, value)?, "none of the recipe's systems has `{key}`");
        }
        let found = job.data.map(|data| OfficialFiles::find(&data, &pair)).transpose()?;
        let found = found.unwrap_or_default();
        if train.is_empty() {
            train.extend(found.train.into_iter().map(File::Named));
            if recipe.networks_learn_from_talks && nn_train.is_empty() {
                nn_train.extend(found.nn_train.into_iter().map(File::Named));
            }
        }
        let dev = job.dev.or(found.dev.map(File::Named)).context("give a dev file")?;
        let test = job.test.or(found.test.map(File::Named)).context("give a test file")?;
        let (train, dev, test) = (open_all(train, &pair)?, dev.open(&pair)?, test.open(&pair)?);
        let mut run = Run::new(pair, recipe, train, dev, test);
        run.nn_train = open_all(nn_train, &run.pair)?;
        Ok(run.execute(&job.out, context)?.into())
    })
}
