//! A posterior table from an array in memory.

use super::check_sum;
use crate::{Gaps, Pair, Posteriors, Problem};

impl Posteriors {
    /// Takes the `values` of an array of some `shape`, row by row, by the rules of a CSV table.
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
            if let Some(value) = row.iter().find(|value| !value.is_finite() || **value < 0.0) {
                let hint = if *value < 0.0 { ", not logarithms" } else { "" };
                return Err(Problem::new(
                    format!("row {index} ({id}) has {value}, which is not a probability"),
                    format!("give numbers from 0 to 1{hint}"),
                ));
            }
            check_sum(row, format_args!("row {index} ({id})"))?;
            table.push(id, row);
        }
        Ok(table)
    }
}
