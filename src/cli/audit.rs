//! `audit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::text::TextOptions;
use crate::translations::Parser;
use crate::{Progress, jobs};

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Tsv,
    Json,
}

/// List the pronouns of a translation that a model doubts, without a reference
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix audit --model exp --source doc.en --translation out.fr
  pronomix audit --model exp --source doc.en --translation out.fr --threshold 0 --format tsv

A text is CoNLL-U, or plain with a sentence on each line and an empty line between documents.")]
pub struct Audit {
    /// The folder that `run` or `train` made
    #[arg(long)]
    model: PathBuf,
    /// The source text
    #[arg(long, value_name = "TEXT")]
    source: PathBuf,
    /// Its translation
    #[arg(long, value_name = "TEXT")]
    translation: PathBuf,
    /// Your own links from the source to the translation. Plain text then counts as tokenised
    #[arg(long, value_name = "FILE")]
    alignment: Option<PathBuf>,
    /// The least doubt that is listed, from 0 to 1
    #[arg(long, value_name = "DOUBT", default_value_t = jobs::Audit::THRESHOLD)]
    threshold: f64,
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write it as a self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    text: TextOptions,
}

impl Audit {
    pub fn run(self, parser: Option<&dyn Parser>, progress: Progress) -> Result<()> {
        let Self { model, source, translation, alignment, threshold, format, html, text } = self;
        let (context, text) = (text.device.context(progress), text.into());
        let job = jobs::Audit { model, source, translation, alignment, threshold, html, text };
        let (audit, mut outputs) = job.execute(parser, &context)?;
        outputs.print(match format {
            Format::Text => audit.to_text(),
            Format::Tsv => audit.to_tsv(),
            Format::Json => format!("{:#}\n", serde_json::json!(audit)),
        });
        Ok(outputs.write()?)
    }
}
