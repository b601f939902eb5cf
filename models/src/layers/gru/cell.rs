//! The gates of one sequence at one time step, forwards and backwards, as vectorised loops.

use crate::simd::{sigmoid, tanh};

#[inline(always)]
fn thirds(gates: &mut [f32], width: usize) -> (&mut [f32], &mut [f32], &mut [f32]) {
    let (reset, rest) = gates.split_at_mut(width);
    let (update, new) = rest.split_at_mut(width);
    (reset, update, &mut new[..width])
}

/// Turns `gates`, which holds `a`, into `r`, `z` and `n`, and writes the next state.
/// `from_state` holds `b`.
#[inline(always)]
pub(super) fn forward(gates: &mut [f32], from_state: &[f32], previous: &[f32], next: &mut [f32]) {
    let width = next.len();
    for (gate, from_state) in gates[..2 * width].iter_mut().zip(from_state) {
        *gate = sigmoid(*gate + from_state);
    }
    let (reset, update, new) = thirds(gates, width);
    let (from_state, previous) = (&from_state[2 * width..][..width], &previous[..width]);
    for unit in 0..width {
        new[unit] = tanh(new[unit] + reset[unit] * from_state[unit]);
        next[unit] = new[unit] + update[unit] * (previous[unit] - new[unit]);
    }
}

/// Turns `gates` and `from_state`, as [`forward`] left them, into the gradients of `a` and `b`.
/// `gradient` is that of the next state, and becomes the part of the previous state's that does
/// not pass through `b`.
#[inline(always)]
pub(super) fn backward(
    gates: &mut [f32],
    from_state: &mut [f32],
    previous: &[f32],
    gradient: &mut [f32],
) {
    let width = gradient.len();
    let (reset, update, new) = thirds(gates, width);
    let (state_reset, state_update, state_new) = thirds(from_state, width);
    let previous = &previous[..width];
    for unit in 0..width {
        let (r, z, n, upstream) = (reset[unit], update[unit], new[unit], gradient[unit]);
        new[unit] = upstream * (1.0 - z) * (1.0 - n * n);
        update[unit] = upstream * (previous[unit] - n) * z * (1.0 - z);
        reset[unit] = new[unit] * state_new[unit] * r * (1.0 - r);
        state_new[unit] = new[unit] * r;
        gradient[unit] = upstream * z;
    }
    state_reset.copy_from_slice(reset);
    state_update.copy_from_slice(update);
}
