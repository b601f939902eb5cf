//! What the stateful calls of `pronomix.lm.Model` take and give.

use std::hash::{DefaultHasher, Hash, Hasher};

use pronomix::lm;
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyDict, PyTuple};

/// The words before the next one, as far as they matter to a model.
#[pyclass(subclass, module = "pronomix.lm")]
#[derive(Clone, Default)]
pub struct State(pub lm::State);

#[pymethods]
impl State {
    /// Any arguments are those of a subclass.
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    fn __richcmp__(&self, other: PyRef<'_, Self>, operation: CompareOp) -> bool {
        let (own, other) = (self.0.history(), other.0.history());
        operation.matches((own.len(), own).cmp(&(other.len(), other)))
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.history().hash(&mut hasher);
        hasher.finish()
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    #[pyo3(signature = (_memo = None, /))]
    fn __deepcopy__(&self, _memo: Option<&Bound<'_, PyAny>>) -> Self {
        self.clone()
    }
}

/// A word's score, as `BaseFullScore` gives it.
#[pyclass(frozen, subclass, get_all, module = "pronomix.lm")]
pub struct FullScoreReturn {
    /// log10 of its probability.
    pub log_prob: f32,
    /// The order of the longest n-gram that matched.
    pub ngram_length: i32,
    /// Whether the model lacks the word.
    pub oov: bool,
}

#[pymethods]
impl FullScoreReturn {
    #[new]
    fn new(log_prob: f32, ngram_length: i32, oov: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self { log_prob, ngram_length, oov: oov.is_truthy()? })
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        let Self { log_prob, ngram_length, oov } = *this.get();
        let fields = (log_prob, ngram_length, oov).into_pyobject(this.py())?;
        Ok(format!("{}{}", this.get_type().name()?, fields.repr()?))
    }
}
