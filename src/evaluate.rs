//! Comparing systems on one file: their scores, which differences are real, and where they lie.

mod analysis;
mod apt;
mod breakdown;
mod buckets;
mod class_differences;
mod comparison;
mod contributions;
mod entry;
mod gap_table;
mod paper;
mod presentation;
mod signature;
pub(crate) mod statistics;
mod summary;
mod support;
mod translations;

pub(crate) use analysis::GOLD;
pub use analysis::{Analysis, Options};
pub(crate) use apt::AptRules;
#[doc(hidden)]
pub use breakdown::{Breakdown, Bucket, BucketScores};
#[doc(hidden)]
pub use class_differences::{ClassDifference, ClassDifferences};
pub use comparison::Comparison;
#[doc(hidden)]
pub use comparison::{Difference, Intervals, Standing};
#[doc(hidden)]
pub use contributions::Contribution;
pub use entry::Entry;
#[doc(hidden)]
pub use entry::system_names;
pub(crate) use signature::Signature;

pub use crate::evaluate::statistics::{By, Resampling};
#[doc(hidden)]
pub use crate::evaluate::statistics::{Estimate, Interval};
