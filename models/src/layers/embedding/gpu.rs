//! Embeddings in CubeCL: one launch for each shard of the table.
#![allow(clippy::collapsible_if, reason = "the outer condition is settled at compile time")]

use burn::tensor::{DType, Tensor};
use cubecl::prelude::*;
use half::f16;

use crate::device::adapter::{self, Adapter, Buffer};
use crate::device::{Bags, Graph, Pooling, Slot};
use crate::layers::gpu::{arg, shape, units};

/// The bags of an uploaded batch.
#[derive(CubeLaunch, CubeType)]
pub(crate) struct DeviceBags {
    ids: Box<[u32]>,
    ends: Box<[u32]>,
    scale: f32,
    #[cube(comptime)]
    pub has_ends: bool,
    #[cube(comptime)]
    is_mean: bool,
}

pub(crate) fn words(batch: &Buffer, slot: Slot) -> BufferArg {
    arg(&adapter::slot(batch, slot, 1, DType::U32))
}

pub(crate) fn bags_arg(batch: &Buffer, bags: Bags) -> DeviceBagsLaunch {
    let scale = if let Pooling::Sum(scale) = bags.pooling { scale } else { 1.0 };
    let (ids, ends) = (words(batch, bags.ids), words(batch, bags.ends.unwrap_or(bags.ids)));
    DeviceBagsLaunch::new(ids, ends, scale, bags.ends.is_some(), bags.pooling == Pooling::Mean)
}

#[cube]
impl DeviceBags {
    /// Where a bag starts among the ids, which is where the one before ends.
    fn start(&self, bag: usize) -> usize {
        let mut start = bag;
        if comptime!(self.has_ends) {
            if bag > 0 {
                start = self.ends[bag - 1] as usize;
            }
        }
        start
    }

    pub fn scale_of(&self, bag: usize) -> f32 {
        let mut scale = self.scale;
        if comptime!(self.is_mean) {
            scale = 1.0 / f32::cast_from((self.start(bag + 1) - self.start(bag)).max(1));
        }
        scale
    }
}

/// A unit gives one value of one bag, from the rows `first..end` of the table.
#[cube(launch)]
fn pool<F: Float>(
    shard: &[F],
    bags: &DeviceBags,
    sums: &mut [f32],
    width: usize,
    first: usize,
    end: usize,
) {
    if ABSOLUTE_POS < sums.len() {
        let bag = ABSOLUTE_POS / width;
        let scale = bags.scale_of(bag);
        let mut sum = 0.0f32;
        if first > 0 {
            sum = sums[ABSOLUTE_POS];
        }
        for at in bags.start(bag)..bags.start(bag + 1) {
            let row = bags.ids[at] as usize;
            if row >= first && row < end {
                sum += scale * f32::cast_from(shard[(row - first) * width + ABSOLUTE_POS % width]);
            }
        }
        sums[ABSOLUTE_POS] = sum;
    }
}

pub(super) fn embed(
    adapter: &Adapter,
    graph: &Graph<'_>,
    shards: &[Buffer],
    bags: Bags,
) -> Tensor<2> {
    let batch = graph.uploaded.as_ref().expect("a GPU was sent the batch");
    let (width, mut first) = (shape(&shards[0])[1], 0);
    let sums = adapter.empty(bags.count(), width);
    for shard in shards {
        let launch =
            if shard.dtype == DType::F16 { pool::launch::<f16> } else { pool::launch::<f32> };
        let ((cubes, dim), end) = (units(adapter, bags.count() * width), first + shape(shard)[0]);
        launch(
            adapter.client(),
            cubes,
            dim,
            arg(shard),
            bags_arg(batch, bags),
            arg(&sums),
            width,
            first,
            end,
        );
        first = end;
    }
    adapter::tensor(sums)
}
