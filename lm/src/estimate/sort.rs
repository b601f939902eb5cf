//! Sorting the tokens by their contexts.

use rayon::prelude::*;

use super::Job;
use super::buckets::ShardedBatch;
use super::corpus::Tokens;
use crate::key::Key;
use crate::store::{Chunk, Store};
use crate::{MAX_ORDER, Result, WordId};

/// For each shard, one sorted key for each token that follows one of the shard's words. A key
/// holds the token's context, latest word first and padded with `<s>`, and then the token.
pub(super) fn by_context<const W: usize>(job: &Job, tokens: Tokens) -> Result<Vec<Chunk<Key<W>>>> {
    if job.settings.order == 1 {
        return Ok(Vec::new());
    }
    let shards = job.plan.shards.len();
    let store = Store::new(&job.budget);
    let send = |chunk: Chunk<WordId>| {
        let shard_of = |key: &Key<W>| job.plan.shard_of[job.layout.get(key, 0) as usize];
        ShardedBatch::new(&store, &keys(job, &chunk.read_all()?), shards, shard_of)
    };
    let batches: Vec<_> =
        tokens.into_par_iter().with_max_len(1).map(send).collect::<Result<_>>()?;

    let store = Store::new(&job.budget);
    let sort = |shard| {
        let mut keys = ShardedBatch::gather(&batches, shard)?;
        keys.sort_unstable();
        store.put(keys)
    };
    (0..shards).into_par_iter().with_max_len(1).map(sort).collect()
}

fn keys<const W: usize>(job: &Job, tokens: &[WordId]) -> Vec<Key<W>> {
    let begin = job.words.rank(WordId::BEGIN);
    let mut context = [begin; MAX_ORDER];
    let mut keys = Vec::with_capacity(tokens.len());
    for &token in tokens {
        let rank = job.words.rank(token);
        if rank == begin {
            context = [begin; MAX_ORDER];
            continue;
        }
        let mut ranks = context;
        ranks[job.settings.order - 1] = rank;
        keys.push(job.layout.pack(ranks[..job.settings.order].iter().copied()));
        context.copy_within(..MAX_ORDER - 1, 1);
        context[0] = rank;
    }
    keys
}
