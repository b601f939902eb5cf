//! NEON, with its dot product of bytes where the processor has that.

#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use bytemuck::cast;

use super::Precision;
use super::kernel::{InstructionSet, Product, kernel};

pub(super) struct Neon {
    has_dot: bool,
}

impl Neon {
    pub fn detect(has_dot: bool) -> Option<Self> {
        (is_aarch64_feature_detected!("neon")
            && (!has_dot || is_aarch64_feature_detected!("dotprod")))
        .then_some(Self { has_dot })
    }
}

impl InstructionSet for Neon {
    fn name(&self) -> &'static str {
        if self.has_dot { "NEON with dot products" } else { "NEON" }
    }

    /// NEON multiplies no more int16 values at a time than floats.
    fn storage(&self, precision: Precision) -> Precision {
        if precision == Precision::Int8 && self.has_dot { precision } else { Precision::F32 }
    }

    fn multiply(&self, storage: Precision, product: Product<'_>) {
        // SAFETY: `detect` has found the features of each function that is called.
        unsafe {
            match storage {
                Precision::Int8 if self.has_dot => int8(product),
                _ => floats(product),
            }
        }
    }
}

kernel!(
    floats,
    "neon",
    [[float32x4_t; 4]; 4],
    |word| vdupq_n_f32(f32::from_bits(word)),
    |sums, left, right| vfmaq_f32(sums, left, right),
    |totals, sums, left, right| vfmaq_f32(totals, sums, vmulq_f32(left, right)),
);

#[inline]
#[target_feature(enable = "neon,dotprod")]
fn add_dot(mut sums: int32x4_t, left: int32x4_t, right: int32x4_t) -> int32x4_t {
    // SAFETY: the instruction, whose intrinsic is not stable, touches only its three registers.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums, in(vreg) left, in(vreg) right,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

kernel!(
    int8,
    "neon,dotprod",
    [[int32x4_t; 4]; 4],
    |word| vdupq_n_s32(word as i32),
    |sums, left, right| add_dot(sums, left, right),
    |totals, sums, left, right| {
        cast(vfmaq_f32(cast(totals), vcvtq_f32_s32(sums), vmulq_f32(cast(left), cast(right))))
    },
);
