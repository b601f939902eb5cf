//! The three discounts of modified Kneser-Ney smoothing.

use std::fmt;

/// For one order, how many n-grams have the adjusted counts 1, 2, 3 and 4.
pub(super) type CountsOfCounts = [u64; 4];

/// What is taken from adjusted counts of 1, of 2, and of 3 or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discounts(pub [f32; 3]);

impl Discounts {
    /// What `lmplz --discount_fallback` uses.
    pub const FALLBACK: Self = Self([0.5, 1.0, 1.5]);

    /// Equation 26 of Chen and Goodman (1998), in `f32` as in KenLM; or why it has no answer.
    pub(super) fn estimate(counts: &CountsOfCounts) -> Result<Self, String> {
        if let Some(absent) = counts[..3].iter().position(|&count| count == 0) {
            return Err(format!("none has an adjusted count of {}", absent + 1));
        }
        let n = counts.map(|count| count as f32);
        let y = n[0] / (n[0] + 2.0 * n[1]);
        let discounts = Self([1, 2, 3].map(|j| j as f32 - (j + 1) as f32 * y * n[j] / n[j - 1]));
        if discounts.is_valid() {
            Ok(discounts)
        } else {
            Err(format!("{discounts} is out of range"))
        }
    }

    /// A discount of zero could leave a context nothing for unseen words.
    pub(super) fn is_valid(self) -> bool {
        self.0
            .iter()
            .zip([1.0, 2.0, 3.0])
            .all(|(&discount, most)| discount > 0.0 && discount <= most)
    }

    /// The discount for a positive adjusted count.
    #[inline]
    pub(super) fn of(&self, count: u64) -> f64 {
        f64::from(self.0[count.min(3) as usize - 1])
    }
}

impl fmt::Display for Discounts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [one, two, more] = self.0;
        write!(formatter, "D1={one} D2={two} D3+={more}")
    }
}
