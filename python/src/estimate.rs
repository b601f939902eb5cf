//! `pronomix.lm.estimate`.

use std::io::BufRead;
use std::path::PathBuf;

use pronomix::lm::MappedModel;
use pronomix::lm::estimate::{Corpus, Discounts, Settings};
use pronomix::ngram::{self, Format};
use pronomix::task::{input, output};
use pyo3::prelude::*;

use crate::error::exception;
use crate::job::Resources;
use crate::language_model::{Model, bytes_of};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    order: usize,
    prune: Vec<u32>,
    discount_fallback: [f32; 3],
    skip_symbols: bool,
    memory: Option<usize>,
    temp_dir: Option<PathBuf>,
    out: Option<PathBuf>,
}

/// Estimates a model of the text in `file`, and of `sentences`.
#[pyfunction]
pub fn estimate(
    file: Option<PathBuf>,
    sentences: &Bound<'_, PyAny>,
    options: Options,
    resources: Resources,
) -> PyResult<Model> {
    let Options { order, prune, discount_fallback, skip_symbols, memory, temp_dir, out } = options;
    let py = sentences.py();
    let settings = Settings {
        order,
        prune,
        skip_symbols,
        fallback: Discounts(discount_fallback),
        memory: memory.unwrap_or_else(pronomix::bindings::default_memory),
        spill_folder: temp_dir.unwrap_or_else(std::env::temp_dir),
    };
    let mut corpus = Corpus::new(settings).map_err(exception)?;
    out.iter().try_for_each(|out| output::check(out, &file)).map_err(exception)?;
    for (sentence, number) in sentences.try_iter()?.zip(1..) {
        corpus.add_line(bytes_of(&sentence?)?, "the sentences", number).map_err(exception)?;
        py.check_signals()?;
    }
    resources.run(py, move |context| {
        if let Some(path) = file {
            let text = Stoppable(input::open(&path)?, context.progress);
            corpus.read(text, &path.display().to_string())?;
        }
        let trie = ngram::estimate(corpus, &context.progress)?;
        out.iter().try_for_each(|out| ngram::save(&trie, &[(out, Format::from_name(out))]))?;
        let path = out.map(std::path::absolute).transpose()?;
        Ok(Model::of(Box::new(MappedModel::from_trie(&trie)?), path))
    })
}

/// A text whose reading Ctrl-C stops.
struct Stoppable(input::Reader, pronomix::Progress);

impl std::io::Read for Stoppable {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.1.stop_if_asked();
        self.0.read(buffer)
    }
}

impl BufRead for Stoppable {
    fn fill_buf(&mut self) -> std::io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, bytes: usize) {
        self.0.consume(bytes);
    }
}
