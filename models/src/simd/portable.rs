//! Any other processor, through what the compiler vectorises.

use std::array::from_fn;

use super::Precision;
use super::kernel::{InstructionSet, Product};

pub(super) struct Portable;

impl InstructionSet for Portable {
    fn name(&self) -> &'static str {
        "portable code"
    }

    fn storage(&self, _: Precision) -> Precision {
        Precision::F32
    }

    fn multiply(&self, _: Precision, product: Product<'_>) {
        product.run::<[f32; 4], 2, 4>(|tile, blocks| {
            blocks.add_to(
                tile,
                |word| [f32::from_bits(word); 4],
                |sums, left, right| from_fn(|at| sums[at] + left[at] * right[at]),
                |totals, sums, left, right| {
                    from_fn(|at| totals[at] + sums[at] * (left[at] * right[at]))
                },
            );
        });
    }
}
