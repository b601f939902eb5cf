//! Scoring one system as the official scorer does.

use std::path::PathBuf;

use pronomix_task::{Posteriors, Resolution, Scores, TaskFile};
use serde_json::{Value, json};

use super::inputs::{Input, require_pair};
use super::sources::{Named, Source, recorded_overlap};
use crate::error::ensure;
use crate::evaluate::Signature;
use crate::report::tables::Table;
use crate::report::{json, scores};
use crate::store::Files;
use crate::{Context, Result};

/// What to score.
#[derive(Clone, Debug)]
pub struct Score {
    /// The task file with the gold classes.
    pub gold: Input,
    /// A prediction file, or a table or a trained system whose most probable classes are scored.
    pub predictions: Source<Posteriors>,
    /// The language pair's name or file; by default the file names tell it.
    pub pair: Option<PathBuf>,
    /// A table of gold antecedents. With it, `predictions` is a file of predicted antecedents.
    pub coreference: Option<PathBuf>,
}

/// The scores, in both of their forms.
pub struct Evaluation {
    /// In percent.
    pub tables: Vec<Table>,
    /// As fractions.
    pub json: Value,
}

impl Score {
    /// Reads both files, and scores them.
    pub fn execute(&self, context: &Context) -> Result<Evaluation> {
        let named = self.predictions.path().map(|path| Input::Path(path.to_owned()));
        let pair = require_pair(self.pair.as_deref(), [&self.gold].into_iter().chain(&named))?;
        let file = match (&self.gold, &self.coreference) {
            // Like the official scorer, this needs no document ids.
            (Input::Path(path), None) => TaskFile::with_ids(path, None)?,
            (gold, _) => gold.open(&pair, None, None)?,
        };
        if let (Some(gold), Some(predicted)) = (&self.coreference, self.predictions.path()) {
            let found = Resolution::read(&file, &pair, predicted, gold)?;
            return Ok(Evaluation { tables: vec![scores::resolution(&found)], json: json!(found) });
        }
        ensure!(
            self.coreference.is_none(),
            "a posterior table has no antecedents; give a file of them"
        );
        let corpus = self.gold.read(file, &pair, context.progress)?;
        let gold = corpus.gaps.gold()?;
        let system = Named { name: "the system".to_owned(), source: self.predictions.clone() };
        let predicted = system.load(&corpus, &mut Files::default(), context)?.table.decide();
        let (fine, coarse) =
            (Scores::new(&pair, gold, &predicted), Scores::coarse(&pair, gold, &predicted));
        let signature = Signature::new(&pair, &corpus.file)?;
        let mut json = json::scores(&fine, &signature);
        coarse.iter().for_each(|coarse| json["coarse"] = json!(coarse));
        let mut tables =
            scores::official(&fine, coarse.as_ref(), pair.measure(), &signature.to_string());
        let overlap = recorded_overlap(self.predictions.path(), &signature);
        if !overlap.is_empty() {
            // The last line stays the official score.
            (tables[0], json["overlap"]) =
                (tables[0].clone().with_overlap(&overlap), json!(overlap));
        }
        Ok(Evaluation { tables, json })
    }
}
