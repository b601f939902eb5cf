//! The length of a gradient on a GPU, which stays there for the optimiser's kernels.

use cubecl::prelude::*;

use crate::device::GpuGradient;
use crate::device::adapter::{Adapter, Buffer};
use crate::layers::gpu::{UNITS, arg, cubes, over_workgroup};

/// The number of workgroups that share some matrices.
const CUBES: usize = 128;

#[derive(CubeLaunch, CubeType)]
struct Scaled {
    values: Box<[f32]>,
    scale: f32,
}

#[cube]
impl Scaled {
    /// This unit's share of the sum of squares.
    fn squares(&self) -> f32 {
        let mut sum = 0.0f32;
        for at in range_stepped(ABSOLUTE_POS, self.values.len(), comptime!(CUBES * UNITS)) {
            let value = self.scale * self.values[at];
            sum += value * value;
        }
        sum
    }
}

#[cube(launch)]
fn add_squares(a: &Scaled, b: &Scaled, c: &Scaled, d: &Scaled, sums: &mut [f32], start: usize) {
    let sum = over_workgroup(a.squares() + b.squares() + c.squares() + d.squares(), UNITS, false);
    if UNIT_POS == 0 {
        sums[start + CUBE_POS] = sum;
    }
}

#[cube(launch)]
fn shorten(sums: &[f32], factor: &mut [f32], most: f32) {
    let mut own = 0.0f32;
    for at in range_stepped(UNIT_POS as usize, sums.len(), UNITS) {
        own += sums[at];
    }
    let sum = over_workgroup(own, UNITS, false);
    if UNIT_POS == 0 {
        factor[0] = (most / (sum.sqrt() + 1e-6)).min(1.0);
    }
}

/// The one value that shortens the gradient to `most`. A launch takes four matrices.
pub(super) fn clipping(adapter: &Adapter, gradients: &[GpuGradient], most: f32) -> Buffer {
    let (sums, factor) = (adapter.empty(gradients.len().div_ceil(4), CUBES), adapter.empty(1, 1));
    let dim = CubeDim::new_1d(UNITS as u32);
    for (index, four) in gradients.chunks(4).enumerate() {
        let scaled = |at: usize| {
            ScaledLaunch::new(
                arg(&four[at % four.len()].values),
                four.get(at).map_or(0.0, |own| own.scale),
            )
        };
        let [a, b, c, d] = [0, 1, 2, 3].map(scaled);
        add_squares::launch(
            adapter.client(),
            cubes(adapter, CUBES),
            dim,
            a,
            b,
            c,
            d,
            arg(&sums),
            index * CUBES,
        );
    }
    shorten::launch(adapter.client(), cubes(adapter, 1), dim, arg(&sums), arg(&factor), most);
    factor
}
