//! A score's uncertainty.

use serde::Serialize;

/// Where the true value lies, 95 times in 100.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// A score with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The score.
    pub value: f64,
    /// Its interval.
    #[serde(flatten)]
    pub interval: Interval,
}

impl Estimate {
    /// From the squares of the distances to the two ends, which stay within `bounds`.
    pub(super) fn new(value: f64, [down, up]: [f64; 2], [lowest, highest]: [f64; 2]) -> Self {
        let (low, high) = ((value - down.sqrt()).max(lowest), (value + up.sqrt()).min(highest));
        Self { value, interval: Interval { low, high } }
    }

    /// That of the opposite difference.
    pub(crate) fn negated(self) -> Self {
        let [value, high, low] = self.with_ends().map(|value| 0.0 - value);
        Self { value, interval: Interval { low, high } }
    }

    /// The score, and then its two ends.
    pub(crate) fn with_ends(&self) -> [f64; 3] {
        [self.value, self.interval.low, self.interval.high]
    }
}
