//! What a mix loses without each of its systems.

use pronomix_task::{Class, Pair, Posteriors, Scores};
use serde::Serialize;

use super::entry::Entry;
use crate::mix::Weights;
use crate::{Error, Result};

/// What one system adds to the mix.
#[derive(Clone, Debug, Serialize)]
pub struct Contribution {
    /// The system.
    pub name: String,
    /// The mix's macro-recall without it, the other weights as they are.
    pub without: f64,
    /// The whole mix's less that.
    pub adds: f64,
}

pub(super) fn contributions(
    pair: &Pair,
    gold: &[Class],
    parts: &[Entry],
    weights: Option<&Weights>,
) -> Result<Vec<Contribution>> {
    if parts.len() < 2 {
        return Ok(Vec::new());
    }
    let weights = weights.cloned().unwrap_or_else(|| {
        Weights::equal(pair, parts.iter().map(|part| part.name.clone()).collect())
    });
    let tables: Vec<Posteriors> = parts.iter().map(|part| part.table.clone()).collect();
    let recall = |weights: &Weights| {
        Ok::<_, Error>(Scores::new(pair, gold, &weights.apply(&tables)?.decide()).macro_recall)
    };
    let whole = recall(&weights)?;
    let contribution = |(system, part): (usize, &Entry)| {
        recall(&weights.without(system)).map(|without| Contribution {
            name: part.name.clone(),
            without,
            adds: whole - without,
        })
    };
    parts.iter().enumerate().map(contribution).collect()
}
