//! Writing ARPA files as `lmplz` does, on all threads.

use std::io::Write;

use rayon::prelude::*;

use crate::{Error, Ngrams, Result, Trie, Vocabulary, text};

const LINES_PER_BATCH: usize = 2048;
const BATCHES_PER_ROUND: usize = 16;

/// Writes a model. Unigrams come in the order of their ids, which KenLM then gives them too.
pub fn write(trie: &Trie, mut out: impl Write + Send) -> Result<()> {
    let counts =
        trie.counts().iter().zip(1..).map(|(count, order)| format!("ngram {order}={count}\n"));
    write!(out, "\\data\\\n{}", counts.collect::<String>()).map_err(Error::Write)?;
    for order in 1..=trie.order() {
        write!(out, "\n\\{order}-grams:\n").map_err(Error::Write)?;
        if order == 1 {
            write_section(trie, order, unigrams_by_id(trie)?, &mut out)?;
        } else {
            write_section(trie, order, trie.ngrams(order, LINES_PER_BATCH), &mut out)?;
        }
    }
    out.write_all(b"\n\\end\\\n").map_err(Error::Write)
}

fn unigrams_by_id(trie: &Trie) -> Result<impl Iterator<Item = Result<Ngrams>>> {
    let mut nodes: Vec<_> = trie.nodes(1).collect::<Result<_>>()?;
    nodes.sort_unstable_by_key(|node| node.word);
    Ok((0..nodes.len()).step_by(LINES_PER_BATCH).map(move |start| {
        let (words, weights) = nodes[start..]
            .iter()
            .take(LINES_PER_BATCH)
            .map(|node| (node.word, node.weights))
            .unzip();
        Ok(Ngrams { words, weights })
    }))
}

/// Formats each round of batches while the last one is written and the next one is fetched.
fn write_section(
    trie: &Trie,
    order: usize,
    mut batches: impl Iterator<Item = Result<Ngrams>> + Send,
    out: &mut (impl Write + Send),
) -> Result<()> {
    let with_backoffs = order < trie.order();
    let (mut fetched, mut formatted) = (Vec::<Ngrams>::new(), Vec::<Vec<u8>>::new());
    loop {
        let (next, texts) = rayon::join(
            || {
                formatted.iter().try_for_each(|text| out.write_all(text)).map_err(Error::Write)?;
                batches.by_ref().take(BATCHES_PER_ROUND).collect::<Result<Vec<_>>>()
            },
            || {
                fetched
                    .par_iter()
                    .with_max_len(1)
                    .map(|batch| format(batch, trie.vocabulary(), with_backoffs))
                    .collect()
            },
        );
        (fetched, formatted) = (next?, texts);
        if fetched.is_empty() && formatted.is_empty() {
            return Ok(());
        }
    }
}

fn format(batch: &Ngrams, vocabulary: &Vocabulary, with_backoffs: bool) -> Vec<u8> {
    let mut out = Vec::with_capacity(batch.weights.len() * 24 + batch.words.len() * 7);
    for (words, weights) in batch.iter() {
        text::push_shortest(&mut out, weights.probability);
        for (at, &word) in words.iter().enumerate() {
            out.push(if at == 0 { b'\t' } else { b' ' });
            out.extend_from_slice(vocabulary.spelling(word));
        }
        if with_backoffs {
            out.push(b'\t');
            text::push_shortest(&mut out, weights.backoff);
        }
        out.push(b'\n');
    }
    out
}
