//! What a system learns from.

use std::path::{Path, PathBuf};

use pronomix_task::{Pair, TaskFile};

/// The inputs of training.
#[derive(Clone, Copy)]
pub struct TrainingData<'a> {
    /// The language pair of all the files.
    pub pair: &'a Pair,
    /// Task files with gold classes.
    pub train: &'a [TaskFile],
    /// The task file to choose a network's weights or the baseline's NONE penalty on.
    pub dev: Option<&'a TaskFile>,
    /// For n-gram systems: more target lemmas as plain text, one sentence a line.
    pub text: &'a [PathBuf],
    /// For n-gram systems, a model to use instead of estimating one. For networks, the folder of
    /// a trained one to continue from.
    pub model: Option<&'a Path>,
    /// A run's test file. Nothing is learnt from it: finished tables are only tied to it.
    pub(crate) test: Option<&'a TaskFile>,
}

impl<'a> TrainingData<'a> {
    /// Task files alone.
    pub fn new(pair: &'a Pair, train: &'a [TaskFile]) -> Self {
        Self { pair, train, dev: None, text: &[], model: None, test: None }
    }
}
