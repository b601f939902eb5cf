//! Self-attention with its biases and its softmax in one launch, and its gradient in two. A
//! workgroup takes one head's row for one token.
//!
//! The keys' bias adds the same to all of a row's scores, and so changes nothing.

use burn::tensor::DType;
use cubecl::prelude::*;

use super::marks::Layout;
use super::rows::{LANES, as_factor, by_rows, launch_as, over_row};
use crate::device::adapter::Buffer;
use crate::layers::gpu::{arg, shape};

/// A row's weights are kept in a multiple of this many floats, so that few kernels are compiled.
const SHARED_TOKENS: usize = 512;

/// The products of the queries, the keys and the values, side by side for each token.
#[derive(CubeLaunch, CubeType)]
struct Heads {
    projections: Box<[f32]>,
    query_bias: Box<[f32]>,
    lengths: Box<[u32]>,
    tokens: usize,
    #[cube(comptime)]
    count: usize,
    #[cube(comptime)]
    width: usize,
}

#[cube]
impl Heads {
    /// This workgroup's row among `[inputs, heads, tokens]`. Spare ones repeat the last.
    fn row(&self) -> usize {
        CUBE_POS.min(self.lengths.len() * self.count * self.tokens - 1)
    }

    fn input(&self) -> usize {
        self.row() / self.tokens / self.count
    }

    fn length(&self) -> usize {
        self.lengths[self.input()] as usize
    }

    /// The first of its head's columns.
    fn column(&self) -> usize {
        self.row() / self.tokens % self.count * self.width
    }

    /// Where its head's state of a token starts, among states of all heads.
    fn state(&self, token: usize) -> usize {
        (self.input() * self.tokens + token) * self.count * self.width + self.column()
    }

    /// The same among the projections, of which the queries are part 0.
    fn place(&self, token: usize, part: usize) -> usize {
        ((self.input() * self.tokens + token) * 3 + part) * self.count * self.width + self.column()
    }

    fn query(&self, token: usize, at: usize) -> f32 {
        self.projections[self.place(token, 0) + at] + self.query_bias[self.column() + at]
    }

    fn scale(&self) -> f32 {
        1.0 / f32::cast_from(self.width).sqrt()
    }
}

#[cube(launch)]
fn forward<F: Float>(
    heads: &Heads,
    value_bias: &[f32],
    weights: &mut [f32],
    sums: &mut [F],
    #[comptime] room: usize,
) {
    let (token, length, unit) = (heads.row() % heads.tokens, heads.length(), UNIT_POS as usize);
    let mut own = Shared::<[f32]>::new_slice(room);
    let mut highest = f32::min_value();
    for key in range_stepped(unit, length, LANES) {
        let start = heads.place(key, 1);
        let mut score = 0.0f32;
        for at in 0..heads.width {
            score += heads.query(token, at) * heads.projections[start + at];
        }
        own[key] = score * heads.scale();
        highest = select(own[key] > highest, own[key], highest);
    }
    let maximum = over_row(highest, true);
    let mut sum = 0.0f32;
    for key in range_stepped(unit, length, LANES) {
        own[key] = (own[key] - maximum).exp();
        sum += own[key];
    }
    let total = over_row(sum, false);
    for key in range_stepped(unit, heads.tokens, LANES) {
        weights[heads.row() * heads.tokens + key] = select(key < length, own[key] / total, 0.0);
    }
    for at in range_stepped(unit, heads.width, LANES) {
        let mut value = 0.0f32;
        for key in 0..length {
            value += own[key] * heads.projections[heads.place(key, 2) + at];
        }
        sums[heads.state(token) + at] =
            as_factor::<F>(value / total + value_bias[heads.column() + at]);
    }
}

/// The gradient of the marks' attention, `[inputs, layers, heads, marks, tokens]`.
#[derive(CubeLaunch, CubeType)]
struct Given {
    values: Box<[f32]>,
    marks: Box<[u32]>,
    layer: usize,
    layers: usize,
    scale: f32,
}

#[cube(launch)]
fn backward_queries<F: Float>(
    heads: &Heads,
    weights: &[f32],
    of_sums: &[f32],
    given: &Given,
    of_scores: &mut [f32],
    of_projections: &mut [F],
    #[comptime] room: usize,
) {
    let (token, length, unit) = (heads.row() % heads.tokens, heads.length(), UNIT_POS as usize);
    let (first, marks) = (heads.row() * heads.tokens, given.marks.len() / heads.lengths.len());
    let head =
        (heads.input() * given.layers + given.layer) * heads.count + heads.column() / heads.width;
    let mut own = Shared::<[f32]>::new_slice(room);
    let mut along = 0.0f32;
    for key in range_stepped(unit, length, LANES) {
        let (start, values) = (heads.state(token), heads.place(key, 2));
        let mut of_weight = 0.0f32;
        for at in 0..heads.width {
            of_weight += of_sums[start + at] * heads.projections[values + at];
        }
        for mark in 0..marks {
            if given.marks[heads.input() * marks + mark] as usize == token {
                of_weight += given.scale * given.values[(head * marks + mark) * heads.tokens + key];
            }
        }
        own[key] = of_weight;
        along += of_weight * weights[first + key];
    }
    let mean = over_row(along, false);
    for key in range_stepped(unit, heads.tokens, LANES) {
        own[key] =
            select(key < length, (own[key] - mean) * weights[first + key] * heads.scale(), 0.0);
        of_scores[first + key] = own[key];
    }
    sync_cube();
    for at in range_stepped(unit, heads.width, LANES) {
        let mut sum = 0.0f32;
        for key in 0..length {
            sum += own[key] * heads.projections[heads.place(key, 1) + at];
        }
        of_projections[heads.place(token, 0) + at] = as_factor::<F>(sum);
    }
}

#[cube(launch)]
fn backward_keys<F: Float>(
    heads: &Heads,
    weights: &[f32],
    of_sums: &[f32],
    of_scores: &[f32],
    of_projections: &mut [F],
) {
    let key = heads.row() % heads.tokens;
    for at in range_stepped(UNIT_POS as usize, heads.width, LANES) {
        let mut of_key = 0.0f32;
        let mut of_value = 0.0f32;
        for token in 0..heads.length() {
            let cell = (heads.row() - key + token) * heads.tokens + key;
            of_key += of_scores[cell] * heads.query(token, at);
            of_value += weights[cell] * of_sums[heads.state(token) + at];
        }
        of_projections[heads.place(key, 1) + at] = as_factor::<F>(of_key);
        of_projections[heads.place(key, 2) + at] = as_factor::<F>(of_value);
    }
}

/// One layer's attention.
pub(super) struct Attention {
    projections: Buffer,
    query_bias: Buffer,
    /// `[inputs · heads · tokens, tokens]`
    pub weights: Buffer,
}

impl Attention {
    fn heads(&self, layout: &Layout) -> HeadsLaunch {
        let width = shape(&self.query_bias)[1] / layout.heads;
        HeadsLaunch::new(
            arg(&self.projections),
            arg(&self.query_bias),
            arg(&layout.lengths),
            layout.tokens,
            layout.heads,
            width,
        )
    }

    /// Also gives what each token attends to, `[inputs · tokens, width]`.
    pub fn new(
        layout: &Layout,
        projections: Buffer,
        [query_bias, value_bias]: [&Buffer; 2],
        dtype: DType,
    ) -> (Self, Buffer) {
        let (adapter, tokens, rows) = (layout.adapter, layout.tokens, shape(&projections)[0]);
        let own = Self {
            weights: adapter.empty(rows * layout.heads, tokens),
            projections,
            query_bias: query_bias.clone(),
        };
        let sums = adapter.empty_as([rows, shape(query_bias)[1]], dtype);
        launch_as!(
            forward,
            sums,
            adapter,
            by_rows(adapter, rows * layout.heads),
            own.heads(layout),
            arg(value_bias),
            arg(&own.weights),
            arg(&sums),
            tokens.next_multiple_of(SHARED_TOKENS),
        );
        (own, sums)
    }

    /// The gradient of the projections. That of the marks' attention in all `layers` counts `scale` times.
    pub fn backward(
        &self,
        layout: &Layout,
        of_sums: &Buffer,
        (given, [layer, layers], scale): (&Buffer, [usize; 2], f32),
        dtype: DType,
    ) -> Buffer {
        let (adapter, [rows, tokens]) = (layout.adapter, shape(&self.weights));
        let (of_scores, found) =
            (adapter.empty(rows, tokens), adapter.empty_as(shape(&self.projections), dtype));
        let given = GivenLaunch::new(arg(given), arg(&layout.marks), layer, layers, scale);
        launch_as!(
            backward_queries,
            found,
            adapter,
            by_rows(adapter, rows),
            self.heads(layout),
            arg(&self.weights),
            arg(of_sums),
            given,
            arg(&of_scores),
            arg(&found),
            tokens.next_multiple_of(SHARED_TOKENS),
        );
        launch_as!(
            backward_keys,
            found,
            adapter,
            by_rows(adapter, rows),
            self.heads(layout),
            arg(&self.weights),
            arg(of_sums),
            arg(&of_scores),
            arg(&found),
        );
        found
    }
}
