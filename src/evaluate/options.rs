//! What a comparison has beside its single systems.

use pronomix_task::{Class, Labels, Posteriors};

use super::entry::Entry;
use super::objective::Objective;
use super::statistics::Resampling;
use crate::mix::Weights;

/// The mix and the settings of a comparison. By default there is no mix.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The systems' mix, which is compared with them but is no part of the oracle.
    pub mix: Option<Entry>,
    /// The mix's weights, which are those of the first systems.
    pub weights: Option<Weights>,
    /// The objective and the step of the λ curve, if tuning had its own.
    pub curve: Option<(Objective, f64)>,
    /// If the mix was tuned on this file, its held-out table, which the tests use in its place.
    pub held_out: Option<Posteriors>,
    /// The classes that the second mean leaves out; by default the thin ones.
    pub without: Vec<Class>,
    /// The settings of the intervals and the test.
    pub resampling: Resampling,
    /// The user's own labels for the gaps.
    pub labels: Labels,
}

impl Options {
    /// The mix, and then the mix held out.
    pub(super) fn mixes(&self) -> Vec<Entry> {
        let held_out = self.mix.iter().zip(&self.held_out);
        let held_out = held_out
            .map(|(mix, table)| Entry::new(format!("{} (held out)", mix.name), table.clone()));
        self.mix.iter().cloned().chain(held_out).collect()
    }
}
