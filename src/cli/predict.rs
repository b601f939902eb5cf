//! `predict`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use pronomix_task::{Gaps, Pair, TaskFile};

use super::options::{DeviceOption, PredictionOutputs, open_task_file, with_parses};
use crate::Progress;
use crate::report::tables::{Cell, csv_of};
use crate::systems::{self, Focus, Prediction};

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
    file: PathBuf,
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
        let model_files = systems::files(&self.model);
        let given = [&self.file].into_iter().chain(&self.doc_ids).chain(&self.parses);
        self.outputs.check_with(self.antecedents.as_deref(), given.chain(&model_files))?;
        let file =
            with_parses(open_task_file(&self.file, self.doc_ids.as_ref())?, self.parses.as_ref())?;
        let beside = file.parses_path().map(PathBuf::from);
        self.outputs.check_with(self.antecedents.as_deref(), &beside)?;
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
        let (prediction, mut antecedents) = (system.predict(&file, &context)?, None);
        if let Some(path) = self.antecedents.as_deref() {
            ensure!(
                gaps.ids().is_empty() || prediction.focus.iter().any(|gap| !gap.is_empty()),
                "{} weighs no antecedent in this file; `anaphora` does that, and `attention` weighs source words",
                self.model.display()
            );
            antecedents = Some((path, antecedent_table(&file, pair, &prediction)?.into_bytes()));
        }
        self.outputs.write_with(antecedents, pair, &gaps, &prediction.posteriors)
    }
}

/// A row for each candidate of each gap, the heaviest first.
fn antecedent_table(file: &TaskFile, pair: &Pair, prediction: &Prediction) -> Result<String> {
    let sentences = file.sentences(pair)?.collect::<Result<Vec<_>, _>>()?;
    let header = ["line", "gap", "antecedent_line", "antecedent_head", "word", "weight"];
    let mut rows = vec![Vec::from(header.map(Cell::text))];
    for (id, focus) in prediction.posteriors.ids().iter().zip(&prediction.focus) {
        let mut focus = focus.clone();
        focus.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        for Focus { place, weight } in focus {
            let word = sentences[place.line - 1].source_word(place.word).unwrap_or_default();
            let positions = [id.line, id.gap, place.line, place.word].map(Cell::count);
            rows.push(
                [&positions[..], &[Cell::text(word), Cell::Number(weight.into(), 8)]].concat(),
            );
        }
    }
    Ok(csv_of(rows))
}
