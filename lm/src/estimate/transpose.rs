//! Regrouping the n-grams by their last word, where they meet their back-off weights.
//!
//! N-grams arrive sorted by context, so a stable sort by the last word alone puts them in the
//! trie's order. That is also the order in which they were visited as contexts themselves: the
//! back-off weights need no look-up, only a skip of the n-grams that end in `</s>`.

use rayon::prelude::*;

use super::Job;
use super::buckets::{ShardedBatch, distribute};
use super::interpolate::{Level, Ngram};
use crate::store::{Chunk, Cursor, Store};
use crate::trie::Node;
use crate::{LogProbs, Result, WordId};

pub(super) fn levels(
    job: &Job,
    unigrams: &[f32],
    children: &[u32],
    interpolated: Vec<Level>,
) -> Result<Vec<Vec<Chunk<Node>>>> {
    let store = Store::new(&job.budget);
    let (ngrams, backoffs): (Vec<_>, Vec<_>) =
        interpolated.into_iter().map(|level| (level.ngrams, level.backoffs)).unzip();
    let mut backoffs = backoffs.into_iter();
    let mut levels =
        vec![vec![store.put(unigram_nodes(job, unigrams, children, backoffs.next())?)?]];
    for batches in ngrams {
        let backoffs = backoffs.next();
        let transpose = |shard: usize| {
            store.put(nodes(
                job,
                shard,
                &batches,
                backoffs.as_ref().map(|backoffs| &backoffs[shard][..]),
            )?)
        };
        levels.push(
            (0..job.plan.shards.len())
                .into_par_iter()
                .with_max_len(1)
                .map(transpose)
                .collect::<Result<_>>()?,
        );
    }
    Ok(levels)
}

fn unigram_nodes(
    job: &Job,
    probabilities: &[f32],
    children: &[u32],
    backoffs: Option<Vec<Vec<Chunk<f32>>>>,
) -> Result<Vec<Node>> {
    let backoffs: Option<Vec<_>> = backoffs.map(|shards| shards.into_iter().flatten().collect());
    let mut backoffs = backoffs.as_deref().map(Cursor::new);
    let node = |rank: usize| {
        let word = job.words.word_at[rank];
        let backoff = match &mut backoffs {
            Some(backoffs) if word != WordId::UNKNOWN && word != WordId::END => backoffs.next()?,
            _ => 1.0,
        };
        Ok(Node {
            word,
            weights: LogProbs { probability: probabilities[rank], backoff },
            children: children[rank],
        })
    };
    (0..probabilities.len())
        .filter(|&rank| job.words.is_kept(rank))
        .map(node)
        .collect::<Result<_>>()
        .map(in_log10)
}

fn nodes(
    job: &Job,
    shard: usize,
    batches: &[ShardedBatch<Ngram>],
    backoffs: Option<&[Chunk<f32>]>,
) -> Result<Vec<Node>> {
    let ranks = &job.plan.shards[shard];
    let (mut nodes, starts) = distribute(
        &ShardedBatch::gather(batches, shard)?,
        ranks.len(),
        |ngram| ngram.last as usize - ranks.start,
        |ngram| Node {
            word: ngram.first,
            weights: LogProbs { probability: ngram.probability, backoff: 1.0 },
            children: ngram.children,
        },
    );
    if let Some(mut backoffs) = backoffs.map(Cursor::new) {
        let end = job.words.rank(WordId::END) as usize;
        for (_, bounds) in ranks.clone().zip(starts.windows(2)).filter(|(rank, _)| *rank != end) {
            for node in &mut nodes[bounds[0] as usize..bounds[1] as usize] {
                node.weights.backoff = backoffs.next()?;
            }
        }
    }
    Ok(in_log10(nodes))
}

/// Rounding must not lift a probability above one, and discounting may leave a word nothing.
fn in_log10(mut nodes: Vec<Node>) -> Vec<Node> {
    let log10 =
        |value: f32| (value.ln() * std::f32::consts::LOG10_E).clamp(LogProbs::LOG_ZERO, 0.0);
    for Node { weights, .. } in &mut nodes {
        *weights =
            LogProbs { probability: log10(weights.probability), backoff: log10(weights.backoff) };
    }
    nodes
}
