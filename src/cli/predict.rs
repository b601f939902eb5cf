//! `predict`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use pronomix_task::{Gaps, Pair};

use super::options::{DeviceOption, PredictionOutputs, open_task_file};
use crate::{Progress, systems};

/// Predict the gaps of a task file with a trained system or a run folder
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix predict --model exp test.en-fr.data.gz --out predictions.txt
  pronomix predict --model exp/models/lm dev.en-fr.data.gz --posteriors - > dev.lm.csv")]
pub struct Predict {
    /// The folder that `train` or `run` made
    #[arg(long)]
    model: PathBuf,
    /// The task file, which may be blind
    file: PathBuf,
    /// Its document ids [default: found beside it by name]
    #[arg(long, value_name = "FILE")]
    doc_ids: Option<PathBuf>,
    #[command(flatten)]
    outputs: PredictionOutputs,
    #[command(flatten)]
    device: DeviceOption,
}

impl Predict {
    pub fn run(self, progress: Progress) -> Result<()> {
        let model_files = systems::files(&self.model);
        self.outputs.check([&self.file].into_iter().chain(&self.doc_ids).chain(&model_files))?;
        let file = open_task_file(&self.file, self.doc_ids.as_ref())?;
        let context = self.device.context(progress);
        let system = systems::load(&self.model, &context)?;
        let pair = system.pair();
        if let Some(named) = Pair::from_file_name(&self.file).filter(|named| {
            named.languages() != pair.languages() && Pair::builtin(pair.name()).is_some()
        }) {
            bail!(
                "{} is for {}, but {} is named for {}; check the model, or rename the file",
                self.model.display(),
                pair.name(),
                self.file.display(),
                named.name()
            );
        }
        let gaps = Gaps::read(&file, pair)?;
        gaps.warnings().iter().for_each(|warning| progress.warn(warning));
        if system.uses_documents() {
            progress.note_missing_documents(&gaps);
        }
        self.outputs.write(pair, &gaps, &system.predict(&file, &context)?.posteriors)
    }
}
