//! One file's part of a report.

use pronomix_task::{Gaps, TaskFile};

use crate::combine::Point;
use crate::compare::{Comparison, Entry};

/// The systems' answers for one file.
pub struct Section<'a> {
    /// Such as `dev`; it goes into the names of the plots' files.
    pub name: &'a str,
    /// The task file.
    pub file: &'a TaskFile,
    /// Its gaps.
    pub gaps: &'a Gaps,
    /// The systems.
    pub entries: &'a [Entry],
    /// Their comparison.
    pub comparison: &'a Comparison,
    /// The objective along λ; empty unless two systems are interpolated.
    pub curve: &'a [Point],
}
