//! Scores and comparisons.

use std::path::PathBuf;

use anyhow::Context as _;
use pronomix::compare::{Compare, Compared};
use pronomix::jobs::{Input, Score, Source};
use pronomix::report::Report;
use pronomix::run::Outcome;
use pronomix::tables;
use pronomix::task::output;
use pyo3::prelude::*;

use crate::error::{InputError, exception};
use crate::files::Posteriors;
use crate::job::Resources;
use crate::mixing::{Systems, Weights};

/// The official scores, as JSON.
#[pyfunction]
pub fn score(py: Python<'_>, system: Posteriors) -> PyResult<String> {
    let (gold, predictions) =
        (Input::Corpus(system.task.corpus.into()), Source::Value(system.table));
    let job = Score { gold, predictions, pair: None, coreference: None };
    Resources::default().run(py, move |context| Ok(job.execute(context.progress)?.json.to_string()))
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
        Ok(Results(Origin::Comparison(job.execute(context)?.into())))
    })
}

enum Origin {
    Comparison(Box<Compared>),
    Run(Box<Outcome>),
}

/// What `compare` or `run` has found.
#[pyclass(frozen)]
pub struct Results(Origin);

impl From<Outcome> for Results {
    fn from(outcome: Outcome) -> Self {
        Self(Origin::Run(outcome.into()))
    }
}

#[pymethods]
impl Results {
    fn to_json(&self) -> String {
        match &self.0 {
            Origin::Comparison(compared) => compared.analysis.to_json().to_string(),
            Origin::Run(outcome) => outcome.to_json(),
        }
    }

    fn tables(&self) -> PyResult<Vec<String>> {
        Ok(self.report().tables().map_err(exception)?.into_iter().map(|table| table.name).collect())
    }

    fn render(&self, name: &str, format: &str) -> PyResult<String> {
        let unknown = |_| InputError::new_err("choose text, markdown, csv, json, latex or html");
        let style = format.parse().map_err(unknown)?;
        let found = self.report().tables().and_then(|all| tables::find(&all, name));
        Ok(tables::render(&found.map_err(exception)?, style))
    }

    fn gaps_to_csv(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| self.report().set(None)?.gaps_to_csv()).map_err(exception)
    }

    /// The name and the contents of each plot's files.
    fn plots(&self, py: Python<'_>) -> PyResult<Vec<(String, String)>> {
        Ok(py.detach(|| self.report().page()).map_err(exception)?.plots)
    }

    fn save_report(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let page = py.detach(|| self.report().page()).map_err(exception)?;
        let gold = self.report().set(None).map_err(exception)?.file.path();
        output::check(&path, [gold])
            .and_then(|()| output::write(&path, page.html))
            .map_err(exception)
    }
}

impl Results {
    fn report(&self) -> Report<'_> {
        match &self.0 {
            Origin::Comparison(compared) => compared.report(),
            Origin::Run(outcome) => outcome.report(),
        }
    }
}
