//! Loading an n-gram model by a `pronomix.lm.Config`, and scoring sentences with it.

use std::path::PathBuf;

use pronomix::lm::{Batch, LanguageModel, Score, State, WordId};
use pronomix::ngram::LoadMethod;
use pronomix::{Progress, jobs};
use pyo3::prelude::*;

use crate::error::ModelError;
use crate::job::Resources;

/// `LoadMethod.LAZY`. Every other method copies the file, which is the safe way.
const LAZY: u8 = 0;
/// `ARPALoadComplain.ALL`. What `EXPENSIVE` is about, building a trie, is never done on loading.
const ALL: u8 = 0;

/// What a `pronomix.lm.Config` asks for.
#[derive(Clone, Copy, FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Config {
    is_lazy: bool,
    shows_progress: bool,
    suggests_binary: bool,
}

impl Config {
    /// As `pronomix.lm.Config()`.
    pub const DEFAULT: Self = Self { is_lazy: false, shows_progress: true, suggests_binary: true };

    pub fn of(config: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self {
            is_lazy: config.getattr("load_method")?.eq(LAZY)?,
            shows_progress: config.getattr("show_progress")?.is_truthy()?,
            suggests_binary: config.getattr("arpa_complain")?.eq(ALL)?,
        })
    }
}

/// A model, with what every sentence needs of it.
pub struct Loaded {
    pub model: Box<dyn LanguageModel>,
    pub config: Config,
    pub after_begin: State,
    begin: WordId,
    end: WordId,
}

impl Loaded {
    pub fn new(model: Box<dyn LanguageModel>, config: Config) -> Self {
        let (begin, end) = (model.begin(), model.end());
        Self { after_begin: model.score(&State::default(), begin).1, begin, end, model, config }
    }

    pub fn open(py: Python<'_>, path: PathBuf, config: Config) -> PyResult<Self> {
        let resources = ("cpu", 1, config.shows_progress.then_some(false)).into_pyobject(py)?;
        let loaded = resources.extract::<Resources>()?.run(py, move |context| {
            let method = if config.is_lazy { LoadMethod::Lazy } else { LoadMethod::Read };
            Ok(jobs::lm::load(&path, method, context.progress).map(|(model, is_arpa)| {
                if is_arpa {
                    context.progress.note(format!("read the ARPA file {}", path.display()));
                    Progress::standard_error(!config.suggests_binary)
                        .note("a binary model loads faster; make one with `pronomix lm convert`");
                }
                Self::new(model, config)
            }))
        })?;
        loaded.map_err(|error| ModelError::new_err(format!("{:#}", anyhow::Error::from(error))))
    }

    fn words(&self, sentence: &[u8], eos: bool) -> impl Iterator<Item = WordId> {
        split(sentence).map(|word| self.model.word(word)).chain(eos.then_some(self.end))
    }

    /// A sentence is one batch, in which its words' look-ups overlap.
    pub fn scores(
        &self,
        text: &[u8],
        bos: bool,
        eos: bool,
    ) -> impl Iterator<Item = (WordId, Score)> {
        let mut batch = Batch::with_capacity(text.len() / 3 + 2);
        batch.push(bos.then_some(self.begin).into_iter().chain(self.words(text, eos)));
        let scores = self.model.score_batch(&batch).into_iter().enumerate().skip(usize::from(bos));
        scores.map(move |(at, score)| (batch.words()[at], score))
    }

    pub fn totals(&self, sentences: &[&[u8]], bos: bool, eos: bool) -> Vec<f32> {
        let (mut batch, mut spans) = (Batch::default(), Vec::with_capacity(sentences.len()));
        for sentence in sentences {
            let start = batch.words().len() + usize::from(bos);
            batch.push(bos.then_some(self.begin).into_iter().chain(self.words(sentence, eos)));
            spans.push(start..batch.words().len());
        }
        let scores = self.model.score_batch(&batch);
        spans.into_iter().map(|span| total(scores[span].iter().copied())).collect()
    }
}

/// Splits as `bytes.split` does.
pub fn split(sentence: &[u8]) -> impl Iterator<Item = &[u8]> {
    sentence.split(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).filter(|word| !word.is_empty())
}

/// Summed in `f32`, for the same last digits as KenLM.
pub fn total(scores: impl Iterator<Item = Score>) -> f32 {
    scores.fold(0.0, |sum, score| sum + score.log10)
}
