//! Intervals and tests for scores on gaps that come in groups.

mod figure;
mod interval;
mod proportion;
mod replicates;
mod resampling;
mod shares;
mod significance;

pub(crate) use figure::Figure;
pub use interval::{Estimate, Interval};
pub(crate) use replicates::{Answers, Replicates, mean};
pub use resampling::{By, Resampling};
pub(crate) use shares::{difference_in_share, share};
pub(crate) use significance::{holm, p_value};
