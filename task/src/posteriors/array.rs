//! A posterior table from an array in memory.

use super::columns::ROUNDING_PER_CLASS;
use crate::{Gaps, Pair, Posteriors, Problem};

impl Posteriors {
    /// Takes the `values` of an array of some `shape`, row by row, by the rules of a CSV table.
    #[doc(hidden)]
    pub fn from_array(
        values: &[f64],
        shape: &[usize],
        pair: &Pair,
        gaps: &Gaps,
    ) -> Result<Self, Problem> {
        let (ids, classes) = (gaps.ids(), pair.class_count());
        if shape != [ids.len(), classes] || values.len() != ids.len() * classes {
            let names: Vec<_> = pair.classes().map(|class| pair.class_name(class)).collect();
            return Err(Problem::new(
                format!("the array has the shape {shape:?}, not {:?}", [ids.len(), classes]),
                format!(
                    "give a row for each gap of {}, and the columns {}",
                    gaps.path().display(),
                    names.join(" ")
                ),
            ));
        }
        let mut table = Self::new(classes);
        for (index, (&id, row)) in ids.iter().zip(values.chunks(classes)).enumerate() {
            let total: f64 = row.iter().sum();
            if let Some(value) = row.iter().find(|value| !value.is_finite() || **value < 0.0) {
                let hint = if *value < 0.0 { ", not logarithms" } else { "" };
                return Err(Problem::new(
                    format!("row {index} ({id}) has {value}, which is not a probability"),
                    format!("give numbers from 0 to 1{hint}"),
                ));
            } else if total == 0.0 || (total - 1.0).abs() > ROUNDING_PER_CLASS * classes as f64 {
                let cause = format!("row {index} ({id}) sums to {total:.4}");
                return Err(Problem::new(cause, "give probabilities that sum to 1"));
            }
            table.push(id, row);
        }
        Ok(table)
    }
}
