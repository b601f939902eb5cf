//! Linear interpolation of posterior tables: section 4 of Hardmeier (2016).

use std::path::Path;

use pronomix_task::{Class, Pair, Posteriors, Scores};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, versioned};

/// λ is tried from 0 to 1 in this many steps.
const GRID_STEPS: usize = 10;
/// Scores closer than this differ only by rounding.
const TIE: f64 = 1e-12;

/// One system's share of a mix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Share {
    name: String,
    weight: f64,
}

/// How to mix the tables of some systems.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    #[serde(rename = "system")]
    shares: Vec<Share>,
    pair: Pair,
}

impl Weights {
    /// `λ · first + (1 − λ) · second`.
    pub fn interpolate(pair: &Pair, names: [&str; 2], lambda: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&lambda) {
            return Err(Error::Request(format!("λ is {lambda}; choose a value from 0 to 1")));
        }
        let rest = ((1.0 - lambda) * 1e12).round() / 1e12;
        let shares = names
            .into_iter()
            .zip([lambda, rest])
            .map(|(name, weight)| Share { name: name.to_owned(), weight });
        Ok(Self { shares: shares.collect(), pair: pair.clone() })
    }

    /// One system as it is.
    pub fn alone(pair: &Pair, name: &str) -> Self {
        Self { shares: vec![Share { name: name.to_owned(), weight: 1.0 }], pair: pair.clone() }
    }

    /// The language pair.
    pub fn pair(&self) -> &Pair {
        &self.pair
    }

    /// The systems, in the order in which their tables are expected.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.shares.iter().map(|share| share.name.as_str())
    }

    /// Mixes one table for each system, all for the same gaps.
    pub fn apply(&self, tables: &[Posteriors]) -> Result<Posteriors> {
        let classes = self.pair.class_count();
        if tables.len() != self.shares.len() {
            let names = self.names().collect::<Vec<_>>().join(", ");
            return Err(Error::Request(format!(
                "the weights need one table for each of: {names}; give them in that order"
            )));
        }
        if tables
            .iter()
            .any(|table| table.ids() != tables[0].ids() || table.class_count() != classes)
        {
            return Err(Error::Request(
                "the tables differ in their gaps or classes; make them from the same file".into(),
            ));
        }
        let mut sums = vec![0.0; tables[0].ids().len() * classes];
        for (table, share) in tables.iter().zip(&self.shares) {
            sums.iter_mut()
                .zip(table.rows().flatten())
                .for_each(|(sum, value)| *sum += share.weight * value);
        }
        let mut mixed = Posteriors::new(classes);
        tables[0]
            .ids()
            .iter()
            .zip(sums.chunks_exact(classes))
            .for_each(|(&id, row)| mixed.push(id, row));
        Ok(mixed)
    }

    /// Writes the weights as TOML.
    pub fn save(&self, path: &Path) -> Result<()> {
        versioned::write(path, self)
    }

    /// Reads weights, which the user may have edited.
    pub fn load(path: &Path) -> Result<Self> {
        let weights: Self = versioned::read(path, "weights")?;
        let values = || weights.shares.iter().map(|share| share.weight);
        if !values().all(|weight| (0.0..=1e6).contains(&weight)) || values().sum::<f64>() == 0.0 {
            return Err(Error::in_file(
                path,
                "a weight is negative or not a number, or all are zero",
                "give weights from 0 to 1",
            ));
        }
        Ok(weights)
    }
}

/// Macro-recall at one λ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The weight of the first system.
    pub lambda: f64,
    /// As a fraction.
    pub macro_recall: f64,
}

/// Macro-recall at λ = 0, 0.1, …, 1.
pub fn curve(pair: &Pair, gold: &[Class], tables: &[Posteriors; 2]) -> Result<Vec<Point>> {
    let point = |step: usize| {
        let lambda = step as f64 / GRID_STEPS as f64;
        let mixed = Weights::interpolate(pair, ["", ""], lambda)?.apply(tables)?;
        Ok(Point { lambda, macro_recall: Scores::new(pair, gold, &mixed.decide()).macro_recall })
    };
    (0..=GRID_STEPS).map(point).collect()
}

/// The λ of the grid with the best macro-recall, and the whole curve. Of tied values it takes
/// the one nearest 0.5, and of two equally near, the smaller.
pub fn tune(pair: &Pair, gold: &[Class], tables: &[Posteriors; 2]) -> Result<(f64, Vec<Point>)> {
    let curve = curve(pair, gold, tables)?;
    let best = curve.iter().map(|point| point.macro_recall).fold(0.0, f64::max);
    let tied = (0..curve.len()).filter(|&step| best - curve[step].macro_recall < TIE);
    let step = tied.min_by_key(|step| (2 * step).abs_diff(GRID_STEPS)).unwrap_or(0);
    Ok((curve[step].lambda, curve))
}

#[cfg(test)]
mod tests {
    use pronomix_task::GapId;

    use super::*;

    /// Tunes on gaps of class 0, to which the two systems give these probabilities.
    fn tuned(gaps: &[[f64; 2]]) -> f64 {
        let table = |system: usize| {
            let mut table = Posteriors::new(5);
            for (gap, line) in gaps.iter().zip(1..) {
                table
                    .push(GapId { line, gap: 1 }, &[gap[system], 1.0 - gap[system], 0.0, 0.0, 0.0]);
            }
            table
        };
        tune(&Pair::builtin("en-de").unwrap(), &vec![Class(0); gaps.len()], &[table(0), table(1)])
            .unwrap()
            .0
    }

    #[test]
    fn lambda_weighs_the_first_system_and_ties_go_to_the_middle() {
        // Right from λ = 0.75 up; right up to λ = 0.25; always right; one or the other.
        let (high, low) = ([0.6, 0.2], [0.2, 0.6]);
        assert_eq!(
            [tuned(&[high]), tuned(&[low]), tuned(&[[0.9, 0.9]]), tuned(&[high, low])],
            [0.8, 0.2, 0.5, 0.2]
        );
    }
}
