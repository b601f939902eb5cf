//! Inputs that are padded to the longest, and reading what belongs to their marks.

use burn::tensor::DType;
use cubecl::prelude::*;

use crate::device::adapter::{self, Adapter, Buffer};
use crate::device::{Batch, Slot};
use crate::layers::gpu::{arg, shape, units};

/// Each input's length and its marked positions, in a batch.
#[derive(Clone, Copy)]
pub(crate) struct Lengths {
    lengths: Slot,
    marks: Slot,
    pub longest: usize,
}

impl Lengths {
    /// All inputs have equally many marks.
    pub fn new(batch: &mut Batch, inputs: &[(usize, &[usize])]) -> Self {
        Self {
            lengths: batch.push(inputs.iter().map(|input| input.0 as u32)),
            marks: batch.push(inputs.iter().flat_map(|input| input.1).map(|&mark| mark as u32)),
            longest: inputs.iter().map(|input| input.0).max().unwrap_or(0),
        }
    }
}

/// The same on the adapter.
#[derive(Clone)]
pub(crate) struct Layout {
    pub(super) adapter: &'static Adapter,
    pub(super) lengths: Buffer,
    /// `[inputs, marks]`
    pub(super) marks: Buffer,
    pub(super) tokens: usize,
    pub(super) heads: usize,
}

/// From `[inputs, groups, tokens, width]` into one layer of `[inputs, layers, groups, marks, width]`.
#[cube(launch)]
#[allow(clippy::too_many_arguments)]
fn gather(
    all: &[f32],
    marks: &[u32],
    marked: &mut [f32],
    count: usize,
    groups: usize,
    tokens: usize,
    width: usize,
    layer: usize,
    layers: usize,
) {
    let size = groups * count * width;
    let (input, at) = (ABSOLUTE_POS / size, ABSOLUTE_POS % size);
    if input * count < marks.len() {
        let token = marks[input * count + at / width % count] as usize;
        let row = (input * groups + at / width / count) * tokens + token;
        marked[(input * layers + layer) * size + at] = all[row * width + at % width];
    }
}

#[cube(launch)]
fn scatter(
    marked: &[f32],
    marks: &[u32],
    all: &mut [f32],
    count: usize,
    tokens: usize,
    width: usize,
    scale: f32,
) {
    if ABSOLUTE_POS < all.len() {
        let row = ABSOLUTE_POS / width;
        let mut sum = 0.0f32;
        for mark in row / tokens * count..(row / tokens + 1) * count {
            if marks[mark] as usize == row % tokens {
                sum += marked[mark * width + ABSOLUTE_POS % width];
            }
        }
        all[ABSOLUTE_POS] = scale * sum;
    }
}

impl Layout {
    pub fn new(adapter: &'static Adapter, batch: &Buffer, own: Lengths, heads: usize) -> Self {
        let lengths = adapter::slot(batch, own.lengths, 1, DType::U32);
        let marks =
            adapter::slot(batch, own.marks, own.marks.length / own.lengths.length, DType::U32);
        Self { adapter, lengths, marks, tokens: own.longest, heads }
    }

    /// Copies the marks' rows of some states or attention weights into their `layer` of a buffer,
    /// which has a row for each input. The first layer makes that.
    pub fn collect(&self, all: &Buffer, into: &mut Option<Buffer>, [layer, layers]: [usize; 2]) {
        let ([inputs, count], [rows, width]) = (shape(&self.marks), shape(all));
        let groups = rows / inputs / self.tokens;
        let marked =
            into.get_or_insert_with(|| self.adapter.empty(inputs, layers * groups * count * width));
        let (cubes, dim) = units(self.adapter, inputs * groups * count * width);
        let [all, marks, marked] = [all, &self.marks, marked].map(arg);
        gather::launch(
            self.adapter.client(),
            cubes,
            dim,
            all,
            marks,
            marked,
            count,
            groups,
            self.tokens,
            width,
            layer,
            layers,
        );
    }

    /// The gradient of all states, from `scale` times that of the marked ones.
    pub(super) fn spread(&self, marked: &Buffer, scale: f32) -> Buffer {
        let [inputs, count] = shape(&self.marks);
        let (rows, width) = (inputs * self.tokens, shape(marked)[1] / count);
        let (all, (cubes, dim)) =
            (self.adapter.empty(rows, width), units(self.adapter, rows * width));
        scatter::launch(
            self.adapter.client(),
            cubes,
            dim,
            arg(marked),
            arg(&self.marks),
            arg(&all),
            count,
            self.tokens,
            width,
            scale,
        );
        all
    }
}
