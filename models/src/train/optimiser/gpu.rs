//! The optimisers in CubeCL: one launch updates a matrix in place.

use cubecl::prelude::*;

use super::clipping::clipping;
use super::rule::{BETAS, EPSILON, Rule};
use crate::device::adapter::Buffer;
use crate::device::{GpuGradient, Gradients, Id, Store};
use crate::hyperparameters::Optimiser;
use crate::layers::embedding::gpu::{DeviceBags, bags_arg, words};
use crate::layers::gpu::{arg, cubes, shape, units};

/// The number of a row's columns in a cube, and of the units that share each column's sum.
const COLUMNS: usize = 32;
const LANES: usize = 8;

/// One shard of a matrix, its moments, and the rule for them.
#[derive(CubeLaunch, CubeType)]
struct Shard {
    weights: Box<[f32]>,
    means: Box<[f32]>,
    squares: Box<[f32]>,
    decay: f32,
    shrink: f32,
    rate: f32,
    unbias_mean: f32,
    unbias_square: f32,
    #[cube(comptime)]
    is_adam: bool,
}

#[cube]
impl Shard {
    fn update(&mut self, at: usize, value: f32) {
        let gradient = value + self.decay * self.weights[at];
        if comptime!(self.is_adam) {
            let mean = comptime!(BETAS.0) * self.means[at] + comptime!(1.0 - BETAS.0) * gradient;
            let square = comptime!(BETAS.1) * self.squares[at]
                + comptime!(1.0 - BETAS.1) * gradient * gradient;
            self.means[at] = mean;
            self.squares[at] = square;
            self.weights[at] = self.shrink * self.weights[at]
                - self.rate * self.unbias_mean * mean
                    / ((self.unbias_square * square).sqrt() + EPSILON);
        } else {
            let square = self.squares[at] + gradient * gradient;
            self.squares[at] = square;
            self.weights[at] -= self.rate * gradient / (square.sqrt() + EPSILON);
        }
    }
}

#[cube(launch)]
fn update_all(
    shard: &mut Shard,
    gradient: &[f32],
    clipping: &[f32],
    start: usize,
    scale: f32,
    #[comptime] is_clipped: bool,
) {
    if ABSOLUTE_POS < shard.weights.len() {
        let mut value = scale * gradient[start + ABSOLUTE_POS];
        if comptime!(is_clipped) {
            value *= clipping[0];
        }
        shard.update(ABSOLUTE_POS, value);
    }
}

/// The cubes of one row sum its gradient over the bags that hold it, and update it. That needs no
/// atomics, so a run gives the same weights every time.
#[cube(launch)]
#[allow(clippy::too_many_arguments)]
fn update_rows(
    shard: &mut Shard,
    of_sums: &[f32],
    bags: &DeviceBags,
    holders: &[u32],
    ends: &[u32],
    rows: &[u32],
    width: usize,
    first_row: usize,
) {
    let blocks = (width - 1) / COLUMNS + 1;
    let index = (CUBE_POS / blocks).min(ends.len() - 1);
    let column = CUBE_POS % blocks * COLUMNS + UNIT_POS_X as usize;
    let mut start = 0usize;
    if index > 0 {
        start = ends[index - 1] as usize;
    }
    let mut place = index;
    if comptime!(!bags.has_ends) {
        place = holders[start] as usize;
    }
    let id = rows[place] as usize;
    let is_in_shard = id >= first_row && id - first_row < shard.weights.len() / width;
    let is_active = is_in_shard && CUBE_POS < ends.len() * blocks && column < width;
    let mut sum = 0.0f32;
    let mut next = start + UNIT_POS_Y as usize;
    while is_active && next < ends[index] as usize {
        let bag = holders[next] as usize;
        sum += bags.scale_of(bag) * of_sums[bag * width + column];
        next += LANES;
    }
    let mut sums = Shared::<[f32]>::new_slice(comptime!(COLUMNS * LANES));
    sums[UNIT_POS as usize] = sum;
    sync_cube();
    if is_active && UNIT_POS_Y == 0 {
        #[unroll]
        for lane in 1..LANES {
            sum += sums[lane * COLUMNS + UNIT_POS_X as usize];
        }
        shard.update((id - first_row) * width + column, sum);
    }
}

/// The gradient is first shortened to `most`, unless that is 0.
pub(super) fn update(
    rule: impl Fn(Id, usize) -> Rule,
    most: f32,
    stores: &[Store<'_>; 3],
    gradients: Gradients,
) {
    let (
        [Store::Gpu(adapter, weights), Store::Gpu(_, means), Store::Gpu(_, squares)],
        Gradients::Gpu(gradients, batch),
    ) = (stores, gradients)
    else {
        unreachable!("weights, moments and gradients are on one device")
    };
    let clipping = (most > 0.0).then(|| clipping(adapter, &gradients, most));
    for GpuGradient { id, values: gradient, bags, scale } in gradients {
        let (mut first_row, rule) = (0, rule(id, shape(&weights[id.0][0])[0]));
        for (index, [rows, width]) in weights[id.0].iter().map(shape).enumerate() {
            let [weights, means, squares] =
                [weights, means, squares].map(|all: &Vec<Vec<Buffer>>| arg(&all[id.0][index]));
            let (unbias, is_adam) = (rule.unbias, rule.optimiser != Optimiser::Adagrad);
            // AdaGrad's arguments stay the same from step to step, so CubeCL uploads them once.
            let (mean, square) = if is_adam { unbias } else { (1.0, 1.0) };
            let shard = ShardLaunch::new(
                weights,
                means,
                squares,
                rule.decay,
                rule.shrink,
                rule.rate,
                mean,
                square,
                is_adam,
            );
            match bags {
                None => {
                    let (cubes, dim) = units(adapter, rows * width);
                    update_all::launch(
                        adapter.client(),
                        cubes,
                        dim,
                        shard,
                        arg(&gradient),
                        arg(clipping.as_ref().unwrap_or(&gradient)),
                        first_row * width,
                        scale,
                        clipping.is_some(),
                    );
                }
                Some(bags) if bags.holders.length == 0 => {}
                Some(bags) => {
                    let cubes = cubes(adapter, bags.holder_ends.length * width.div_ceil(COLUMNS));
                    let dim = CubeDim::new_2d(COLUMNS as u32, LANES as u32);
                    let [holders, ends, ids] =
                        [bags.holders, bags.holder_ends, bags.rows].map(|slot| words(&batch, slot));
                    update_rows::launch(
                        adapter.client(),
                        cubes,
                        dim,
                        shard,
                        arg(&gradient),
                        bags_arg(&batch, bags),
                        holders,
                        ends,
                        ids,
                        width,
                        first_row,
                    );
                }
            }
            first_row += rows;
        }
    }
}
