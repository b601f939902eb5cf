//! Checking that a file has gold classes for all its gaps, or for none.

use std::path::Path;

use crate::{Problem, Result, Sentence};

#[derive(Default)]
pub(crate) struct Labelling {
    /// The first line with gaps, and whether it has classes.
    first: Option<(usize, bool)>,
}

impl Labelling {
    pub fn check(&mut self, sentence: &Sentence, path: &Path) -> Result<()> {
        if sentence.gaps().is_empty() {
            return Ok(());
        }
        let is_labelled = !sentence.is_blind();
        let (line, expected) = *self.first.get_or_insert((sentence.line_in_file, is_labelled));
        if is_labelled == expected {
            return Ok(());
        }
        let cause = format!("only one of this line and line {line} has gold classes");
        let fix = "fill column 1 on every line with gaps, or on none for a blind file";
        Err(Problem::new(cause, fix).at_line(path, sentence.line_in_file))
    }
}
