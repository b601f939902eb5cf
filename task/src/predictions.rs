//! Prediction files: line-parallel with the task file, with the classes in the first column.

use std::path::Path;

use crate::input::Lines;
use crate::{Class, Fault, Gaps, Pair, Result};

/// Formats one class per gap as the official scorer reads them.
///
/// # Panics
/// If there are fewer classes than gaps.
pub fn format(pair: &Pair, gaps: &Gaps, classes: &[Class]) -> String {
    let mut rest = classes;
    let mut text = String::new();
    for count in gaps.per_line() {
        let (line, later) = rest.split_at(count);
        let names: Vec<_> = line.iter().map(|&class| pair.class_name(class)).collect();
        text += &names.join(" ");
        text.push('\n');
        rest = later;
    }
    text
}

/// Reads one class for each of `gaps`. Empty lines at the end may be missing or surplus.
pub fn read(path: &Path, pair: &Pair, gaps: &Gaps) -> Result<Vec<Class>> {
    parse(Lines::open(path)?, pair, gaps)
}

/// Like [`read`], for a file that is open.
pub fn parse(mut lines: Lines, pair: &Pair, gaps: &Gaps) -> Result<Vec<Class>> {
    let gold = gaps.path().display();
    let mend = "give one line for each line of the gold file, empty where that has no gap";
    let mut counts = gaps.per_line().into_iter();
    let mut classes = Vec::new();
    while let Some(line) = lines.next_line()? {
        let labels = line.split('\t').next().unwrap_or_default().split_whitespace();
        let found: std::result::Result<Vec<_>, _> =
            labels.map(|label| pair.require_class(label)).collect();
        let found = found.map_err(|fault| lines.blame(fault))?;
        let expected = counts.next().unwrap_or(0);
        if found.len() != expected {
            let cause = format!(
                "the number of classes is {}, but that of gaps in this line of {gold} is {expected}",
                found.len()
            );
            return Err(lines.blame(Fault::new(cause, mend)));
        }
        classes.extend(found);
    }
    if let Some(missing) = gaps.ids().get(classes.len()) {
        let cause =
            format!("the file ends after {} lines, before {missing} of {gold}", lines.number());
        return Err(Fault::new(cause, mend).in_file(lines.path()));
    }
    Ok(classes)
}
