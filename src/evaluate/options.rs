//! What a comparison has beside its single systems.

use pronomix_task::{Class, Labels, Overlap};

use super::entry::Entry;
use super::objective::Objective;
use super::statistics::Resampling;
use crate::mix::Weights;

/// The mix and the settings of a comparison. By default there is no mix.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The systems' mix, and last the mix held out. They are no part of the oracle.
    pub mixes: Vec<Entry>,
    /// The mix's weights, which are those of the first systems.
    pub weights: Option<Weights>,
    /// The objective and the step of the λ curve, if tuning had its own.
    pub curve: Option<(Objective, f64)>,
    /// The classes that the second mean leaves out; by default the thin ones.
    pub without: Vec<Class>,
    /// The settings of the intervals and the test.
    pub resampling: Resampling,
    /// The user's own labels for the gaps.
    pub labels: Labels,
    /// The text that the file shares with what the systems have learnt from.
    pub overlap: Vec<Overlap>,
}
