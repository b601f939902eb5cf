//! The name of a gap.

use std::fmt;

/// Names a gap by its line and its place in that line, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GapId {
    /// The line in the task file.
    pub line: usize,
    /// The place among the line's gaps.
    pub gap: usize,
}

impl fmt::Display for GapId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "gap {} of line {}", self.gap, self.line)
    }
}
