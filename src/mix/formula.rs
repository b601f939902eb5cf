//! The arithmetic of a mix.

use pronomix_task::{GapId, Pair, Posteriors};
use serde::{Deserialize, Serialize};

use super::neighbours::{Neighbours, Place, normalise};
use crate::Result;
use crate::error::ensure;

/// Logarithms are taken of no less than this, so that one system's zero is no veto.
const FLOOR: f64 = 1e-7;

pub(crate) fn floored_ln(probability: f64) -> f64 {
    probability.max(FLOOR).ln()
}

/// A weight without the stray last digits that arithmetic leaves: 0.7, not 0.7000000000000001.
pub(crate) fn tidy(weight: f64) -> f64 {
    (weight * 1e12).round() / 1e12
}

/// What is summed over the systems.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mixing {
    /// Probabilities.
    #[default]
    Linear,
    /// Their logarithms.
    LogLinear,
}

/// One system's part in a mix.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    /// One weight for each class. Only stacking makes them differ.
    pub weights: Vec<f64>,
    pub temperature: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mix {
    pub mixing: Mixing,
    pub parts: Vec<Part>,
    /// Added to each class's natural log probability.
    pub bias: Vec<f64>,
    pub second_pass: Option<Box<SecondPass>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SecondPass {
    pub neighbours: Neighbours,
    /// A log-linear mix of [`Neighbours::tables`].
    pub mix: Mix,
}

impl Mix {
    /// Without temperatures or bias.
    pub fn plain(mixing: Mixing, weights: &[f64], classes: usize) -> Self {
        let parts =
            weights.iter().map(|&weight| Part { weights: vec![weight; classes], temperature: 1.0 });
        Self { mixing, parts: parts.collect(), bias: vec![0.0; classes], second_pass: None }
    }

    /// `λ · first + (1 − λ) · second`
    pub fn interpolation(lambda: f64, classes: usize) -> Self {
        Self::plain(Mixing::Linear, &[lambda, tidy(1.0 - lambda)], classes)
    }

    /// What a table adds to the sum at weight 1.
    pub fn term(&self, table: &[f64], temperature: f64) -> Vec<f64> {
        let mut term = table.to_vec();
        match self.mixing {
            Mixing::LogLinear => {
                term.iter_mut().for_each(|value| *value = floored_ln(*value) / temperature)
            }
            Mixing::Linear if temperature != 1.0 => {
                term.iter_mut().for_each(|value| *value = value.ln() / temperature);
                term.chunks_exact_mut(self.bias.len()).for_each(softmax);
            }
            Mixing::Linear => {}
        }
        term
    }

    /// The weighted sum of each system's term, leaving out one of them if asked.
    pub fn sum(&self, terms: &[Vec<f64>], without: Option<usize>) -> Vec<f64> {
        let mut sums = vec![0.0; terms[0].len()];
        for (_, (term, part)) in
            terms.iter().zip(&self.parts).enumerate().filter(|(system, _)| Some(*system) != without)
        {
            for (sums, row) in
                sums.chunks_exact_mut(self.bias.len()).zip(term.chunks_exact(self.bias.len()))
            {
                sums.iter_mut()
                    .zip(row)
                    .zip(&part.weights)
                    .for_each(|((sum, value), weight)| *sum += weight * value);
            }
        }
        sums
    }

    pub fn terms(&self, tables: &[Vec<f64>]) -> Vec<Vec<f64>> {
        tables
            .iter()
            .zip(&self.parts)
            .map(|(table, part)| self.term(table, part.temperature))
            .collect()
    }

    /// The mixed rows, one after another, each in proportion to its probabilities.
    pub fn apply(&self, tables: &[Vec<f64>], places: &[Place]) -> Vec<f64> {
        let rows = self.first_pass(tables);
        match &self.second_pass {
            Some(pass) => pass.mix.first_pass(&pass.neighbours.tables(rows, places)),
            None => rows,
        }
    }

    /// The same from each gap's own rows alone.
    pub fn first_pass(&self, tables: &[Vec<f64>]) -> Vec<f64> {
        let mut rows = self.sum(&self.terms(tables), None);
        let factors: Vec<_> = self.bias.iter().map(|bias| bias.exp()).collect();
        for row in rows.chunks_exact_mut(self.bias.len()) {
            match self.mixing {
                Mixing::Linear => {
                    row.iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor)
                }
                Mixing::LogLinear => {
                    row.iter_mut().zip(&self.bias).for_each(|(value, bias)| *value += bias);
                    softmax(row);
                }
            }
        }
        rows
    }
}

pub(crate) fn softmax(row: &mut [f64]) {
    let highest = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    row.iter_mut().for_each(|value| *value = (*value - highest).exp());
    normalise(row);
}

/// Each table's rows, one after another.
pub(crate) fn flatten(pair: &Pair, tables: &[Posteriors]) -> Result<Vec<Vec<f64>>> {
    let fits = |table: &Posteriors| {
        table.ids() == tables[0].ids() && table.class_count() == pair.class_count()
    };
    ensure!(
        !tables.is_empty() && tables.iter().all(fits),
        "the tables differ in their gaps or classes; make them from the same file"
    );
    Ok(tables.iter().map(|table| table.rows().flatten().copied().collect()).collect())
}

/// The table of rows that lie one after another.
pub(crate) fn to_table(pair: &Pair, ids: &[GapId], rows: &[f64]) -> Posteriors {
    let mut table = Posteriors::new(pair.class_count());
    ids.iter()
        .zip(rows.chunks_exact(pair.class_count()))
        .for_each(|(&id, row)| table.push(id, row));
    table
}

/// Whether two tables differ by no more than the rounding in their files.
pub(crate) fn is_close(one: &Posteriors, other: &Posteriors) -> bool {
    let mut values = one.rows().flatten().zip(other.rows().flatten());
    one.ids() == other.ids() && values.all(|(a, b)| (a - b).abs() < 1e-4)
}
