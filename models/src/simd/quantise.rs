//! Rounding one block of 16 vectors, and packing it into words. Each lane is a vector, so every
//! loop here is over whole SIMD registers.

use super::Precision;
use super::hadamard::{self, HADAMARD};
use super::kernel::{HEADER, Line, PANEL};
use super::math::ROUND;

/// Just under √2³¹, with room for rounding.
const LONGEST: f32 = 46_300.0;

/// The number of lines of words that each add two products to a 16-bit accumulator.
pub(super) const ACC16_LINES: usize = 8;
/// The longest that its 16 values may be, in the left and in the right factor. Rounding adds up to
/// 2 to each, and their product is then just under 2¹⁵.
const ACC16_LONGEST: [f32; 2] = [172.0, 186.0];

type Lanes = [f32; PANEL];

/// How the values of a factor are rounded and stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format {
    pub precision: Precision,
    pub storage: Precision,
    /// Whether the right factor's bytes have 128 added, which the left one's first sums undo.
    pub is_unsigned: bool,
    pub has_acc16: bool,
}

#[inline(always)]
fn each<T: Copy + Default>(value: impl Fn(usize) -> T) -> [T; PANEL] {
    let mut lanes = [T::default(); PANEL];
    for (at, lane) in lanes.iter_mut().enumerate() {
        *lane = value(at);
    }
    // Keeps the compiler from vectorising the loops round this one instead, with gathers.
    std::hint::black_box(());
    lanes
}

/// Compared by their bits, so that a NaN is the largest, and reaches the product.
#[inline(always)]
fn largest(values: &[Lanes]) -> Lanes {
    let mut bits = [0; PANEL];
    for line in values {
        bits = each(|at| line[at].abs().to_bits().max(bits[at]));
    }
    each(|at| f32::from_bits(bits[at]))
}

/// The finest step at which the values fit in a byte. In a left factor, so does the sum of each two
/// neighbours: without VNNI, x86 adds their products with the right factor in 16 bits.
#[inline(always)]
fn int8_steps(values: &[Lanes], is_right: bool) -> Lanes {
    let mut bits = largest(values).map(f32::to_bits);
    for [even, odd] in if is_right { &[] } else { values.as_chunks().0 } {
        bits = each(|at| (even[at] + odd[at]).abs().to_bits().max(bits[at]));
    }
    each(|at| f32::from_bits(bits[at]) / 127.0)
}

/// The values of a line of words. An accumulator takes some from all over the block, since the
/// Hadamard transform spreads an outlier over 32 neighbours only.
#[inline(always)]
fn interleaved(quads: &[[Lanes; 4]], line: usize) -> &[Lanes; 4] {
    &quads[line % ACC16_LINES * (quads.len() / ACC16_LINES) + line / ACC16_LINES]
}

/// The finest step at which no 16-bit accumulator of int8 products overflows, by Cauchy-Schwarz.
#[inline(always)]
fn acc16_steps(values: &[Lanes], is_right: bool) -> Lanes {
    let (mut bits, quads) = ([0; PANEL], values.as_chunks().0);
    for first in (0..quads.len()).step_by(ACC16_LINES) {
        let (mut low, mut high) = ([0.0; PANEL], [0.0; PANEL]);
        for line in first..first + ACC16_LINES {
            let [a, b, c, d] = interleaved(quads, line);
            low = each(|at| low[at] + (a[at] * a[at] + b[at] * b[at]));
            high = each(|at| high[at] + (c[at] * c[at] + d[at] * d[at]));
        }
        bits = each(|at| low[at].to_bits().max(high[at].to_bits()).max(bits[at]));
    }
    each(|at| f32::from_bits(bits[at]).sqrt() / ACC16_LONGEST[usize::from(is_right)])
}

/// The finest step at which no sum of products can overflow, by Cauchy-Schwarz.
#[inline(always)]
fn int16_steps(values: &[Lanes]) -> Lanes {
    let (mut squares, largest) = ([0.0; PANEL], largest(values));
    for line in values {
        squares = each(|at| squares[at] + line[at] * line[at]);
    }
    each(|at| (squares[at].sqrt() / LONGEST).max(largest[at] / 32_766.0))
}

/// The low bits of each word are the nearest integer.
#[inline(always)]
fn integers(line: &Lanes, scales: &Lanes) -> [u32; PANEL] {
    each(|at| (line[at] * scales[at] + ROUND).to_bits())
}

#[inline(always)]
fn bf16_bits(value: f32) -> u32 {
    let bits = value.to_bits();
    bits.wrapping_add(0x7fff + (bits >> 16 & 1)) & 0xffff_0000
}

impl Format {
    /// Fills the lines of a block.
    #[inline(always)]
    pub fn write(self, values: &mut [Lanes], is_right: bool, block: &mut [Line]) {
        let (steps, factor) = match self.precision {
            Precision::F32 | Precision::Bf16 => ([1.0; PANEL], 1.0),
            Precision::Int16 => (int16_steps(values), 1.0),
            Precision::Int8 => {
                hadamard::transform(values);
                let mut steps = int8_steps(values, is_right);
                if self.has_acc16 {
                    let least = acc16_steps(values, is_right);
                    steps = each(|at| if least[at] > steps[at] { least[at] } else { steps[at] });
                }
                (steps, (HADAMARD as f32).sqrt().recip())
            }
        };
        let (header, words) = block.split_at_mut(HEADER);
        header[0].0 = each(|at| (steps[at] * factor).to_bits());
        let inverse = each(|at| (steps[at] + 1e-30).recip());
        let rounded = |line: &Lanes, at: usize| line[at] * inverse[at] + ROUND;
        match (self.storage, self.precision) {
            (Precision::F32, Precision::F32) => {
                fill(words, values, |[line], at| line[at].to_bits());
            }
            (Precision::F32, Precision::Bf16) => {
                fill(words, values, |[line], at| bf16_bits(line[at]))
            }
            (Precision::F32, _) => {
                fill(words, values, |[line], at| (rounded(line, at) - ROUND).to_bits());
            }
            (Precision::Bf16, _) => {
                fill(words, values, |[low, high], at| {
                    bf16_bits(low[at]) >> 16 | bf16_bits(high[at])
                });
            }
            (Precision::Int16, _) => fill(words, values, |[low, high], at| {
                rounded(low, at).to_bits() & 0xffff | rounded(high, at).to_bits() << 16
            }),
            (Precision::Int8, _) => {
                let flip = if self.is_unsigned && is_right { 0x8080_8080 } else { 0 };
                let (mut sums, quads) = ([0u32; PANEL], values.as_chunks().0);
                for (line, word) in words.iter_mut().enumerate() {
                    let lines =
                        if self.has_acc16 { interleaved(quads, line) } else { &quads[line] };
                    let (a, b) = (integers(&lines[0], &inverse), integers(&lines[1], &inverse));
                    let (c, d) = (integers(&lines[2], &inverse), integers(&lines[3], &inverse));
                    word.0 = each(|at| {
                        (a[at] & 0xff | (b[at] & 0xff) << 8 | (c[at] & 0xff) << 16 | d[at] << 24)
                            ^ flip
                    });
                    sums = each(|at| {
                        [a[at], b[at], c[at], d[at]].into_iter().fold(sums[at], u32::wrapping_add)
                    });
                }
                if self.is_unsigned {
                    let zero = ROUND.to_bits().wrapping_mul(values.len() as u32);
                    header[1].0 = each(|at| zero.wrapping_sub(sums[at]) << 7);
                }
            }
        }
    }
}

#[inline(always)]
fn fill<const N: usize>(
    words: &mut [Line],
    values: &[Lanes],
    word: impl Fn(&[Lanes; N], usize) -> u32,
) {
    for (line, values) in words.iter_mut().zip(values.as_chunks().0) {
        line.0 = each(|at| word(values, at));
    }
}
