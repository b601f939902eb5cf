//! What the Python package needs beyond the public items, to do as the commands do.

use pronomix_task::{Gaps, Pair, Posteriors, Scores, TaskFile};
use serde_json::Value;

use crate::Result;
use crate::evaluate::Signature;
use crate::report::tables::{self, Table};

/// The bound that `--memory` has by default.
pub fn default_memory() -> usize {
    crate::memory::available() / 2
}

/// What `score --json` prints.
pub fn signed_scores(
    pair: &Pair,
    file: &TaskFile,
    gaps: &Gaps,
    table: &Posteriors,
) -> Result<Value> {
    Ok(Signature::new(pair, file)?.sign(&Scores::new(pair, gaps.gold()?, &table.decide())))
}

/// What `--table NAME --json` prints.
pub fn table_json(table: &Table) -> Value {
    tables::to_json(table)
}
