//! Predicting with a trained system or a run folder.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pronomix_task::{Pair, Posteriors, predictions};

use super::{Corpus, Input};
use crate::error::ensure;
use crate::report::tables::{Cell, csv_of};
use crate::store::{Files, Outputs, model_files};
use crate::systems::{self, Focus, Prediction, System};
use crate::{Context, Result};

/// A system that stays loaded.
pub struct Model {
    /// Where it is stored.
    pub folder: PathBuf,
    /// The system itself.
    pub system: Box<dyn System>,
    stamps: Vec<Option<(u64, SystemTime)>>,
}

impl Model {
    /// Loads what `train` or `run` has made.
    pub fn load(folder: &Path, context: &Context) -> Result<Self> {
        Ok(Self::new(folder.to_owned(), systems::load(folder, context)?))
    }

    pub(super) fn new(folder: PathBuf, system: Box<dyn System>) -> Self {
        Self { stamps: model_files::stamps(&folder), folder, system }
    }

    /// Whether its folder still holds it.
    pub(super) fn is_unchanged(&self) -> bool {
        self.stamps == model_files::stamps(&self.folder)
    }

    /// Declares all the files that it is made of.
    pub fn declare(&self, files: &mut Files) {
        files.read_models([&self.folder]).read(self.system.inputs());
    }

    /// Refuses a file that is named for other languages.
    pub fn check_name(&self, path: &Path) -> Result<()> {
        let pair = self.system.pair();
        if let (Some(named), Some(_)) = (Pair::from_file_name(path), Pair::builtin(pair.name())) {
            ensure!(
                named.languages() == pair.languages(),
                "{} is for {}, but {} is named for {}; check the model, or rename the file",
                self.folder.display(),
                pair.name(),
                path.display(),
                named.name()
            );
        }
        Ok(())
    }

    /// Reads a task file for it, with the given document ids and parses or with those beside it.
    pub fn read(
        &self,
        input: &Input,
        [ids, parses]: [Option<&Path>; 2],
        context: &Context,
    ) -> Result<Corpus> {
        let (pair, progress) = (self.system.pair(), context.progress);
        if let Input::Path(path) = input {
            self.check_name(path)?;
        }
        let corpus = input.read(input.open(pair, ids, parses)?, pair, progress)?;
        if self.system.uses_documents() {
            progress.note_missing_documents(&corpus.gaps);
        }
        Ok(corpus)
    }
}

/// Where predictions go.
#[derive(Clone, Default)]
pub struct Destinations {
    /// The classes; by default to standard output, unless a table is sent there.
    pub out: Option<PathBuf>,
    /// The posterior table.
    pub posteriors: Option<PathBuf>,
    /// Each gap's antecedent candidates.
    pub antecedents: Option<PathBuf>,
}

impl Destinations {
    fn classes(&self) -> Option<&Path> {
        let standard = Path::new("-");
        let is_free = !self.posteriors.iter().chain(&self.antecedents).any(|path| path == standard);
        self.out.as_deref().or(is_free.then_some(standard))
    }

    /// Declares the files.
    pub fn declare(&self, files: &mut Files) {
        files.write("--out", self.classes()).write("--posteriors", &self.posteriors);
        files.write("--antecedents", &self.antecedents);
    }

    /// The classes and the table of `corpus`, ready to be written.
    pub fn outputs(&self, Corpus { pair, gaps, .. }: &Corpus, table: &Posteriors) -> Outputs {
        let mut outputs = Outputs::default();
        self.posteriors.iter().for_each(|path| outputs.add(path, table.to_csv(pair)));
        if let Some(path) = self.classes() {
            outputs.add(path, predictions::format(pair, gaps, &table.decide()));
        }
        outputs
    }
}

/// Predicts the gaps of `input`, with its document ids and parses if they are given, into files.
pub fn predict(
    model: &Path,
    input: &Input,
    side_files: [Option<&Path>; 2],
    destinations: &Destinations,
    context: &Context,
) -> Result<()> {
    let mut files = Files::default();
    destinations.declare(&mut files);
    files.read([input.path()]).read_models([model]).check()?;
    let model = Model::load(model, context)?;
    let corpus = model.read(input, side_files, context)?;
    model.declare(&mut files);
    files.read_task_files("input", [&corpus.file]).check()?;

    let prediction = model.system.predict(&corpus.file, context)?;
    let mut outputs = destinations.outputs(&corpus, &prediction.posteriors);
    if let Some(path) = &destinations.antecedents {
        ensure!(
            corpus.gaps.ids().is_empty() || prediction.focus.iter().any(|gap| !gap.is_empty()),
            "{} weighs no antecedent in this file; `anaphora` does that, and `attention` weighs source words",
            model.folder.display()
        );
        outputs.add(path, antecedent_table(&corpus, &prediction)?);
    }
    outputs.write()
}

/// A row for each candidate of each gap, the heaviest first.
fn antecedent_table(Corpus { pair, file, .. }: &Corpus, prediction: &Prediction) -> Result<String> {
    let sentences = file.sentences(pair)?.collect::<pronomix_task::Result<Vec<_>>>()?;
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
