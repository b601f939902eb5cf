//! Tuning a mix, and applying it.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use pronomix::combine::{self, Dev, Tuning};
use pyo3::prelude::*;

use crate::error::exception;
use crate::files::{Posteriors, TaskFile};
use crate::job::Resources;
use crate::systems::{check_pair, parse_settings};

#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct Weights(pub combine::Weights);

#[pymethods]
impl Weights {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        combine::Weights::load(&path).map(Self).map_err(exception)
    }

    #[getter]
    fn names(&self) -> Vec<&str> {
        self.0.names().collect()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(&path).map_err(exception)
    }

    fn apply(&self, task: TaskFile, systems: Vec<(String, Posteriors)>) -> PyResult<Posteriors> {
        let table = self.mix(&task, &systems).map_err(exception)?.1;
        Ok(Posteriors { task, table })
    }
}

impl Weights {
    /// The weights in the order of `systems`, and the mixed table.
    pub fn mix(
        &self,
        task: &TaskFile,
        systems: &[(String, Posteriors)],
    ) -> Result<(combine::Weights, pronomix::task::Posteriors)> {
        check_pair(self.0.pair(), task)?;
        let names: Vec<_> = systems.iter().map(|(name, _)| name.as_str()).collect();
        let weights = self.0.in_order_of(&names).with_context(|| {
            let (own, given) = (self.names().join(", "), names.join(", "));
            format!("the weights are for {own}, but the tables are {given}; use the same names")
        })?;
        let tables: Vec<_> = systems.iter().map(|(_, system)| system.table.clone()).collect();
        let table = weights.apply(&tables)?;
        Ok((weights, table))
    }
}

/// The weights, the figures as JSON, and the held-out table.
#[pyfunction]
pub fn tune(
    py: Python<'_>,
    dev: TaskFile,
    systems: Vec<(String, Posteriors)>,
    settings: String,
    repeats: Option<usize>,
    resources: Resources,
) -> PyResult<(Weights, String, Option<Posteriors>)> {
    resources.run(py, move |context| {
        let tuning: Tuning = parse_settings(&settings)?.try_into()?;
        let (names, tables): (Vec<_>, Vec<_>) =
            systems.into_iter().map(|(name, system)| (name, system.table)).unzip();
        let (pair, gaps) = (&dev.pair, &dev.gaps);
        let sample = Dev { pair, gaps, names: &names, tables: &tables, class_counts: None };
        let validated = combine::cross_validate(sample, &tuning, repeats, context.progress)?;
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        validated.warnings(&names).iter().for_each(|warning| context.progress.warn(warning));
        let figures = validated.to_json()?.to_string();
        let held_out = validated.tuned.held_out.map(|table| Posteriors { task: dev, table });
        Ok((Weights(validated.tuned.weights), figures, held_out))
    })
}
