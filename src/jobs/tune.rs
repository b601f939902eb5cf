//! Finding the mix of some systems that does best on a gold file.

use std::path::PathBuf;

use pronomix_task::{Gaps, Pair, Tally, TaskFile};
use serde_json::{Value, json};

use super::scored::{Opened, Scored};
use super::sources::leave_out_mix;
use crate::combine::{Dev, Tuned, Tuning};
use crate::error::ensure;
use crate::report::tables::Table;
use crate::report::tuning;
use crate::store::Outputs;
use crate::{Context, Error, Result};

/// What to tune, and how.
#[derive(Clone, Debug, Default)]
pub struct Tune {
    /// The systems and the gold file. Of a run folder, dev is read.
    pub scored: Scored,
    /// The method and its settings.
    pub tuning: Tuning,
    /// The task files whose classes give the prior; by default the gold file.
    pub prior_from: Vec<PathBuf>,
    /// Where to write the weights.
    pub out: Option<PathBuf>,
    /// Where to write the table in which each gap's mix is tuned without its document.
    pub held_out: Option<PathBuf>,
}

/// What tuning has found.
pub struct Found {
    /// The mix and its scores.
    pub tuned: Tuned,
    /// The λ curve of two interpolated systems, and the methods that were tried.
    pub tables: Vec<Table>,
    /// All the scores as fractions, the warnings and the weights.
    pub json: Value,
    /// The files to write.
    pub outputs: Outputs,
}

impl Tune {
    /// Tunes the mix, and warns of any reasons to doubt it.
    pub fn execute(&self, context: &Context) -> Result<Found> {
        let opened = self.scored.open(Some("dev"), context.progress)?;
        let overlap = opened.overlap()?;
        let Opened { gold, mut systems, mut files, .. } = opened;
        let prior_from = self.prior_from.iter().map(|path| TaskFile::with_ids(path, None));
        let prior_from = prior_from.collect::<pronomix_task::Result<Vec<_>>>()?;
        files.read_task_files("prior", &prior_from);
        files.write("--out", &self.out).write("--held-out", &self.held_out).check()?;
        leave_out_mix(&mut systems, context.progress);
        self.tuning.check(systems.len())?;
        ensure!(
            prior_from.is_empty() || self.tuning.uses_prior(),
            "only a correction uses the prior; give --correction prior, or leave out --prior-from"
        );

        let tables = systems.iter().map(|system| system.table(&gold, &mut files, context));
        let (pair, tables) = (&gold.pair, tables.collect::<Result<Vec<_>>>()?);
        let names: Vec<_> = systems.into_iter().map(|system| system.name).collect();
        let counts = class_counts(pair, &prior_from)?;
        let dev = Dev {
            pair,
            gaps: &gold.gaps,
            names: &names,
            tables: &tables,
            class_counts: counts.as_deref(),
        };
        let tuned = Tuned::on_file(&gold.file, dev, &self.tuning, context.progress)?;

        let mut outputs = Outputs::default();
        if let Some(path) = &self.out {
            outputs.add(path, tuned.weights.to_toml(path)?);
        }
        if let Some(path) = &self.held_out {
            let missing =
                || Error::Request("--held-out needs two folds or more, and no --lambda".into());
            outputs.add(path, tuned.held_out.as_ref().ok_or_else(missing)?.to_csv(pair));
        }
        let mut shown = Vec::new();
        if let lambda @ Some(_) = tuned.weights.lambda() {
            let curve = tuned.objective.curve(
                pair,
                gold.gaps.gold()?,
                &tables,
                self.tuning.step,
                tuned.weights.lambda(),
            )?;
            shown.extend(tuning::curves(&[("dev".to_owned(), curve)], tuned.objective, lambda));
        }
        shown.push(tuning::trials(&tuned, &names[0]));
        let tables = shown.into_iter().map(|table| table.with_overlap(&overlap)).collect();
        let mut json = tuned.to_json();
        json["overlap"] = json!(overlap);
        Ok(Found { tuned, tables, json, outputs })
    }
}

/// How often each class is the gold one in some files, if there are any.
fn class_counts(pair: &Pair, files: &[TaskFile]) -> Result<Option<Vec<usize>>> {
    let mut seen = Vec::new();
    for file in files {
        seen.extend_from_slice(Gaps::read(file, pair)?.gold()?);
    }
    Ok((!files.is_empty()).then(|| Tally::support_of(pair.class_count(), &seen)))
}
