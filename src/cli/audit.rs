//! `audit`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::text::{SourceOptions, TextOptions};
use crate::compare::Resampling;
use crate::translations::Parser;
use crate::{Progress, jobs};

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Tsv,
    Csv,
    Json,
}

/// List the pronouns of translations that are probably wrong
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix audit --source doc.en --translation out.de
  pronomix audit --source doc.en --translation a.fr b.fr --reference ref.fr --html audit.html
  pronomix audit --source doc.en --translation out.de --threshold 0 --format tsv

A text is CoNLL-U, or plain with a sentence or a paragraph on each line. A pronoun's doubt is the \
probability that it is wrong. With --encoder FacebookAI/xlm-roberta-base, the audit is three times \
as fast and less accurate.")]
pub struct Audit {
    #[command(flatten)]
    source: SourceOptions,
    /// The translations, which are also evidence for each other; NAME=TEXT names one
    #[arg(long, value_name = "TEXT", num_args = 1.., required = true)]
    translation: Vec<PathBuf>,
    /// A reference translation, as more evidence
    #[arg(long, value_name = "TEXT")]
    reference: Option<PathBuf>,
    /// A folder that `run` or `train` made, as more evidence. Plain text then needs spaCy
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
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
    resampling: Resampling,
    #[command(flatten)]
    text: TextOptions,
}

impl Audit {
    pub fn run(self, parser: Option<&dyn Parser>, progress: Progress) -> Result<()> {
        let Self {
            source,
            translation,
            reference,
            model,
            threshold,
            format,
            html,
            resampling,
            text,
        } = self;
        let (context, text) = (text.device.context(progress), text.into());
        let model =
            model.map(|folder| jobs::Model::load(&folder, &context)).transpose()?.map(Arc::new);
        let job = jobs::Audit {
            texts: source.with(&translation, reference),
            model,
            threshold,
            html,
            resampling,
            text,
        };
        let (audit, mut outputs) = job.execute(parser, &context)?;
        outputs.print(match format {
            Format::Text => audit.to_text(),
            Format::Tsv => audit.to_tsv(),
            Format::Csv => audit.to_csv(),
            Format::Json => format!("{:#}\n", audit.to_json()),
        });
        Ok(outputs.write()?)
    }
}
