//! [Token pruning](crate::layers::transformer::pruning) on a GPU.

use burn::tensor::DType;
use cubecl::prelude::*;

use super::norm::Activations;
use super::rows::launch_as;
use super::{Layout, States};
use crate::device::adapter::{Adapter, Buffer};
use crate::layers::gpu::{arg, shape, units};
use crate::layers::transformer::pruning::{DECAY, FLOOR};

/// A unit takes one token. `attention` is `[inputs, layers, rows, tokens]`.
#[cube(launch)]
fn weigh(attention: &[f32], priorities: &[f32], keys: &mut [f32], rows: usize, tokens: usize) {
    if ABSOLUTE_POS < keys.len() {
        let all_rows = attention.len() / keys.len();
        let first = ABSOLUTE_POS / tokens * all_rows * tokens + ABSOLUTE_POS % tokens;
        let mut sum = 0.0f32;
        for row in 0..all_rows {
            sum = select(row.is_multiple_of(rows), sum * DECAY, sum)
                + attention[first + row * tokens];
        }
        keys[ABSOLUTE_POS] = (sum + FLOOR) * priorities[ABSOLUTE_POS];
    }
}

/// A unit counts the tokens of its input that come before its own in the ranking.
#[cube(launch)]
#[allow(clippy::needless_range_loop)]
fn rank(keys: &[f32], ranks: &mut [u32], tokens: usize) {
    if ABSOLUTE_POS < keys.len() {
        let (first, own) = (ABSOLUTE_POS / tokens * tokens, keys[ABSOLUTE_POS]);
        let mut before = 0u32;
        for other in first..first + tokens {
            if keys[other] > own || (keys[other] == own && other < ABSOLUTE_POS) {
                before += 1;
            }
        }
        ranks[ABSOLUTE_POS] = before;
    }
}

#[derive(CubeLaunch, CubeType)]
struct Inputs {
    lengths: Box<[u32]>,
    marks: Box<[u32]>,
    ranks: Box<[u32]>,
}

/// A unit lists the rows that one input keeps. Its padding repeats its first row.
#[cube(launch)]
#[allow(clippy::needless_range_loop)]
fn list(old: &Inputs, rows: &mut [u32], lengths: &mut [u32], marks: &mut [u32]) {
    let (input, inputs) = (ABSOLUTE_POS, lengths.len());
    if input < inputs {
        let (tokens, count) = (old.ranks.len() / inputs, rows.len() / inputs);
        let own_marks = marks.len() / inputs;
        let mut length = 0usize;
        for token in 0..old.lengths[input] as usize {
            if (old.ranks[input * tokens + token] as usize) < count && length < count {
                rows[input * count + length] = (input * tokens + token) as u32;
                for mark in input * own_marks..(input + 1) * own_marks {
                    if old.marks[mark] as usize == token {
                        marks[mark] = length as u32;
                    }
                }
                length += 1;
            }
        }
        for padding in length..count {
            rows[input * count + padding] = (input * tokens) as u32;
        }
        lengths[input] = length as u32;
    }
}

#[cube(launch)]
fn gather<F: Float>(all: &[F], rows: &[u32], kept: &mut [F]) {
    if ABSOLUTE_POS < kept.len() {
        let width = kept.len() / rows.len();
        kept[ABSOLUTE_POS] =
            all[rows[ABSOLUTE_POS / width] as usize * width + ABSOLUTE_POS % width];
    }
}

/// The rows of the tokens that were kept.
pub(crate) struct Kept(&'static Adapter, Buffer);

impl Kept {
    /// Those rows of a matrix that has one for each token.
    pub fn of(&self, all: &Buffer) -> Buffer {
        let (Self(adapter, rows), width) = (self, shape(all)[1]);
        let kept = adapter.empty_as([shape(rows)[0], width], all.dtype);
        let size = units(adapter, shape(rows)[0] * width);
        launch_as!(gather, all, adapter, size, arg(all), arg(rows), arg(&kept));
        kept
    }
}

impl States {
    /// Keeps `count` tokens of each input, by the marks' `attention` so far and each token's
    /// priority, which is 0 for padding.
    pub fn prune(&mut self, attention: &Buffer, priorities: &Buffer, count: usize) -> Kept {
        let Layout { adapter, lengths, marks, tokens, heads } = self.layout.clone();
        let ([inputs, own_marks], count) = (shape(&marks), count.min(tokens));
        let integers = |size| adapter.empty_as(size, DType::U32);
        let (keys, ranks) = (adapter.empty(inputs, tokens), integers([inputs, tokens]));
        let (client, (cubes, dim)) = (adapter.client(), units(adapter, inputs * tokens));
        let (attention, priorities, rows) = (arg(attention), arg(priorities), heads * own_marks);
        weigh::launch(client, cubes.clone(), dim, attention, priorities, arg(&keys), rows, tokens);
        rank::launch(client, cubes, dim, arg(&keys), arg(&ranks), tokens);

        let old = InputsLaunch::new(arg(&lengths), arg(&marks), arg(&ranks));
        let [rows, lengths, marks] =
            [[inputs * count, 1], [inputs, 1], [inputs, own_marks]].map(integers);
        let (cubes, dim) = units(adapter, inputs);
        list::launch(client, cubes, dim, old, arg(&rows), arg(&lengths), arg(&marks));
        let (kept, Activations { exact, factor }) = (Kept(adapter, rows), &self.states);
        self.states = Activations { exact: kept.of(exact), factor: kept.of(factor) };
        self.layout = Layout { adapter, lengths, marks, tokens: count, heads };
        kept
    }
}
