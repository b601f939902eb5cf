//! `pronomix.lm.estimate`.

use std::path::PathBuf;

use pronomix::jobs::lm::Estimate;
use pronomix::lm::MappedModel;
use pronomix::ngram::Format;
use pyo3::prelude::*;

use crate::error::exception;
use crate::job::Resources;
use crate::language_model::{Model, bytes_of};

/// Estimates a model of the files in `options`, and of `sentences`.
#[pyfunction]
pub fn estimate(
    sentences: &Bound<'_, PyAny>,
    options: &Bound<'_, PyAny>,
    resources: Resources,
) -> PyResult<Model> {
    let out: Option<PathBuf> = options.get_item("out")?.extract()?;
    let job = Estimate {
        texts: options.get_item("texts")?.extract()?,
        open_text: options.get_item("open_text")?.extract()?,
        out: out.clone().zip(out.as_deref().map(Format::from_name)),
        arpa: None,
        order: options.get_item("order")?.extract()?,
        prune: options.get_item("prune")?.extract()?,
        discount_fallback: options.get_item("discount_fallback")?.extract()?,
        skip_symbols: options.get_item("skip_symbols")?.extract()?,
        limit_vocab_file: options.get_item("limit_vocab_file")?.extract()?,
        interpolate_unigrams: options.get_item("interpolate_unigrams")?.extract()?,
        vocab_pad: options.get_item("vocab_pad")?.extract()?,
        verbose_header: options.get_item("verbose_header")?.extract()?,
        memory: options.get_item("memory")?.extract()?,
        temp_dir: options.get_item("temp_dir")?.extract()?,
    };
    let (py, mut corpus) = (sentences.py(), job.start().map_err(exception)?);
    for (sentence, number) in sentences.try_iter()?.zip(1..) {
        corpus.add_line(bytes_of(&sentence?)?, "the sentences", number).map_err(exception)?;
        py.check_signals()?;
    }
    resources.run(py, move |context| {
        let model = MappedModel::from_trie(&job.finish(corpus, context.progress)?)?;
        Ok(Model::estimated(Box::new(model), out.map(std::path::absolute).transpose()?))
    })
}
