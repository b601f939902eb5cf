//! Laying a trie out in the mapped format, in one pass.

use std::io::Write;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::Xxh3Default;

use super::format::{self, ALIGNMENT, Branch, Footer, Header, Leaf, Slot, Unigram, block_size};
use crate::key::scramble;
use crate::store::Cursor;
use crate::{Error, LogProbs, Result, Trie};

/// Whole large pages are written at a time. Linux may then cache and map the file in such pages.
const BUFFER_BYTES: usize = 2 << 20;

/// The bytes that [`write`] will write.
pub(super) fn size(trie: &Trie) -> Result<usize> {
    let mut footer = footer(trie);
    for order in 2..=trie.order() {
        let blocks = trie.nodes(order - 1).map(|node| Ok(block_size(node?.children) as u64));
        footer.slots[order - 1] = blocks.sum::<Result<u64>>()? + 1;
    }
    let (_, levels) = footer.sections(usize::MAX).ok_or_else(too_large)?;
    Ok(levels[trie.order() - 1].end + size_of::<Footer>() + size_of::<u64>())
}

/// The footer, less the slots of the higher orders.
fn footer(trie: &Trie) -> Footer {
    let vocabulary = trie.vocabulary();
    let mut footer = Footer::zeroed();
    footer.order = trie.order() as u64;
    footer.spelling_bytes =
        vocabulary.ids().map(|word| vocabulary.spelling(word).len() as u64 + 1).sum();
    footer.slots[0] = vocabulary.size() as u64;
    for (stored, &count) in footer.counts.iter_mut().zip(trie.counts()) {
        *stored = count as u64;
    }
    footer
}

fn too_large() -> Error {
    Error::Settings(
        "one order has over 2.8 billion n-grams, too many for a mapped model; use --prune".into(),
    )
}

pub(super) fn write(trie: &Trie, out: impl Write) -> Result<()> {
    let mut sink = Sink {
        out,
        hasher: Xxh3Default::new(),
        buffer: Vec::with_capacity(BUFFER_BYTES + 256),
        written: 0,
    };
    let mut footer = footer(trie);
    sink.push(&Header { magic: format::MAGIC, version: format::VERSION })?;
    sink.align();
    for word in trie.vocabulary().ids() {
        sink.buffer.extend_from_slice(trie.vocabulary().spelling(word));
        sink.push(&b'\n')?;
    }
    sink.align();
    write_unigrams(trie, &mut sink)?;
    for order in 2..=trie.order() {
        sink.align();
        footer.slots[order - 1] = match order < trie.order() {
            true => write_level::<Branch>(trie, order, &mut sink)?,
            false => write_level::<Leaf>(trie, order, &mut sink)?,
        };
    }
    sink.push(&footer)?;
    sink.flush(sink.buffer.len())?;
    sink.out.write_all(&sink.hasher.digest().to_le_bytes()).map_err(Error::Write)
}

/// Moves `start` past the block of a node with that number of children.
#[inline]
fn skip_block(start: u32, children: u32) -> Result<u32> {
    u32::try_from(start as usize + block_size(children)).map_err(|_| too_large())
}

fn write_unigrams(trie: &Trie, sink: &mut Sink<impl Write>) -> Result<()> {
    let mut unigrams = vec![Unigram::zeroed(); trie.vocabulary().size()];
    let mut start = 0;
    for node in trie.nodes(1) {
        let node = node?;
        let end = skip_block(start, node.children)?;
        unigrams[node.word.index()] = Unigram { weights: node.weights, start, end };
        start = end;
    }
    unigrams.iter().try_for_each(|unigram| sink.push(unigram))
}

/// Returns the number of slots.
fn write_level<T: Slot>(trie: &Trie, order: usize, sink: &mut Sink<impl Write>) -> Result<u64> {
    let mut nodes = Cursor::new(&trie.levels[order - 1]);
    let (mut slots, mut start) = (0, 0);
    for parent in trie.nodes(order - 1) {
        let children = parent?.children;
        let size = block_size(children);
        let (mut at, mut filler_key) = (0, 0);
        for remaining in (1..=children as usize).rev() {
            let node = nodes.next()?;
            let key = scramble(node.word);
            let place = format::ideal_place(key, size).min(size - remaining).max(at);
            for _ in at..place {
                sink.push(&T::new(filler_key, LogProbs::BLANK, start))?;
            }
            sink.push(&T::new(key, node.weights, start))?;
            start = skip_block(start, node.children)?;
            // No filler follows the largest key, whose place is the block's last.
            (at, filler_key) = (place + 1, key.wrapping_add(1));
        }
        for _ in at..size {
            sink.push(&T::new(filler_key, LogProbs::BLANK, start))?;
        }
        slots += size as u64;
    }
    sink.push(&T::new(0, LogProbs::BLANK, start))?;
    Ok(slots + 1)
}

/// Buffers, hashes and counts what is written.
struct Sink<W> {
    out: W,
    hasher: Xxh3Default,
    buffer: Vec<u8>,
    written: usize,
}

impl<W: Write> Sink<W> {
    #[inline]
    fn push(&mut self, item: &impl Pod) -> Result<()> {
        self.buffer.extend_from_slice(bytemuck::bytes_of(item));
        if self.buffer.len() >= BUFFER_BYTES { self.flush(BUFFER_BYTES) } else { Ok(()) }
    }

    fn align(&mut self) {
        let end = (self.written + self.buffer.len()).next_multiple_of(ALIGNMENT);
        self.buffer.resize(end - self.written, 0);
    }

    #[cold]
    fn flush(&mut self, bytes: usize) -> Result<()> {
        self.hasher.update(&self.buffer[..bytes]);
        self.written += bytes;
        self.out.write_all(&self.buffer[..bytes]).map_err(Error::Write)?;
        self.buffer.drain(..bytes);
        Ok(())
    }
}
