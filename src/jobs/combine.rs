//! Mixing some systems' tables with tuned weights.

use pronomix_task::Posteriors;

use super::inputs::{Corpus, Input};
use super::predict::Destinations;
use super::sources::{Named, Source, arrange, leave_out_mix};
use crate::mix::Weights;
use crate::store::Files;
use crate::{Context, Result};

/// What to mix.
#[derive(Clone)]
pub struct Combine {
    /// The task file that the tables were made from.
    pub input: Input,
    /// One for each system of the weights.
    pub systems: Vec<Named>,
    /// What `tune` has found.
    pub weights: Source<Weights>,
    /// Where to write the predictions, if anywhere.
    pub outputs: Option<Destinations>,
}

impl Combine {
    /// The task file, and its mixed table.
    pub fn execute(&self, context: &Context) -> Result<(Corpus, Posteriors)> {
        let (weights, mut systems) = (self.weights.load()?, self.systems.clone());
        let (file, mut files) = (self.input.open(weights.pair(), None, None)?, Files::default());
        self.outputs.iter().for_each(|outputs| outputs.declare(&mut files));
        files.read_models(systems.iter().filter_map(|system| system.source.path()));
        files.read(self.weights.path()).read_task_files("input", [&file]).check()?;
        if systems.len() != weights.names().len() {
            leave_out_mix(&mut systems, context.progress);
        }
        let weights =
            arrange(&weights, systems.iter().map(|system| &*system.name), context.progress)?;
        let corpus = self.input.read(file, weights.pair(), context.progress)?;
        if weights.uses_documents() {
            context.progress.note_missing_documents(&corpus.gaps);
        }
        let tables = systems.iter().map(|system| system.table(&corpus, &mut files, context));
        let mixed = weights.apply_to(&corpus.gaps, &tables.collect::<Result<Vec<_>>>()?)?;
        self.outputs.iter().try_for_each(|to| to.outputs(&corpus, &mixed).write())?;
        Ok((corpus, mixed))
    }
}
