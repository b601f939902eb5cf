//! `pronomix.lm.State`.

use std::hash::{DefaultHasher, Hash, Hasher};

use pronomix::lm;
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;

/// The words before the next one, as far as they matter to a model.
#[pyclass(module = "pronomix.lm")]
#[derive(Clone, Default)]
pub struct State(pub lm::State);

#[pymethods]
impl State {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn __richcmp__(&self, other: PyRef<'_, Self>, operation: CompareOp) -> bool {
        operation.matches(self.0.history().cmp(other.0.history()))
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
