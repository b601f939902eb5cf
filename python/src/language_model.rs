//! `pronomix.lm.Model`, with the methods of `kenlm.Model`.

use std::path::PathBuf;

use pronomix::jobs;
use pronomix::lm::{self, Batch, LanguageModel, Score, WordId};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyIterator, PyList, PyString, PyType};

use crate::job::Resources;
use crate::state::State;

/// The number of sentences that are scored between two checks for Ctrl-C.
const CHUNK_SENTENCES: usize = 8192;
/// The number of sentences in a batch, few enough for their scores to stay in the cache.
const BATCH_SENTENCES: usize = 64;

/// The bytes of a `str` or a `bytes`.
pub fn bytes_of<'a>(text: &'a Bound<'_, PyAny>) -> PyResult<&'a [u8]> {
    match (text.cast::<PyString>(), text.cast::<PyBytes>()) {
        (Ok(text), _) => text.to_str().map(str::as_bytes),
        (_, Ok(bytes)) => Ok(bytes.as_bytes()),
        _ => Err(PyTypeError::new_err(format!("expected str or bytes, found {}", text.get_type()))),
    }
}

/// A word's score, as `BaseFullScore` gives it.
#[pyclass(frozen, get_all, module = "pronomix.lm")]
pub struct FullScoreReturn {
    /// log10 of its probability.
    log_prob: f32,
    /// The order of the longest n-gram that matched.
    ngram_length: u32,
    /// Whether the model lacks the word.
    oov: bool,
}

#[pymethods]
impl FullScoreReturn {
    fn __repr__(&self) -> String {
        let oov = if self.oov { "True" } else { "False" };
        format!("FullScoreReturn({}, {}, {oov})", f64::from(self.log_prob), self.ngram_length)
    }
}

/// An n-gram model from a file: ARPA, a KenLM binary or pronomix's own. It stands in for
/// `kenlm.Model`, whose `config` it takes and ignores. Scores are log10.
#[pyclass(frozen, subclass, module = "pronomix.lm")]
pub struct Model {
    model: Box<dyn LanguageModel>,
    path: Option<PathBuf>,
    after_begin: lm::State,
    begin: WordId,
    end: WordId,
}

impl Model {
    pub fn of(model: Box<dyn LanguageModel>, path: Option<PathBuf>) -> Self {
        let (begin, end) = (model.begin(), model.end());
        Self { after_begin: model.score(&lm::State::default(), begin).1, begin, end, model, path }
    }

    /// Splits as `bytes.split` does.
    fn words(&self, sentence: &[u8], eos: bool) -> impl Iterator<Item = WordId> {
        let words = sentence.split(|byte| matches!(byte, b' ' | b'\t'..=b'\r'));
        let known = words.filter(|word| !word.is_empty()).map(|word| self.model.word(word));
        known.chain(eos.then_some(self.end))
    }

    fn scores(&self, text: &[u8], bos: bool, eos: bool) -> impl Iterator<Item = (WordId, Score)> {
        let start = if bos { self.after_begin } else { lm::State::default() };
        self.words(text, eos).scan(start, |state, word| {
            let score;
            (score, *state) = self.model.score(state, word);
            Some((word, score))
        })
    }

    fn totals(&self, sentences: &[&[u8]], bos: bool, eos: bool) -> Vec<f32> {
        let (mut batch, mut spans) = (Batch::default(), Vec::with_capacity(sentences.len()));
        for sentence in sentences {
            let start = batch.words().len() + usize::from(bos);
            batch.push(bos.then_some(self.begin).into_iter().chain(self.words(sentence, eos)));
            spans.push(start..batch.words().len());
        }
        let scores = self.model.score_batch(&batch);
        spans.into_iter().map(|span| total(scores[span].iter().copied())).collect()
    }

    fn step(
        &self,
        before: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        after: &Bound<'_, State>,
    ) -> PyResult<(WordId, Score)> {
        let word = self.model.word(bytes_of(word)?);
        let (score, next) = self.model.score(&before.try_borrow()?.0, word);
        after.try_borrow_mut()?.0 = next;
        Ok((word, score))
    }
}

/// Summed in `f32`, for the same last digits as KenLM.
fn total(scores: impl Iterator<Item = Score>) -> f32 {
    scores.fold(0.0, |sum, score| sum + score.log10)
}

#[pymethods]
impl Model {
    #[new]
    #[pyo3(signature = (path, config = None))]
    fn new(path: &Bound<'_, PyAny>, config: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        _ = config;
        let py = path.py();
        let path: PathBuf = py.import("os")?.call_method1("fsdecode", (path,))?.extract()?;
        Resources::default().run(py, move |context| {
            Ok(Self::of(jobs::lm::load(&path, context.progress)?, Some(std::path::absolute(path)?)))
        })
    }

    /// The length of the longest n-grams.
    #[getter]
    fn order(&self) -> usize {
        self.model.order()
    }

    /// The model's file, in bytes as in `kenlm`; `None` if it is only in memory.
    #[getter]
    fn path(&self) -> Option<&[u8]> {
        self.path.as_ref().map(|path| path.as_os_str().as_encoded_bytes())
    }

    /// The score of some words between spaces: after `<s>` if `bos`, and with `</s>` if `eos`.
    #[pyo3(signature = (sentence, bos = true, eos = true))]
    fn score(&self, sentence: &Bound<'_, PyAny>, bos: bool, eos: bool) -> PyResult<f32> {
        Ok(total(self.scores(bytes_of(sentence)?, bos, eos).map(|(_, score)| score)))
    }

    /// The `score` of each sentence. It is faster than a loop, and other threads run meanwhile.
    #[pyo3(signature = (sentences, bos = true, eos = true))]
    fn score_many(&self, sentences: &Bound<'_, PyAny>, bos: bool, eos: bool) -> PyResult<Vec<f32>> {
        if bytes_of(sentences).is_ok() {
            return Err(PyTypeError::new_err("expected several sentences; `score` takes one"));
        }
        let (py, mut all, mut totals) = (sentences.py(), sentences.try_iter()?, Vec::new());
        loop {
            let chunk = all.by_ref().take(CHUNK_SENTENCES).collect::<PyResult<Vec<_>>>()?;
            let texts = chunk.iter().map(bytes_of).collect::<PyResult<Vec<_>>>()?;
            let batches = texts.chunks(BATCH_SENTENCES);
            py.detach(|| totals.extend(batches.flat_map(|batch| self.totals(batch, bos, eos))));
            py.check_signals()?;
            if chunk.len() < CHUNK_SENTENCES {
                return Ok(totals);
            }
        }
    }

    /// For each word: its score, the order of the n-gram that matched, and whether it is unknown.
    #[pyo3(signature = (sentence, bos = true, eos = true))]
    fn full_scores<'py>(
        &self,
        sentence: &Bound<'py, PyAny>,
        bos: bool,
        eos: bool,
    ) -> PyResult<Bound<'py, PyIterator>> {
        let scores = self.scores(bytes_of(sentence)?, bos, eos);
        let rows = scores.map(|(word, score)| (score.log10, score.order, word == WordId::UNKNOWN));
        PyList::new(sentence.py(), rows.collect::<Vec<_>>())?.try_iter()
    }

    /// The perplexity of a whole sentence, with `</s>` counted as a word.
    fn perplexity(&self, sentence: &Bound<'_, PyAny>) -> PyResult<f64> {
        let (scores, mut words) = (self.scores(bytes_of(sentence)?, true, true), 0);
        let log10 = total(scores.inspect(|_| words += 1).map(|(_, score)| score));
        Ok(10f64.powf(-f64::from(log10) / f64::from(words)))
    }

    /// Sets `state` to the start of a sentence.
    #[pyo3(name = "BeginSentenceWrite")]
    fn begin_sentence_write(&self, mut state: PyRefMut<'_, State>) {
        state.0 = self.after_begin;
    }

    /// Sets `state` to no history at all.
    #[pyo3(name = "NullContextWrite")]
    fn null_context_write(&self, mut state: PyRefMut<'_, State>) {
        *state = State::default();
    }

    /// The score of `word` after `in_state`. `out_state` becomes the state after it.
    #[pyo3(name = "BaseScore")]
    fn base_score(
        &self,
        in_state: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        out_state: &Bound<'_, State>,
    ) -> PyResult<f32> {
        Ok(self.step(in_state, word, out_state)?.1.log10)
    }

    /// Like `BaseScore`, with the order that matched and whether the word is unknown.
    #[pyo3(name = "BaseFullScore")]
    fn base_full_score(
        &self,
        in_state: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        out_state: &Bound<'_, State>,
    ) -> PyResult<FullScoreReturn> {
        let (word, Score { log10, order }) = self.step(in_state, word, out_state)?;
        Ok(FullScoreReturn { log_prob: log10, ngram_length: order, oov: word == WordId::UNKNOWN })
    }

    fn __contains__(&self, word: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.model.word(bytes_of(word)?) != WordId::UNKNOWN)
    }

    fn __repr__(&self) -> String {
        match self.path.as_ref().and_then(|path| path.file_name()) {
            Some(name) => format!("<Model from {}>", name.display()),
            None => "<Model in memory>".to_owned(),
        }
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyType>, (PathBuf,))> {
        let path = this.get().path.clone().ok_or_else(|| {
            PyTypeError::new_err("a model is pickled by its file; give `estimate` an `out`")
        })?;
        Ok((this.get_type(), (path,)))
    }
}
