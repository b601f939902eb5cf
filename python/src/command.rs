//! The `pronomix` command, with spaCy for plain text.

use std::ffi::OsString;

use pronomix::translations::{Parser, Request};
use pyo3::prelude::*;

pub struct Spacy;

impl Parser for Spacy {
    fn parse(&self, request: Request<'_>) -> Result<Vec<String>, String> {
        let Request { sentences, language, model, is_tokenised, .. } = request;
        Python::attach(|py| {
            let parsed = py.import("pronomix._text").and_then(|text| {
                text.call_method1("parse", (sentences, language, model, is_tokenised))?.extract()
            });
            parsed.map_err(|error| error.value(py).to_string())
        })
    }
}

/// Runs the command, and returns its status.
#[pyfunction]
pub fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| pronomix::cli::main(arguments, Some(&Spacy)))
}
