//! The settings of the intervals and the test.

use pronomix_task::{Gaps, Groups};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use crate::Result;
use crate::error::ensure;

/// What is resampled.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, EnumMessage,
)]
#[strum(serialize_all = "kebab-case")]
pub enum By {
    /// Whole documents, as the gaps of one talk are alike
    #[default]
    Document,
    /// Single gaps
    Gap,
}

/// The settings of the intervals and the test.
#[derive(Clone, Copy, Debug)]
pub struct Resampling {
    /// What is resampled
    pub by: By,
    /// The resamples for the intervals, and the shuffles for the test
    pub resamples: u32,
    /// The seed of both
    pub seed: u64,
}

impl Default for Resampling {
    fn default() -> Self {
        Self { by: By::Document, resamples: 10_000, seed: 1 }
    }
}

impl Resampling {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            (100..=1_000_000).contains(&self.resamples),
            "choose from 100 to 1000000 resamples"
        );
        Ok(())
    }

    /// What is drawn whole.
    pub(crate) fn groups(&self, gaps: &Gaps) -> Groups {
        if self.by == By::Gap { Groups::by_gap(gaps) } else { Groups::by_document(gaps) }
    }

    pub(crate) fn describe(&self, groups: &Groups) -> String {
        format!("{} resamples of {groups}; seed {}", self.resamples, self.seed)
    }

    /// Each resample has its own stream, so the result does not depend on the threads.
    pub(super) fn generator(&self, resample: u32) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(resample.into());
        rng
    }
}
