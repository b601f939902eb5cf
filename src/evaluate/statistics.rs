//! Intervals and tests for scores on gaps that come in groups.

mod answers;
mod interval;
mod proportion;
mod replicates;
mod resampling;
mod significance;
mod statistic;

pub(crate) use answers::Answers;
pub use interval::{Estimate, Interval};
pub(crate) use replicates::{Replicates, mean, mean_difference};
pub use resampling::{By, Resampling};
pub use significance::Difference;
pub(crate) use significance::{p_value, p_value_of_sums};
pub(crate) use statistic::Statistic;
