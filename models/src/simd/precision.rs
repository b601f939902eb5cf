//! The precisions of a matrix product.

use serde::{Deserialize, Serialize};

/// What the factors of an encoder's matrix products are rounded to. All else stays in f32.
///
/// A processor that lacks instructions for a precision multiplies the rounded values in a wider
/// type. So the rounding is the same on all, but that int8 is a little coarser on AVX2 without VNNI.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// No rounding.
    #[default]
    F32,
    /// Floats of 16 bits, with 8 significant ones.
    Bf16,
    /// Integers of about 13 bits, with a scale for each block.
    Int16,
    /// Integers of 8 bits, with a scale for each block, after a Hadamard transform.
    Int8,
}

impl Precision {
    pub(crate) const ALL: [Self; 4] = [Self::F32, Self::Bf16, Self::Int16, Self::Int8];

    /// The values in a 32-bit word.
    pub(super) fn per_word(self) -> usize {
        match self {
            Self::F32 => 1,
            Self::Bf16 | Self::Int16 => 2,
            Self::Int8 => 4,
        }
    }
}
