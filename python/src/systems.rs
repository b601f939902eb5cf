//! Training, loading and predicting, and the whole job.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use pronomix::jobs::{self, Input, Source};
use pronomix::run::RunOptions;
use pronomix::systems;
use pyo3::prelude::*;

use crate::comparing::Results;
use crate::files::{Posteriors, TaskFile};
use crate::job::Resources;
use crate::mixing::Weights;

/// A task file that has been read, or the name of one.
#[derive(FromPyObject)]
#[expect(clippy::large_enum_variant, reason = "a call has only a few")]
pub enum File {
    Read(TaskFile),
    Named(PathBuf),
}

impl From<File> for Input {
    fn from(file: File) -> Self {
        match file {
            File::Read(read) => Self::Corpus(read.corpus.into()),
            File::Named(path) => Self::Path(path),
        }
    }
}

fn inputs(files: Vec<File>) -> Vec<Input> {
    files.into_iter().map(Input::from).collect()
}

const SETTING: &str = "a setting is a number, a string, a bool or a list of them";

pub fn parse_settings(json: &str) -> Result<toml::Table> {
    serde_json::from_str(json).context(SETTING)
}

/// A system that stays loaded.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct System(pub Arc<jobs::Model>);

#[pymethods]
impl System {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf, allows_commands: bool) -> PyResult<Self> {
        Resources::default().run(py, move |context| {
            let load = || jobs::Model::load(&folder, context);
            Ok(Self(systems::allowing_commands(allows_commands, load)?.into()))
        })
    }

    #[getter]
    fn pair(&self) -> &str {
        self.0.system.pair().name()
    }

    fn predict(&self, py: Python<'_>, file: File, resources: Resources) -> PyResult<Posteriors> {
        let model = self.0.clone();
        resources.run(py, move |context| {
            let task = match file {
                File::Read(task) => task,
                File::Named(path) => {
                    model.check_name(&path)?;
                    TaskFile::read(&path, None, model.system.pair(), context.progress)?
                }
            };
            model.read(&File::Read(task.clone()).into(), [None; 2], context)?;
            Ok(Posteriors { table: model.system.predict(&task.file, context)?.posteriors, task })
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Training {
    kind: String,
    pair: Option<PathBuf>,
    train: Vec<File>,
    dev: Option<File>,
    skip_bad_lines: bool,
    text: Vec<PathBuf>,
    lm: Option<PathBuf>,
    init: Option<PathBuf>,
    settings: String,
    out: PathBuf,
}

#[pyfunction]
pub fn train(py: Python<'_>, job: Training, resources: Resources) -> PyResult<System> {
    resources.run(py, move |context| {
        let Training { kind, pair, skip_bad_lines, text, lm, init, out, .. } = job;
        let job = jobs::Train {
            train: inputs(job.train),
            dev: job.dev.map(Input::from),
            settings: parse_settings(&job.settings)?,
            ..jobs::Train { kind, pair, skip_bad_lines, text, lm, init, out, ..Default::default() }
        };
        Ok(System(job.execute(context)?.into()))
    })
}

#[pyfunction]
pub fn ensemble(
    py: Python<'_>,
    members: Vec<(String, System)>,
    weights: Weights,
    out: PathBuf,
    resources: Resources,
) -> PyResult<System> {
    resources.run(py, move |context| {
        let members: Vec<_> = members.iter().map(|(name, model)| (&**name, &*model.0)).collect();
        let save = || jobs::ensemble(&members, &Source::Value(weights.0), &out, context);
        // Any command among them was allowed when its system was loaded.
        Ok(System(systems::allowing_commands(true, save)?.into()))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Experiment {
    recipe: Option<PathBuf>,
    pair: Option<PathBuf>,
    data: Option<PathBuf>,
    train: Vec<File>,
    nn_train: Vec<File>,
    dev: Option<File>,
    test: Option<File>,
    skip_bad_lines: bool,
    allow_overlap: bool,
    settings: String,
    out: PathBuf,
}

#[pyfunction]
pub fn run(py: Python<'_>, job: Experiment, resources: Resources) -> PyResult<Results> {
    resources.run(py, move |context| {
        // A later setting overrides an earlier one, so they keep their order.
        let settings: serde_json::Map<_, _> =
            serde_json::from_str(&job.settings).context(SETTING)?;
        let settings =
            settings.into_iter().map(|(key, value)| Ok((key, toml::Value::try_from(value)?)));
        let options = RunOptions {
            recipe: job.recipe,
            settings: settings.collect::<Result<_>>().context(SETTING)?,
            pair: job.pair,
            data: job.data,
            train: inputs(job.train),
            nn_train: inputs(job.nn_train),
            dev: job.dev.map(Input::from),
            test: job.test.map(Input::from),
            side_files: Default::default(),
            skip_bad_lines: job.skip_bad_lines,
            allow_overlap: job.allow_overlap,
        };
        Ok(options.open(context.progress)?.execute(&job.out, context)?.into())
    })
}

#[pyfunction]
pub fn prune(py: Python<'_>, folder: PathBuf, dry_run: bool) -> PyResult<Vec<PathBuf>> {
    Resources::default().run(py, move |_| Ok(jobs::prune(&folder, dry_run)?))
}
