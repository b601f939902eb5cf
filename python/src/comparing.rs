//! Scores and comparisons.

use std::path::PathBuf;

use anyhow::{Context as _, ensure};
use pronomix::bindings;
use pronomix::compare::{Analysis, Entry, Options, Resampling};
use pronomix::report::Rendered;
use pronomix::run::Outcome;
use pronomix::tables::{self, Style, Table};
use pronomix::task::output;
use pyo3::prelude::*;

use crate::error::{InputError, exception};
use crate::files::{Posteriors, TaskFile};
use crate::job::Resources;
use crate::mixing::Weights;

/// The official scores, as JSON.
#[pyfunction]
pub fn score(system: Posteriors) -> PyResult<String> {
    let pronomix::jobs::Corpus { pair, file, gaps } = &system.task.corpus;
    let scores = bindings::signed_scores(pair, file, gaps, &system.table);
    Ok(scores.map_err(exception)?.to_string())
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    weights: Option<Weights>,
    breakdowns: Vec<String>,
    labels: Vec<PathBuf>,
    without: Vec<String>,
    by: String,
    resamples: u32,
    seed: u64,
}

#[pyfunction]
pub fn compare(
    py: Python<'_>,
    gold: TaskFile,
    systems: Vec<(String, Posteriors)>,
    settings: Settings,
    resources: Resources,
) -> PyResult<Results> {
    resources.run(py, move |_| {
        let (pronomix::jobs::Corpus { pair, file, gaps }, mut options) =
            (&gold.corpus, Options::default());
        let Settings { resamples, seed, .. } = settings;
        ensure!((100..=1_000_000).contains(&resamples), "choose from 100 to 1000000 resamples");
        let by = settings.by.parse().ok().context("resample by `document` or by `gap`")?;
        options.resampling = Resampling { by, resamples, seed };
        for class in &settings.without {
            options.without.push(pair.require_class(class)?);
        }
        settings.labels.iter().try_for_each(|path| options.labels.read(path, gaps))?;
        if let Some(weights) = settings.weights {
            let (weights, table) = weights.mix(&gold, &systems)?;
            (options.weights, options.mix) = (Some(weights), Some(Entry::new("mix", table)));
        }
        let entries = systems.into_iter().map(|(name, system)| Entry::new(name, system.table));
        let mut analysis = Analysis::new("gold", pair, file, gaps, entries.collect(), options)?;
        settings.breakdowns.iter().try_for_each(|name| analysis.break_down(name))?;
        Ok(Results(Origin::Comparison(analysis.into())))
    })
}

enum Origin {
    Comparison(Box<Analysis>),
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
            Origin::Comparison(analysis) => analysis.to_json().to_string(),
            Origin::Run(outcome) => outcome.to_json(),
        }
    }

    /// Each table as JSON.
    fn tables(&self) -> Vec<String> {
        self.all_tables().iter().map(|table| bindings::table_json(table).to_string()).collect()
    }

    /// Some tables, by their places among those.
    fn render(&self, places: Vec<usize>, format: &str) -> PyResult<String> {
        let style = match format {
            "text" => Style::Text,
            "markdown" => Style::Markdown,
            "csv" => Style::Csv,
            "latex" => Style::Latex,
            "html" => Style::Html,
            _ => return Err(InputError::new_err("choose text, markdown, csv, latex or html")),
        };
        let all = self.all_tables();
        let chosen: Vec<_> = places.iter().filter_map(|&at| all.get(at).cloned()).collect();
        Ok(tables::render(&chosen, style))
    }

    fn gaps_to_csv(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| self.last().gaps_to_csv()).map_err(exception)
    }

    /// The name and the contents of each plot's files.
    fn plots(&self, py: Python<'_>) -> PyResult<Vec<(String, String)>> {
        Ok(py.detach(|| self.report())?.plots)
    }

    fn save_report(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        output::check(&path, [self.last().file.path()]).map_err(exception)?;
        py.detach(|| output::write(&path, self.report()?.html).map_err(exception))
    }
}

impl Results {
    /// Of a run, test unless that is blind.
    fn last(&self) -> &Analysis {
        match &self.0 {
            Origin::Comparison(analysis) => analysis,
            Origin::Run(outcome) => outcome.sets.last().expect("a run has a dev file"),
        }
    }

    fn all_tables(&self) -> Vec<Table> {
        self.last().tables().into_iter().chain([self.last().paper_table()]).collect()
    }

    fn report(&self) -> PyResult<Rendered> {
        let report = match &self.0 {
            Origin::Comparison(analysis) => Rendered::new(std::slice::from_ref(analysis), None),
            Origin::Run(outcome) => outcome.to_report(),
        };
        report.map_err(exception)
    }
}
