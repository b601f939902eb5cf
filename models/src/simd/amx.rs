//! Intel's AMX, for int8 and bf16. Rust has no stable intrinsics for it, so it is in assembly.
//!
//! Sixteen lines of a right panel are a tile as they lie, and those of a left panel are transposed
//! when it is packed. Tiles 0 to 3 hold 32 × 32 sums, 4 and 5 the left factor, 6 and 7 the right one.

#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::{Zeroable, cast, cast_slice};

use super::Precision;
use super::avx512::{Avx512, add_integers, transposed};
use super::kernel::{Block, Blocks, HEADER, InstructionSet, Line, PANEL, Product};

/// 32 × 32 sums.
type Sums = [[__m512i; 2]; 2 * PANEL];

/// The other precisions are left to AVX-512.
pub(super) struct Amx(Avx512);

impl Amx {
    pub fn detect() -> Option<Self> {
        const BF16_TILE_INT8: u32 = 1 << 22 | 1 << 24 | 1 << 25;
        const ARCH_REQ_XCOMP_PERM: libc::c_long = 0x1023;
        const TILE_DATA: libc::c_long = 18;
        let rest = Avx512::detect(true, true)?;
        (__cpuid_count(7, 0).edx & BF16_TILE_INT8 == BF16_TILE_INT8
            // SAFETY: this only asks Linux to save the tiles for the threads of this process.
            && unsafe { libc::syscall(libc::SYS_arch_prctl, ARCH_REQ_XCOMP_PERM, TILE_DATA) } == 0)
            .then_some(Self(rest))
    }
}

fn has_tiles(storage: Precision) -> bool {
    matches!(storage, Precision::Int8 | Precision::Bf16)
}

impl InstructionSet for Amx {
    fn name(&self) -> &'static str {
        "AMX"
    }

    fn storage(&self, precision: Precision) -> Precision {
        precision
    }

    fn line_multiple(&self, storage: Precision) -> usize {
        if has_tiles(storage) { PANEL } else { 1 }
    }

    fn arrange_left(&self, storage: Precision, values: &mut [Line]) {
        if has_tiles(storage) {
            // SAFETY: `detect` has found AVX-512.
            unsafe { transpose_tiles(values) }
        }
    }

    fn multiply(&self, storage: Precision, product: Product<'_>) {
        if !has_tiles(storage) {
            return self.0.multiply(storage, product);
        }
        // Palette 1, and eight tiles of 16 rows of 64 bytes.
        let mut shapes = Line::zeroed();
        shapes.0[0] = 1;
        shapes.0[4..8].fill(0x0040_0040);
        shapes.0[12..14].fill(0x1010_1010);
        // SAFETY: `detect` has found AMX and AVX-512, and the tiles are set up round their use.
        unsafe {
            asm!("ldtilecfg [{}]", in(reg) &shapes, options(nostack, readonly));
            if storage == Precision::Int8 {
                int8(product)
            } else {
                bf16(product)
            }
            asm!("tilerelease", options(nostack, nomem));
        }
    }

    fn transpose(&self, rows: [&[f32]; PANEL], block: &mut Block) {
        self.0.transpose(rows, block);
    }
}

#[target_feature(enable = "avx512f")]
fn transpose_tiles(values: &mut [Line]) {
    for tile in values.as_chunks_mut::<PANEL>().0 {
        *tile = cast(transposed(cast(*tile)));
    }
}

#[inline(always)]
fn tiles([first, second]: [&[Line]; 2]) -> [&[[Line; PANEL]]; 2] {
    [first[HEADER..].as_chunks().0, second[HEADER..].as_chunks().0]
}

/// Adds the product of some blocks to tiles 0 to 3, with one of AMX's dot products.
macro_rules! multiply {
    ($dot:literal, $blocks:expr) => {
        let (left, right) = (tiles($blocks.left_panels()), tiles([$blocks.right[0], $blocks.right[1]]));
        for at in 0..right[0].len() {
            asm!(
                "tileloaddt1 tmm4, [{top} + {stride}]",
                "tileloadd tmm6, [{first} + {stride}]",
                concat!($dot, " tmm0, tmm4, tmm6"),
                "tileloadd tmm7, [{second} + {stride}]",
                concat!($dot, " tmm1, tmm4, tmm7"),
                "tileloaddt1 tmm5, [{bottom} + {stride}]",
                concat!($dot, " tmm2, tmm5, tmm6"),
                concat!($dot, " tmm3, tmm5, tmm7"),
                top = in(reg) &left[0][at],
                bottom = in(reg) &left[1][at],
                first = in(reg) &right[0][at],
                second = in(reg) &right[1][at],
                stride = in(reg) size_of::<Line>(),
                options(nostack, readonly),
            );
        }
    };
}

/// Moves tiles 0 to 3 into `sums`, and leaves zeros.
///
/// # Safety
///
/// The tiles must be set up.
#[inline(always)]
unsafe fn take(sums: &mut Sums) {
    // SAFETY: each tile fills a quarter of `sums`.
    unsafe {
        asm!(
            "tilestored [{sums} + {stride}], tmm0",
            "tilezero tmm0",
            "tilestored [{sums} + {stride} + 64], tmm1",
            "tilezero tmm1",
            "tilestored [{sums} + {stride} + 2048], tmm2",
            "tilezero tmm2",
            "tilestored [{sums} + {stride} + 2112], tmm3",
            "tilezero tmm3",
            sums = in(reg) sums,
            stride = in(reg) size_of::<[__m512i; 2]>(),
            options(nostack),
        );
    }
}

/// # Safety
///
/// The tiles must be set up.
#[target_feature(enable = "avx512f")]
unsafe fn bf16(product: Product<'_>) {
    // SAFETY: the caller has set the tiles up, and each is loaded from 16 whole lines.
    product.run(|totals: &mut Sums, blocks| unsafe {
        multiply!("tdpbf16ps", blocks);
        if blocks.is_last {
            take(totals);
        }
    });
}

/// Each block's sums are scaled while the tiles work on the next block.
///
/// # Safety
///
/// The tiles must be set up.
#[target_feature(enable = "avx512f")]
unsafe fn int8<'a>(product: Product<'a>) {
    let (mut sums, mut waiting) = (Sums::zeroed(), None);
    // SAFETY: the caller has set the tiles up, and each is loaded from 16 whole lines.
    product.run(|totals: &mut Sums, blocks: Blocks<'a>| unsafe {
        multiply!("tdpbssd", blocks);
        if let Some(earlier) = waiting.take() {
            add_scaled(totals, &sums, earlier);
        }
        take(&mut sums);
        match blocks.is_last {
            true => add_scaled(totals, &sums, blocks),
            false => waiting = Some(blocks),
        }
    });
}

#[inline]
#[target_feature(enable = "avx512f")]
fn add_scaled(totals: &mut Sums, sums: &Sums, blocks: Blocks<'_>) {
    let right: [__m512i; 2] = [cast(blocks.right[0][0]), cast(blocks.right[1][0])];
    for (half, panel) in blocks.left_panels().into_iter().enumerate() {
        for (row, &scale) in (half * PANEL..).zip(cast_slice::<_, i32>(&panel[0].0)) {
            for at in 0..2 {
                totals[row][at] = add_integers(
                    totals[row][at],
                    sums[row][at],
                    _mm512_set1_epi32(scale),
                    right[at],
                );
            }
        }
    }
}
