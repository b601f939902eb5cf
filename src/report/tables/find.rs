//! Finding tables by name.

use super::table::Table;
use crate::Result;
use crate::error::ensure;

/// The tables of that name; `confusion` stands for `confusion:lm` and all its like.
pub fn find(tables: &[Table], name: &str) -> Result<Vec<Table>> {
    require(name, tables.iter().map(|table| table.name.as_str()).collect())?;
    let is_found = |table: &&Table| match table.is_unlisted {
        true => table.name == name,
        false => is_called(&table.name, name),
    };
    Ok(tables.iter().filter(is_found).cloned().collect())
}

/// Fails unless `name` stands for one of the `known` names.
pub(crate) fn require(name: &str, known: Vec<&str>) -> Result<()> {
    // Whoever gets the part after the colon wrong is shown those parts.
    let (kind, mut shown) = (kind_of(name), Vec::new());
    for &own in &known {
        shown.push(if kind_of(own) == kind { own } else { kind_of(own) });
    }
    shown.dedup();
    ensure!(
        known.iter().any(|own| is_called(own, name)),
        "there is no table `{name}`; choose from {}",
        shown.join(", ")
    );
    Ok(())
}

fn kind_of(name: &str) -> &str {
    name.split(':').next().unwrap_or(name)
}

fn is_called(own: &str, name: &str) -> bool {
    own.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}
