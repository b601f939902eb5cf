//! The GRU in CubeCL: one launch takes a layer through all time steps of a whole batch.
//!
//! A cube takes one sequence, and its units share the hidden units. They meet at a barrier after
//! each step. The products that need no recurrence are burn's, over all steps at once.

use std::ops::Range;

use burn::tensor::Tensor;
use cubecl::prelude::*;

use super::{Direction, Pass, ReturnStates};
use crate::device::Graph;
use crate::device::adapter::{Adapter, buffer, tensor};
use crate::layers::embedding::embed;
use crate::layers::embedding::gpu::words;
use crate::layers::gpu::{UNITS, arg, cubes, logistic, with_derivative};

/// The number of loads that are in flight at once in each unit.
const UNROLLED: usize = 16;
/// Mesa's software adapter leaves a kernel's loops after 65,535 turns, and drivers end a kernel
/// that runs too long. So a long sequence of a very wide GRU takes several launches.
const TURNS_PER_LAUNCH: usize = 30_000;

/// What a kernel is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Form {
    width: usize,
    units: usize,
    is_reversed: bool,
    only_last: bool,
}

impl Form {
    fn launches(self, steps: usize) -> impl Iterator<Item = Range<usize>> {
        let turns = self.width.div_ceil(self.units) * (3 * self.width / UNROLLED + 8);
        let most = (TURNS_PER_LAUNCH / turns).max(1);
        (0..steps).step_by(most).map(move |first| first..steps.min(first + most))
    }
}

/// The product of `depth` values from `start` and one column of a matrix.
#[cube]
fn dot(
    values: &[f32],
    start: usize,
    matrix: &[f32],
    column: usize,
    #[comptime] depth: usize,
    #[comptime] columns: usize,
) -> f32 {
    let mut sum = 0.0f32;
    for block in 0..comptime!(depth / UNROLLED) {
        #[unroll]
        for offset in 0..UNROLLED {
            let at = block * UNROLLED + offset;
            sum += values[start + at] * matrix[at * columns + column];
        }
    }
    #[unroll]
    for at in comptime!(depth / UNROLLED * UNROLLED)..depth {
        sum += values[start + at] * matrix[at * columns + column];
    }
    sum
}

/// The row that this cube's sequence reads at a step. Steps past its end get its padding.
#[cube]
#[allow(clippy::collapsible_if, reason = "the outer condition is settled at compile time")]
fn row_at(step: usize, length: usize, longest: usize, #[comptime] form: Form) -> usize {
    let mut position = step;
    if comptime!(form.is_reversed) {
        if step < length {
            position = length - 1 - step;
        }
    }
    CUBE_POS * longest + position
}

/// `previous` gets the state before each row, and `saved` its `r`, `z`, `n` and `bⁿ`.
#[cube(launch)]
#[allow(clippy::too_many_arguments)]
fn forward(
    inputs: &[f32],
    weight: &[f32],
    bias: &[f32],
    lengths: &[u32],
    previous: &mut [f32],
    saved: &mut [f32],
    output: &mut [f32],
    longest: usize,
    first_step: usize,
    end_step: usize,
    #[comptime] form: Form,
) {
    let width = comptime!(form.width);
    let gates = comptime!(3 * form.width);
    let exists = CUBE_POS < lengths.len();
    let length = lengths[CUBE_POS.min(lengths.len() - 1)] as usize;
    for step in first_step..end_step {
        let row = row_at(step, length, longest, form);
        let mut unit = UNIT_POS as usize;
        while exists && unit < width {
            let at = row * width + unit;
            let mut next = 0.0f32;
            if step == 0 || step >= length {
                previous[at] = 0.0;
            }
            if step < length {
                let mut from_reset = bias[unit];
                let mut from_update = bias[width + unit];
                let mut from_new = bias[2 * width + unit];
                if step > 0 {
                    from_reset += dot(&*previous, row * width, weight, unit, width, gates);
                    from_update += dot(&*previous, row * width, weight, width + unit, width, gates);
                    from_new +=
                        dot(&*previous, row * width, weight, 2 * width + unit, width, gates);
                }
                let input = row * gates + unit;
                let reset = logistic(inputs[input] + from_reset);
                let update = logistic(inputs[input + width] + from_update);
                let candidate =
                    2.0 * logistic(2.0 * (inputs[input + 2 * width] + reset * from_new)) - 1.0;
                next = candidate + update * (previous[at] - candidate);
                let kept = 4 * row * width + unit;
                saved[kept] = reset;
                saved[kept + width] = update;
                saved[kept + 2 * width] = candidate;
                saved[kept + 3 * width] = from_new;
            }
            if step + 1 < length {
                previous[row_at(step + 1, length, longest, form) * width + unit] = next;
            }
            if comptime!(!form.only_last) {
                output[at] = next;
            } else if step + 1 == length {
                output[CUBE_POS * width + unit] = next;
            }
            unit += comptime!(form.units);
        }
        sync_storage();
    }
}

/// Gives the gradients of `a` and `b`. `carried` holds the part of a state's gradient that does
/// not pass through `b`. The steps count from the last.
#[cube(launch)]
#[allow(clippy::too_many_arguments)]
fn backward(
    upstream: &[f32],
    transposed: &[f32],
    lengths: &[u32],
    previous: &[f32],
    saved: &[f32],
    of_inputs: &mut [f32],
    of_states: &mut [f32],
    carried: &mut [f32],
    longest: usize,
    first_step: usize,
    end_step: usize,
    #[comptime] form: Form,
) {
    let width = comptime!(form.width);
    let gates = comptime!(3 * form.width);
    let exists = CUBE_POS < lengths.len();
    let length = lengths[CUBE_POS.min(lengths.len() - 1)] as usize;
    for done in first_step..end_step {
        let step = longest - 1 - done;
        let row = row_at(step, length, longest, form);
        let mut unit = UNIT_POS as usize;
        while exists && unit < width {
            let own = CUBE_POS * width + unit;
            let mut of_reset = 0.0f32;
            let mut of_update = 0.0f32;
            let mut of_candidate = 0.0f32;
            let mut reset = 0.0f32;
            if step < length {
                let mut gradient = 0.0f32;
                if comptime!(!form.only_last) {
                    gradient = upstream[row * width + unit];
                } else if step + 1 == length {
                    gradient = upstream[own];
                }
                if step + 1 < length {
                    let later = row_at(step + 1, length, longest, form) * gates;
                    gradient +=
                        carried[own] + dot(&*of_states, later, transposed, unit, gates, width);
                }
                let kept = 4 * row * width + unit;
                reset = saved[kept];
                let update = saved[kept + width];
                let candidate = saved[kept + 2 * width];
                of_candidate = gradient * (1.0 - update) * (1.0 - candidate * candidate);
                of_update =
                    gradient * (previous[row * width + unit] - candidate) * update * (1.0 - update);
                of_reset = of_candidate * saved[kept + 3 * width] * reset * (1.0 - reset);
                carried[own] = gradient * update;
            }
            let at = row * gates + unit;
            of_inputs[at] = of_reset;
            of_inputs[at + width] = of_update;
            of_inputs[at + 2 * width] = of_candidate;
            of_states[at] = of_reset;
            of_states[at + width] = of_update;
            of_states[at + 2 * width] = of_candidate * reset;
            unit += comptime!(form.units);
        }
        sync_storage();
    }
}

pub(super) fn run(adapter: &'static Adapter, graph: &mut Graph<'_>, pass: &Pass<'_>) -> Tensor<2> {
    let Pass { gru, sequences, direction, states } = *pass;
    let (count, longest, width) = (sequences.lengths.length, sequences.longest, gru.width);
    let (rows, batch) =
        (count * longest, graph.uploaded.clone().expect("a GPU was sent the batch"));
    let mut below = embed(graph, gru.table, sequences.all);
    if sequences.all.count() > rows {
        below = below.narrow(0, sequences.first, rows);
    }
    for (level, layer) in gru.layers.iter().enumerate() {
        let form = Form {
            width,
            units: width.next_multiple_of(32).min(UNITS),
            is_reversed: direction == Direction::Backward,
            only_last: states == ReturnStates::Last && level + 1 == gru.layers.len(),
        };
        let (client, dim) = (adapter.client(), CubeDim::new_1d(form.units as u32));
        let operands = [
            layer.input.apply(graph, below),
            graph.matrix(layer.state.weight),
            graph.matrix(layer.state.bias),
        ];
        let [inputs, weight, bias] = operands.clone().map(buffer);
        let (previous, saved) = (adapter.empty(rows, width), adapter.empty(rows, 4 * width));
        let output = adapter.empty(if form.only_last { count } else { rows }, width);
        for steps in form.launches(longest) {
            #[rustfmt::skip]
            forward::launch(
                client, cubes(adapter, count), dim,
                arg(&inputs), arg(&weight), arg(&bias), words(&batch, sequences.lengths),
                arg(&previous), arg(&saved), arg(&output), longest, steps.start, steps.end, form,
            );
        }
        let batch = batch.clone();
        below = with_derivative(operands, output, move |upstream| {
            // Transposed, the weight is read along its rows by neighbouring units.
            let transposed = buffer(tensor(weight.clone()).transpose());
            let [of_inputs, of_states] = [(); 2].map(|()| adapter.empty(rows, 3 * width));
            let carried = adapter.empty(count, width);
            for steps in form.launches(longest) {
                #[rustfmt::skip]
                backward::launch(
                    client, cubes(adapter, count), dim,
                    arg(&upstream), arg(&transposed), words(&batch, sequences.lengths), arg(&previous), arg(&saved),
                    arg(&of_inputs), arg(&of_states), arg(&carried), longest, steps.start, steps.end, form,
                );
            }
            let of_weight = tensor(previous.clone()).transpose().matmul(tensor(of_states.clone()));
            [tensor(of_inputs), of_weight, tensor(of_states).sum_dim(0)]
        });
    }
    below
}
