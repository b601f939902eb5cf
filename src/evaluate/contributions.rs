//! What a mix loses without each of its systems.

use pronomix_task::{Gaps, Pair, Posteriors, Scores};
use serde::Serialize;

use super::entry::Entry;
use crate::mix::Weights;
use crate::{Error, Result};

/// What one system adds to the mix.
#[derive(Clone, Debug, Serialize)]
pub struct Contribution {
    /// The system.
    pub name: String,
    /// The mix's official score without it, the other weights as they are. `None` if those are 0.
    pub without: Option<f64>,
    /// The whole mix's less that.
    pub adds: Option<f64>,
}

pub(super) fn contributions(
    pair: &Pair,
    gaps: &Gaps,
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
    let score = |weights: &Weights| {
        Ok::<_, Error>(
            Scores::new(pair, gaps.gold()?, &weights.apply_to(gaps, &tables)?.decide())
                .by(pair.measure()),
        )
    };
    let whole = score(&weights)?;
    let contribution = |(system, part): (usize, &Entry)| {
        let without = weights.without(system).as_ref().map(score).transpose()?;
        Ok(Contribution {
            name: part.name.clone(),
            without,
            adds: without.map(|rest| whole - rest),
        })
    };
    parts.iter().enumerate().map(contribution).collect()
}
