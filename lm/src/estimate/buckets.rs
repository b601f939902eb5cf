//! Sending items to shards.

use std::sync::Arc;

use bytemuck::Pod;

use crate::Result;
use crate::store::{Chunk, Store};

/// A stable counting sort. Returns the converted items and where each of the buckets starts,
/// with the end as a last entry.
pub(super) fn distribute<T, U: Pod>(
    items: &[T],
    buckets: usize,
    bucket_of: impl Fn(&T) -> usize,
    convert: impl Fn(&T) -> U,
) -> (Vec<U>, Vec<u32>) {
    let mut starts = vec![0u32; buckets + 2];
    for item in items {
        starts[bucket_of(item) + 2] += 1;
    }
    for bucket in 2..starts.len() {
        starts[bucket] += starts[bucket - 1];
    }
    let mut sorted = bytemuck::zeroed_vec(items.len());
    for item in items {
        let next = &mut starts[bucket_of(item) + 1];
        sorted[*next as usize] = convert(item);
        *next += 1;
    }
    starts.pop();
    (sorted, starts)
}

/// A batch of items, grouped by the shard that they go to.
pub(super) struct ShardedBatch<T> {
    items: Chunk<T>,
    starts: Vec<u32>,
}

impl<T: Pod> ShardedBatch<T> {
    pub fn new(
        store: &Arc<Store>,
        items: &[T],
        shards: usize,
        shard_of: impl Fn(&T) -> u32,
    ) -> Result<Self> {
        let (items, starts) =
            distribute(items, shards, |item| shard_of(item) as usize, |item| *item);
        Ok(Self { items: store.put(items)?, starts })
    }

    /// What all the batches hold for one shard, in the order in which it was sent.
    pub fn gather(batches: &[Self], shard: usize) -> Result<Vec<T>> {
        let piece = |batch: &Self| batch.starts[shard] as usize..batch.starts[shard + 1] as usize;
        let mut items = Vec::with_capacity(batches.iter().map(|batch| piece(batch).len()).sum());
        for batch in batches.iter().filter(|batch| !piece(batch).is_empty()) {
            items.extend_from_slice(&batch.items.read(piece(batch))?);
        }
        Ok(items)
    }
}
