//! Prediction files: line-parallel with the task file, with the classes in the first column.

use std::path::Path;

use crate::file::saved;
use crate::input::Lines;
use crate::{Class, Gaps, Pair, Problem, Result};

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
    let fix = "give one line for each line of the gold file, empty where that has no gap";
    let mut counts = gaps.per_line().into_iter();
    let mut classes = Vec::new();
    if lines.peek(0).is_some_and(|line| is_header(line, pair)) {
        lines.next_line()?;
    }
    while let Some(line) = lines.next_line()? {
        let cell = saved::unquote(line.split('\t').next().unwrap_or_default());
        let labels = cell.split_whitespace();
        let found: std::result::Result<Vec<_>, _> =
            labels.map(|label| pair.require_class(label)).collect();
        let found = found.map_err(|problem| lines.error(problem))?;
        let expected = counts.next().unwrap_or(0);
        if found.len() != expected {
            let cause = format!(
                "the number of classes is {}, but that of gaps in this line of {gold} is {expected}",
                found.len()
            );
            return Err(lines.error(Problem::new(cause, fix)));
        }
        classes.extend(found);
    }
    if let Some(missing) = gaps.ids().get(classes.len()) {
        let cause =
            format!("the file ends after {} lines, before {missing} of {gold}", lines.number());
        return Err(Problem::new(cause, fix).in_file(lines.path()));
    }
    Ok(classes)
}

/// Whether a first line is a title, rather than classes with a mistake in them.
fn is_header(line: &str, pair: &Pair) -> bool {
    const TITLES: [&str; 9] =
        ["answer", "class", "col", "gold", "hyp", "label", "output", "pred", "pronoun"];
    let cell = saved::unquote(line.split('\t').next().unwrap_or_default()).to_lowercase();
    let is_title = saved::is_header(line) || TITLES.iter().any(|title| cell.contains(title));
    is_title && cell.split_whitespace().all(|word| pair.class(word).is_none())
}
