//! The jobs of KenLM's tools and of SRILM's `disambig`. Wherever they take a model, it may be ours,
//! an ARPA file, a KenLM binary or the folder of a trained n-gram system.

mod build_binary;
mod disambig;
mod estimate;

use std::path::Path;

pub use build_binary::BuildBinary;
pub use disambig::Disambig;
pub use estimate::Estimate;
use pronomix_lm::LanguageModel;
use pronomix_lm::arpa::ReadOptions;
use pronomix_lm::query::{Options, Summary, score_text};
use pronomix_task::input;
use pronomix_task::output::Output;

use crate::ngram::{self, Format, LoadMethod};
use crate::store::{Files, ngram_file};
use crate::{Error, Progress, Result};

/// Loads a model for queries, and tells whether it was an ARPA file.
pub fn load(
    model: &Path,
    method: LoadMethod,
    progress: Progress,
) -> Result<(Box<dyn LanguageModel>, bool)> {
    ngram::load_by(method, &ngram_file(model)?, &progress)
}

/// Scores a text, and writes each sentence's scores to standard output.
pub fn query(
    model: &Path,
    method: LoadMethod,
    text: &Path,
    options: Options,
    progress: Progress,
) -> Result<Summary> {
    let (out, name) = (Path::new("-"), text.display().to_string());
    Files::default().read_models([model]).read([text]).write("the scores", [out]).check()?;
    let ((model, _), mut file) = (load(model, method, progress)?, Output::create(out)?);
    let summary = score_text(&*model, input::open(text)?, &name, options, &mut file)
        .map_err(Error::writing(out))?;
    file.finish()?;
    if summary.tokens == 0 {
        progress.warn(format!("{name}: there is no text to score"));
    }
    Ok(summary)
}

/// Writes a model in another format, by default the one that the name of `out` suggests.
pub fn convert(model: &Path, out: &Path, format: Option<Format>, progress: Progress) -> Result<()> {
    Files::default().read_models([model]).write("OUT", [out]).check()?;
    let format = format.unwrap_or_else(|| Format::from_name(out));
    let trie = ngram::read(&ngram_file(model)?, ReadOptions::default(), &progress)?;
    ngram::save(&trie, out, format)?;
    let (count, name): (usize, &str) = (trie.counts().iter().sum(), format.into());
    progress.note(format!("wrote {count} n-grams to {} in the format {name}", out.display()));
    Ok(())
}
