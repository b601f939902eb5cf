//! Tuning a mix, and applying it.

use std::path::PathBuf;

use pronomix::jobs::{Combine, Found, Input, Named, Scored, Source, Tune};
use pronomix::{mix, task};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::error::exception;
use crate::files::{Posteriors, TaskFile};
use crate::job::Resources;

/// A table, or the path of one.
#[derive(FromPyObject)]
#[expect(clippy::large_enum_variant, reason = "a call has only a few")]
pub enum Table {
    Read(Posteriors),
    Named(PathBuf),
}

impl From<Table> for Source<task::Posteriors> {
    fn from(table: Table) -> Self {
        match table {
            Table::Read(read) => Self::Value(read.table),
            Table::Named(path) => Self::Path(path),
        }
    }
}

/// A task file, and some systems' tables for it.
#[derive(FromPyObject)]
pub struct Systems(TaskFile, Vec<(String, Table)>);

impl Systems {
    fn into_parts(self) -> (Input, Vec<Named>) {
        let named = self.1.into_iter().map(|(name, table)| Named { name, source: table.into() });
        (Input::Corpus(self.0.corpus.into()), named.collect())
    }

    pub fn scored(self) -> Scored {
        let (gold, systems) = self.into_parts();
        Scored { gold: Some(gold), systems, ..Scored::default() }
    }
}

#[pyclass(frozen, from_py_object, module = "pronomix._native")]
#[derive(Clone)]
pub struct Weights(pub mix::Weights);

#[pymethods]
impl Weights {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        mix::Weights::load(&path).map(Self).map_err(exception)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let json = serde_json::to_string(&self.0).map_err(exception)?;
        Ok((py.get_type::<Self>().getattr("_unpickle")?, (json,)))
    }

    #[classmethod]
    fn _unpickle(_class: &Bound<'_, PyType>, json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(exception)
    }

    #[getter]
    fn names(&self) -> Vec<&str> {
        self.0.names().collect()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(&path).map_err(exception)
    }

    fn apply(
        &self,
        py: Python<'_>,
        systems: Systems,
        resources: Resources,
    ) -> PyResult<Posteriors> {
        let (task, (input, systems)) = (systems.0.clone(), systems.into_parts());
        let job = Combine { input, systems, weights: Source::Value(self.0.clone()), outputs: None };
        resources.run(py, move |context| Ok(Posteriors { task, table: job.execute(context)?.1 }))
    }
}

/// The weights, the figures as JSON, and the held-out table.
#[pyfunction]
pub fn tune(
    py: Python<'_>,
    systems: Systems,
    settings: String,
    prior_from: Vec<PathBuf>,
    resources: Resources,
) -> PyResult<(Weights, String, Option<Posteriors>)> {
    resources.run(py, move |context| {
        let (task, tuning) =
            (systems.0.clone(), serde_json::from_str::<toml::Table>(&settings)?.try_into()?);
        let job = Tune { scored: systems.scored(), tuning, prior_from, ..Tune::default() };
        let Found { tuned, json, .. } = job.execute(context)?;
        let figures = json.to_string();
        Ok((
            Weights(tuned.weights),
            figures,
            tuned.held_out.map(|table| Posteriors { task, table }),
        ))
    })
}
