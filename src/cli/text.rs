//! The flags of the commands that read parallel text.

use std::path::PathBuf;

use clap::Args;

use super::options::{DeviceOption, PairOption};
use crate::jobs::{self, TextInput, Texts};

#[derive(Args, Clone)]
pub struct TextOptions {
    /// The spaCy pipeline for a source in plain text [default: spaCy's own for the language]
    #[arg(long, value_name = "NAME|DIR")]
    source_parser: Option<String>,
    /// The same for translations
    #[arg(long, value_name = "NAME|DIR")]
    target_parser: Option<String>,
    /// The multilingual encoder [default: FacebookAI/xlm-roberta-base aligns words, and
    /// FacebookAI/xlm-roberta-large audits]
    #[arg(long, value_name = "NAME|DIR")]
    encoder: Option<String>,
    #[command(flatten)]
    pub device: DeviceOption,
}

impl From<TextOptions> for jobs::TextOptions {
    fn from(TextOptions { source_parser, target_parser, encoder, .. }: TextOptions) -> Self {
        Self { source_parser, target_parser, encoder }
    }
}

/// The source of `audit` and `score-mt`, and how its translations are read.
#[derive(Args)]
pub struct SourceOptions {
    #[command(flatten)]
    pair: PairOption,
    /// The source text
    #[arg(long, value_name = "TEXT")]
    source: PathBuf,
    /// Each line's document, as in WMT's .docs files [default: empty lines separate documents]
    #[arg(long, value_name = "FILE")]
    doc_ids: Option<PathBuf>,
    /// The description of a target language other than German and French
    #[arg(long, value_name = "TOML")]
    language: Option<PathBuf>,
    /// Your own links from the source: once for any reference, and then once for each translation.
    /// Plain text then counts as tokenised
    #[arg(long, value_name = "FILE")]
    alignment: Vec<PathBuf>,
    /// Go on with a warning if lines seem out of step, have subword marks or are in another language
    #[arg(long)]
    force: bool,
}

impl SourceOptions {
    pub fn with(self, translations: &[PathBuf], reference: Option<PathBuf>) -> Texts {
        let Self { pair: PairOption { pair }, source, doc_ids, language, alignment, force } = self;
        let (source, translations) = (source.into(), TextInput::named(translations));
        let [reference, doc_ids] = [reference, doc_ids].map(|path| path.map(TextInput::from));
        Texts { pair, language, source, translations, reference, doc_ids, alignment, force }
    }
}
