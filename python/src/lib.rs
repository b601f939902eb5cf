//! `pronomix._native`, on which the modules in `pronomix/` are built. Tables cross over as bytes
//! and results as JSON, so this needs no NumPy and keeps to Python's stable interface.

mod command;
mod comparing;
mod error;
mod estimate;
mod files;
mod job;
mod language_model;
mod loaded;
mod mixing;
mod sentences;
mod state;
mod systems;
mod translations;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        command::main,
        comparing::{Results, Tables, compare, save_page, score},
        estimate::estimate,
        files::{Posteriors, TaskFile},
        language_model::Model,
        mixing::{Weights, tune},
        state::{FullScoreReturn, State},
        systems::{System, ensemble, prune, run, train},
        translations::{audit, doubts, extract, score_candidates, score_mt, tune_audit},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let Some(variable) = pronomix::models::quiet_driver_variable() else { return Ok(()) };
        module.py().import("os")?.getattr("environ")?.call_method1("setdefault", variable).map(drop)
    }
}
