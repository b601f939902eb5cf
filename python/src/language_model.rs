//! `pronomix.lm.Model`, with the methods of `kenlm.Model`.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use pronomix::lm::{LanguageModel, Score, WordId};
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyIterator, PyList, PyString, PyTuple, PyType};

use crate::loaded::{Config, Loaded, split, total};
use crate::state::{FullScoreReturn, State};

/// The number of sentences that are scored between two checks for Ctrl-C.
const CHUNK_SENTENCES: usize = 8192;
/// The number of sentences in a batch, few enough for their scores to stay in the cache.
const BATCH_SENTENCES: usize = 64;

/// The bytes of a `str` or a `bytes`.
pub fn bytes_of<'a>(text: &'a Bound<'_, PyAny>) -> PyResult<&'a [u8]> {
    if let Ok(text) = text.cast::<PyString>() {
        return text.to_str().map(str::as_bytes);
    }
    let refuse =
        |_| PyTypeError::new_err(format!("expected str or bytes, found {}", text.get_type()));
    Ok(text.cast::<PyBytes>().map_err(refuse)?.as_bytes())
}

/// `</s>` counts as a word.
fn perplexity(log10: f64, sentence: &[u8]) -> f64 {
    10f64.powf(-log10 / (split(sentence).count() + 1) as f64)
}

/// The model of one call of `__init__`, and those of any later calls. Other threads may still be
/// scoring with an earlier one, which therefore stays; in return, a query takes no lock.
#[derive(Default)]
struct Slot(OnceLock<(Loaded, Box<Slot>)>);

/// An n-gram model from a file: ARPA, a KenLM binary or pronomix's own. It stands in for
/// `kenlm.Model`. Scores are log10.
#[pyclass(frozen, subclass, module = "pronomix.lm")]
#[derive(Default)]
pub struct Model {
    first: Slot,
    path: Mutex<Option<Vec<u8>>>,
}

impl Model {
    /// A new model, which has been written to `path` if there is one.
    pub fn estimated(model: Box<dyn LanguageModel>, path: Option<PathBuf>) -> Self {
        let first = Slot((Loaded::new(model, Config::DEFAULT), Box::default()).into());
        Self { first, path: path.map(|path| path.into_os_string().into_encoded_bytes()).into() }
    }

    fn load(&self, path: &Bound<'_, PyAny>, config: Config) -> PyResult<()> {
        let os = path.py().import("os")?;
        let path = os.getattr("path")?.call_method1("abspath", (path,))?;
        let loaded =
            Loaded::open(os.py(), os.call_method1("fsdecode", (&path,))?.extract()?, config)?;
        *self.own_path() = Some(os.call_method1("fsencode", (path,))?.extract()?);
        let (mut slot, mut entry) = (&self.first, (loaded, Box::default()));
        while let Err(refused) = slot.0.set(entry) {
            (slot, entry) = (&slot.0.wait().1, refused);
        }
        Ok(())
    }

    #[inline]
    fn loaded(&self) -> PyResult<&Loaded> {
        let Some(mut latest) = self.first.0.get() else {
            return Err(PyRuntimeError::new_err("no model is loaded; call Model.__init__ first"));
        };
        while let Some(later) = latest.1.0.get() {
            latest = later;
        }
        Ok(&latest.0)
    }

    fn own_path(&self) -> MutexGuard<'_, Option<Vec<u8>>> {
        self.path.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What `each` gives for some sentences, a batch at a time and without the GIL.
    fn for_many<T: Send>(
        &self,
        sentences: &Bound<'_, PyAny>,
        each: impl Fn(&Loaded, &[&[u8]]) -> Vec<T> + Sync,
    ) -> PyResult<Vec<T>> {
        if bytes_of(sentences).is_ok() {
            return Err(PyTypeError::new_err("expected several sentences; `score` takes one"));
        }
        let (py, loaded) = (sentences.py(), self.loaded()?);
        let (mut all, mut found) = (sentences.try_iter()?, Vec::new());
        loop {
            let chunk = all.by_ref().take(CHUNK_SENTENCES).collect::<PyResult<Vec<_>>>()?;
            let texts = chunk.iter().map(bytes_of).collect::<PyResult<Vec<_>>>()?;
            let batches = texts.chunks(BATCH_SENTENCES);
            py.detach(|| found.extend(batches.flat_map(|batch| each(loaded, batch))));
            py.check_signals()?;
            if chunk.len() < CHUNK_SENTENCES {
                return Ok(found);
            }
        }
    }

    fn step(
        &self,
        before: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        after: &Bound<'_, State>,
    ) -> PyResult<(WordId, Score)> {
        let model = &self.loaded()?.model;
        let word = model.word(bytes_of(word)?);
        let (score, next) = model.score(&before.try_borrow()?.0, word);
        after.try_borrow_mut()?.0 = next;
        Ok((word, score))
    }
}

#[pymethods]
impl Model {
    /// Leaves the arguments to `__init__`, to which a subclass may give others.
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(path, config=None)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    #[pyo3(signature = (path, config = None))]
    fn __init__(&self, path: &Bound<'_, PyAny>, config: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        let config = config.map_or(Ok(Config::DEFAULT), Config::of);
        self.load(path, config.map_err(|_| PyTypeError::new_err("`config` takes a Config"))?)
    }

    /// The length of the longest n-grams.
    #[getter]
    fn order(&self) -> PyResult<usize> {
        Ok(self.loaded()?.model.order())
    }

    /// The model's file, in bytes as in `kenlm`; `None` if it is only in memory.
    #[getter]
    fn path(&self) -> Option<Vec<u8>> {
        self.own_path().clone()
    }

    #[setter]
    fn set_path(&self, path: Option<&[u8]>) {
        *self.own_path() = path.map(Vec::from);
    }

    /// The score of some words between spaces: after `<s>` if `bos`, and with `</s>` if `eos`.
    #[pyo3(signature = (sentence, bos = true, eos = true))]
    fn score(
        &self,
        sentence: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = Bound::is_truthy)] bos: bool,
        #[pyo3(from_py_with = Bound::is_truthy)] eos: bool,
    ) -> PyResult<f32> {
        Ok(total(self.loaded()?.scores(bytes_of(sentence)?, bos, eos).map(|(_, score)| score)))
    }

    /// The `score` of each sentence. It is faster than a loop, and other threads run meanwhile.
    #[pyo3(signature = (sentences, bos = true, eos = true))]
    fn score_many(
        &self,
        sentences: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = Bound::is_truthy)] bos: bool,
        #[pyo3(from_py_with = Bound::is_truthy)] eos: bool,
    ) -> PyResult<Vec<f32>> {
        self.for_many(sentences, |loaded, batch| loaded.totals(batch, bos, eos))
    }

    /// The `perplexity` of each sentence, as fast as `score_many`.
    fn perplexity_many(&self, sentences: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        self.for_many(sentences, |loaded, batch| {
            let totals = loaded.totals(batch, true, true).into_iter();
            totals.zip(batch).map(|(log10, sentence)| perplexity(log10.into(), sentence)).collect()
        })
    }

    /// For each word: its score, the order of the n-gram that matched, and whether it is unknown.
    #[pyo3(signature = (sentence, bos = true, eos = true))]
    fn full_scores<'py>(
        &self,
        sentence: &Bound<'py, PyAny>,
        #[pyo3(from_py_with = Bound::is_truthy)] bos: bool,
        #[pyo3(from_py_with = Bound::is_truthy)] eos: bool,
    ) -> PyResult<Bound<'py, PyIterator>> {
        let scores = self.loaded()?.scores(bytes_of(sentence)?, bos, eos);
        let rows = scores.map(|(word, score)| (score.log10, score.order, word == WordId::UNKNOWN));
        PyList::new(sentence.py(), rows.collect::<Vec<_>>())?.try_iter()
    }

    /// The perplexity of a whole sentence, with `</s>` counted as a word. It calls `score`, which
    /// a subclass may override.
    fn perplexity(this: &Bound<'_, Self>, sentence: &Bound<'_, PyAny>) -> PyResult<f64> {
        let log10: f64 = this.call_method1(intern!(this.py(), "score"), (sentence,))?.extract()?;
        Ok(perplexity(log10, bytes_of(sentence)?))
    }

    /// Sets `state` to the start of a sentence.
    #[pyo3(name = "BeginSentenceWrite")]
    fn begin_sentence_write(&self, mut state: PyRefMut<'_, State>) -> PyResult<()> {
        self.loaded().map(|loaded| state.0 = loaded.after_begin)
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
        Ok(FullScoreReturn {
            log_prob: log10,
            ngram_length: order.cast_signed(),
            oov: word == WordId::UNKNOWN,
        })
    }

    fn __contains__(&self, word: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.loaded()?.model.word(bytes_of(word)?) != WordId::UNKNOWN)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let Some(path) = self.path() else { return Ok("<Model in memory>".to_owned()) };
        let name = py.import("os.path")?.call_method1("basename", (path,))?;
        Ok(format!("<Model from {}>", name.repr()?))
    }

    /// A copy loads the file again. It keeps the class and the attributes of a subclass.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        let path = this.get().path().ok_or_else(|| {
            PyTypeError::new_err("a model is pickled by its file; give `estimate` an `out`")
        })?;
        let attributes = match this.getattr_opt("__getstate__")? {
            Some(get_state) => Some(get_state.call0()?),
            None => this.getattr_opt("__dict__")?,
        };
        let arguments = (path, this.get().loaded()?.config);
        (this.get_type().getattr("_unpickle")?, arguments, attributes).into_pyobject(this.py())
    }

    #[classmethod]
    fn _unpickle<'py>(
        class: &Bound<'py, PyType>,
        path: &Bound<'py, PyAny>,
        config: Config,
    ) -> PyResult<Bound<'py, Self>> {
        let base = class.py().get_type::<Self>();
        let model = base.call_method1("__new__", (class,))?.cast_into::<Self>()?;
        model.get().load(path, config).map(|()| model)
    }
}
