//! Some systems on one file, as data: their scores, intervals, significance tests and breakdowns.

mod analysis;
mod breakdown;
mod buckets;
mod class_differences;
mod comparison;
mod contributions;
mod entry;
mod objective;
mod options;
mod signature;
pub(crate) mod statistics;
mod support;
mod variant;

pub use analysis::Analysis;
pub(crate) use analysis::GOLD;
pub use breakdown::{Breakdown, Bucket, BucketDifference, BucketScores};
pub(crate) use buckets::DOCUMENT;
pub use class_differences::{ClassDifference, ClassDifferences};
pub use comparison::{Comparison, Intervals, SystemScores};
pub use contributions::Contribution;
pub(crate) use entry::TUNED_HERE;
pub use entry::{Entry, TunedOn};
pub use objective::{Objective, Point};
pub use options::Options;
pub use signature::Signature;
pub use statistics::{By, Difference, Estimate, Interval, Resampling};
pub(crate) use variant::{Repeated, Variant};
