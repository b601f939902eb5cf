//! `audit`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use pronomix_task::input::{self, Lines};
use pronomix_task::output;

use super::text::{TextOptions, open_translation};
use crate::store::Outputs;
use crate::translations::Parser;
use crate::translations::audit;
use crate::{Progress, systems};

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
    #[arg(long, value_name = "DOUBT", default_value_t = 0.5)]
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
        ensure!((0.0..=1.0).contains(&self.threshold), "choose a --threshold from 0 to 1");
        let model_files = systems::files(&self.model);
        let inputs = [&self.source, &self.translation].into_iter().chain(&self.alignment);
        let inputs: Vec<_> = inputs.chain(&model_files).collect();
        self.html.iter().try_for_each(|path| output::check_exactly(path, &inputs))?;

        let context = self.text.device.context(progress);
        let system = systems::load(&self.model, &context)?;
        let source = Lines::open(&self.source)?;
        let translation = open_translation(&self.translation, self.alignment.as_ref())?;
        let preparation = self.text.preparation(system.pair(), parser, &context);
        let text = preparation.prepare(source, vec![translation])?.remove(0);
        let audit = audit::Audit::new(&text, &*system, self.threshold, &context)?;

        let mut outputs = Outputs::default();
        if let Some(path) = &self.html {
            outputs.add(path, audit.to_html()?);
        }
        if !self.html.as_deref().is_some_and(input::is_standard_stream) {
            outputs.print(match self.format {
                Format::Text => audit.to_text(),
                Format::Tsv => audit.to_tsv(),
                Format::Json => format!("{:#}\n", serde_json::json!(audit)),
            });
        }
        Ok(outputs.write()?)
    }
}
