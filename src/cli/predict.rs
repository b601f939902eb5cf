//! `predict`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::DeviceOption;
use crate::Progress;
use crate::jobs::{self, Destinations, Input};

#[derive(Args)]
pub struct PredictionOutputs {
    /// Where to write the predictions [default: standard output]
    #[arg(long, value_name = "PREDICTIONS")]
    out: Option<PathBuf>,
    /// Where to write the posterior table
    #[arg(long, value_name = "CSV")]
    posteriors: Option<PathBuf>,
}

impl From<PredictionOutputs> for Destinations {
    fn from(PredictionOutputs { out, posteriors }: PredictionOutputs) -> Self {
        Self { out, posteriors, antecedents: None }
    }
}

/// Predict the gaps of a task file with a trained system or a run folder
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix predict --model exp test.en-fr.data.gz --out predictions.txt
  pronomix predict --model exp/models/lm dev.en-fr.data.gz --posteriors - > dev.lm.csv
  pronomix predict --model exp dev.en-fr.data.gz --antecedents antecedents.csv")]
pub struct Predict {
    /// The folder that `train` or `run` made
    #[arg(long)]
    model: PathBuf,
    /// The task file, which may be blind
    file: Input,
    /// Its document ids [default: found beside it by name]
    #[arg(long, value_name = "FILE")]
    doc_ids: Option<PathBuf>,
    /// Its source side's parses in CoNLL-U, if the model needs them [default: found beside it by name]
    #[arg(long, value_name = "FILE")]
    parses: Option<PathBuf>,
    #[command(flatten)]
    outputs: PredictionOutputs,
    /// Where to write each gap's antecedent candidates with their weights; for a run folder, those
    /// of its first system that has any
    #[arg(long, value_name = "CSV")]
    antecedents: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceOption,
}

impl Predict {
    pub fn run(self, progress: Progress) -> Result<()> {
        let side_files = [self.doc_ids.as_deref(), self.parses.as_deref()];
        let destinations = Destinations { antecedents: self.antecedents, ..self.outputs.into() };
        let context = self.device.context(progress);
        Ok(jobs::predict(&self.model, &self.file, side_files, &destinations, &context)?)
    }
}
