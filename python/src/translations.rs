//! Jobs on real translations.

use std::path::PathBuf;

use pronomix::compare::Resampling;
use pronomix::jobs::{self, Audit, Extract, ScoreMt, TextInput, TextOptions};
use pronomix::translations::audit::Mix;
use pyo3::prelude::*;

use crate::command::Spacy;
use crate::comparing::Results;
use crate::error::exception;
use crate::files::TaskFile;
use crate::job::Resources;
use crate::systems::System;

/// Its file or what errors call it, its lines unless they are in that file, and its system's name.
#[derive(FromPyObject)]
struct Text(PathBuf, Option<String>, Option<String>);

impl From<Text> for TextInput {
    fn from(Text(path, contents, name): Text) -> Self {
        Self { path, contents, name }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Texts {
    pair: Option<PathBuf>,
    language: Option<PathBuf>,
    source: Text,
    translations: Vec<Text>,
    reference: Option<Text>,
    doc_ids: Option<Text>,
    force: bool,
    encoder: Option<String>,
}

impl Texts {
    fn split(self) -> (jobs::Texts, TextOptions) {
        let Self { pair, language, source, translations, reference, doc_ids, force, encoder } =
            self;
        let (source, translations) =
            (source.into(), translations.into_iter().map(Into::into).collect());
        let [reference, doc_ids] = [reference, doc_ids].map(|text| text.map(Into::into));
        let texts = jobs::Texts {
            pair,
            language,
            source,
            translations,
            reference,
            doc_ids,
            alignment: Vec::new(),
            force,
        };
        (texts, TextOptions { encoder, ..TextOptions::default() })
    }

    fn audit(self, model: Option<&System>, threshold: Option<f64>) -> Audit {
        let ((texts, text), threshold) = (self.split(), threshold.unwrap_or(Audit::THRESHOLD));
        let model = model.map(|model| model.0.clone());
        Audit { texts, model, threshold, html: None, resampling: Resampling::default(), text }
    }
}

/// The audit as JSON, as text, as CSV and as a page.
#[pyfunction]
pub fn audit(
    py: Python<'_>,
    texts: Texts,
    model: Option<&System>,
    threshold: Option<f64>,
    resources: Resources,
) -> PyResult<[String; 4]> {
    let job = texts.audit(model, threshold);
    resources.run(py, move |context| {
        let (found, _) = job.execute(Some(&Spacy), context)?;
        Ok([found.to_json().to_string(), found.to_text(), found.to_csv(), found.to_html()?])
    })
}

#[pyfunction]
pub fn score_candidates(py: Python<'_>, texts: Texts, resources: Resources) -> PyResult<Vec<f64>> {
    let job = texts.audit(None, None);
    resources.run(py, move |context| Ok(job.score_candidates(context)?))
}

#[pyfunction]
pub fn score_mt(
    py: Python<'_>,
    texts: Texts,
    breakdown: Vec<String>,
    resources: Resources,
) -> PyResult<Results> {
    let (texts, TextOptions { encoder, .. }) = texts.split();
    let job = ScoreMt { texts, encoder, breakdown, ..ScoreMt::default() };
    resources.run(py, move |context| Ok(job.execute(context)?.into()))
}

/// The target is the only translation.
#[pyfunction]
pub fn extract(
    py: Python<'_>,
    texts: Texts,
    parsers: [Option<String>; 2],
    resources: Resources,
) -> PyResult<TaskFile> {
    let (jobs::Texts { pair, source, mut translations, .. }, mut text) = texts.split();
    [text.source_parser, text.target_parser] = parsers;
    let job = Extract {
        pair,
        source,
        target: translations.pop().unwrap_or_default(),
        text,
        ..Extract::default()
    };
    resources.run(py, move |context| Ok(job.in_memory(Some(&Spacy), context)?.into()))
}

/// The weights of the audit's mix, from a list of each pronoun's evidence and truth. Both are JSON.
#[pyfunction]
pub fn tune_audit(pronouns: &str) -> PyResult<String> {
    let pronouns: Vec<_> = serde_json::from_str(pronouns).map_err(exception)?;
    serde_json::to_string(&Mix::tune(&pronouns)).map_err(exception)
}

/// The doubts that such weights give to a list of evidence.
#[pyfunction]
pub fn doubts(weights: &str, pronouns: &str) -> PyResult<Vec<f64>> {
    let mix: Mix = serde_json::from_str(weights).map_err(exception)?;
    let pronouns: Vec<_> = serde_json::from_str(pronouns).map_err(exception)?;
    Ok(pronouns.iter().map(|one| mix.doubt(one)).collect())
}
