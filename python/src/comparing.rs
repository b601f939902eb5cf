//! Scores and comparisons.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context as _;
use pronomix::compare::{Compare, Compared};
use pronomix::jobs::{Input, Score, Source};
use pronomix::report::Report;
use pronomix::run::Outcome;
use pronomix::store::Files;
use pronomix::tables::{self, Table};
use pronomix::task::output;
use pyo3::prelude::*;

use crate::error::{InputError, exception};
use crate::files::TaskFile;
use crate::job::Resources;
use crate::mixing::{self, Systems, Weights};

/// The official scores, as JSON.
#[pyfunction]
pub fn score(py: Python<'_>, gold: TaskFile, system: mixing::Table) -> PyResult<String> {
    let (gold, predictions) = (Input::Corpus(gold.corpus.into()), system.into());
    let job = Score { gold, predictions, pair: None, coreference: None };
    Resources::default().run(py, move |context| Ok(job.execute(context)?.json.to_string()))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    weights: Option<Weights>,
    breakdown: Vec<String>,
    labels: Vec<PathBuf>,
    without: Vec<String>,
    by: Option<String>,
    resamples: Option<u32>,
    seed: Option<u64>,
}

#[pyfunction]
pub fn compare(
    py: Python<'_>,
    systems: Systems,
    settings: Settings,
    resources: Resources,
) -> PyResult<Results> {
    resources.run(py, move |context| {
        let Settings { weights, breakdown, labels, without, by, resamples, seed } = settings;
        let (scored, weights) = (systems.scored(), weights.map(|weights| Source::Value(weights.0)));
        let mut job = Compare { scored, weights, breakdown, labels, without, ..Compare::default() };
        let by = by.map(|by| by.parse().ok().context("resample by `document` or by `gap`"));
        job.resampling.by = by.transpose()?.unwrap_or(job.resampling.by);
        job.resampling.resamples = resamples.unwrap_or(job.resampling.resamples);
        job.resampling.seed = seed.unwrap_or(job.resampling.seed);
        Ok(job.execute(context)?.into())
    })
}

type NamedFile = (String, Vec<u8>);

enum Origin {
    Comparison(Box<Compared>),
    Run(Box<Outcome>),
}

/// What `compare`, `score_mt` or `run` has found.
#[pyclass(frozen)]
pub struct Results(Arc<Origin>);

impl From<Compared> for Results {
    fn from(compared: Compared) -> Self {
        Self(Origin::Comparison(compared.into()).into())
    }
}

impl From<Outcome> for Results {
    fn from(outcome: Outcome) -> Self {
        Self(Origin::Run(outcome.into()).into())
    }
}

#[pymethods]
impl Results {
    /// The figures as JSON, the tables, and the files that they were made from.
    fn contents(&self) -> PyResult<(String, Tables, Vec<PathBuf>)> {
        let (json, inputs) = match &*self.0 {
            Origin::Comparison(found) => {
                (found.report().to_json().map_err(exception)?.to_string(), found.inputs())
            }
            Origin::Run(outcome) => (outcome.to_json(), &outcome.inputs[..]),
        };
        // A report may be saved from another working folder.
        let inputs = inputs.iter().filter_map(|path| std::path::absolute(path).ok()).collect();
        Ok((json, Tables(self.0.report().tables().map_err(exception)?), inputs))
    }

    fn gaps_to_csv(&self, py: Python<'_>) -> PyResult<String> {
        let origin = self.0.clone();
        Resources::default().run(py, move |_| Ok(origin.report().set(None)?.gaps_to_csv(true)?))
    }

    /// The page, and the name and the contents of each plot's files.
    fn page(&self, py: Python<'_>) -> PyResult<(String, Vec<NamedFile>)> {
        let origin = self.0.clone();
        let page = Resources::default().run(py, move |_| Ok(origin.report().page()?))?;
        Ok((page.html, page.plots))
    }
}

impl Origin {
    fn report(&self) -> Report<'_> {
        match self {
            Self::Comparison(compared) => compared.report(),
            Self::Run(outcome) => outcome.report(),
        }
    }
}

/// The tables of a comparison.
#[pyclass(frozen, module = "pronomix._native")]
pub struct Tables(Vec<Table>);

#[pymethods]
impl Tables {
    #[getter]
    fn names(&self) -> Vec<&str> {
        self.0.iter().filter(|table| !table.is_unlisted).map(|table| table.name.as_str()).collect()
    }

    fn render(&self, names: Vec<String>, format: &str) -> PyResult<String> {
        let unknown = |_| InputError::new_err("choose text, markdown, csv, json, latex or html");
        let mut found = Vec::new();
        for name in names {
            found.extend(tables::find(&self.0, &name).map_err(exception)?);
        }
        Ok(tables::render(&found, format.parse().map_err(unknown)?))
    }

    #[new]
    fn new(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((serde_json::to_string(&self.0).map_err(exception)?,))
    }
}

/// Writes a page, unless that would replace one of its `inputs`.
#[pyfunction]
pub fn save_page(path: PathBuf, html: &str, inputs: Vec<PathBuf>) -> PyResult<()> {
    Files::default().read(inputs).write("the report", [&path]).check().map_err(exception)?;
    output::write(&path, html).map_err(exception)
}
