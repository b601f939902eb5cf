//! The flags of the commands that read parallel text.

use clap::Args;

use super::options::DeviceOption;
use crate::jobs;

#[derive(Args, Clone)]
pub struct TextOptions {
    /// The spaCy pipeline for a source in plain text [default: spaCy's own for the language]
    #[arg(long, value_name = "NAME|DIR")]
    source_parser: Option<String>,
    /// The same for translations
    #[arg(long, value_name = "NAME|DIR")]
    target_parser: Option<String>,
    /// The multilingual encoder that aligns words, unless --alignment is given [default:
    /// FacebookAI/xlm-roberta-base]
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
