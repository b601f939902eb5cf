//! Errors as exceptions, with the command's messages.

use pyo3::prelude::*;

pyo3::import_exception!(pronomix._errors, FileError);
pyo3::import_exception!(pronomix._errors, InputError);
pyo3::import_exception!(pronomix._errors, ModelError);

pub fn exception(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let is_refusal = error.chain().any(|cause| cause.is::<std::io::Error>());
    let raise = if is_refusal { FileError::new_err } else { InputError::new_err };
    raise(format!("{error:#}"))
}
