//! Our own model format, which is queried where it lies.

mod complete;
mod format;
mod list;
mod query;
mod write;

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::ops::Range;

use memmap2::{Mmap, MmapMut};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result, Trie, Vocabulary, WordId};
use format::{Footer, Header, Unigram};

/// An n-gram model in pronomix's format, mapped from a file or held in memory.
pub struct MappedModel {
    name: String,
    bytes: Mmap,
    vocabulary: Vocabulary,
    /// What an unknown word is looked up as: `<UNK>` if the text had that, as in KenLM.
    unknown: WordId,
    /// Where each order's slots lie in `bytes`.
    levels: Vec<Range<usize>>,
    counts: Vec<usize>,
}

fn damaged(name: &str) -> Error {
    Error::format(name, None, "the model is cut short or damaged", "copy or build it again")
}

impl MappedModel {
    /// What a file in this format starts with.
    pub const MAGIC: &[u8] = &format::MAGIC;

    /// Writes a model in this format. The bytes depend only on the model.
    pub fn write(trie: &Trie, out: impl Write) -> Result<()> {
        write::write(trie, out)
    }

    /// Lays a model out in memory, without a file.
    pub fn from_trie(trie: &Trie) -> Result<Self> {
        Self::in_memory(write::size(trie)?, "the new model", |bytes| Self::write(trie, bytes))
    }

    /// Copies a model from the bytes of a file that cannot be mapped, such as a gzipped one.
    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        Self::in_memory(bytes.len(), name, |mut copy| copy.write_all(bytes).map_err(Error::Write))
    }

    /// Copies a model's file into memory, so that the file may then be overwritten.
    pub fn read(mut file: &File, name: &str) -> Result<Self> {
        let size =
            file.rewind().and_then(|()| file.metadata()).map_err(Error::reading(name))?.len();
        let fill = |bytes: &mut [u8]| file.read_exact(bytes).map_err(Error::reading(name));
        Self::in_memory(size as usize, name, fill)
    }

    fn in_memory(
        size: usize,
        name: &str,
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        let mut bytes = MmapMut::map_anon(size).map_err(Error::reading(name))?;
        // Large pages only make look-ups faster, so a refusal changes nothing.
        #[cfg(target_os = "linux")]
        let _ = bytes.advise(memmap2::Advice::HugePage);
        fill(&mut bytes)?;
        Self::new(bytes.make_read_only().map_err(Error::reading(name))?, name)
    }

    /// Maps a model's file and verifies its checksum. `name` is what errors call it.
    #[allow(unsafe_code)]
    pub fn map(file: &File, name: &str) -> Result<Self> {
        // SAFETY: the mapping is sound while nobody writes to the file. Models are replaced by
        // renaming a new file over the old one, which leaves the mapped one as it was.
        let bytes = unsafe { Mmap::map(file) }.map_err(Error::reading(name))?;
        // Both only make it faster, so a refusal changes nothing.
        #[cfg(target_os = "linux")]
        for advice in [memmap2::Advice::HugePage, memmap2::Advice::PopulateRead] {
            let _ = bytes.advise(advice);
        }
        Self::new(bytes, name)
    }

    fn new(bytes: Mmap, name: &str) -> Result<Self> {
        let damaged = || damaged(name);
        let header: Header =
            bytemuck::pod_read_unaligned(bytes.get(..size_of::<Header>()).ok_or_else(damaged)?);
        if header.magic != format::MAGIC {
            return Err(Error::format(
                name,
                None,
                "not a pronomix model",
                "build one with `pronomix lm convert`",
            ));
        }
        if header.version != format::VERSION {
            let cause = format!(
                "the model has format {}, and this pronomix reads format {}",
                header.version,
                format::VERSION
            );
            return Err(Error::format(name, None, cause, "upgrade pronomix"));
        }
        let (body, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
        if xxh3_64(body) != u64::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        let footer_start = body.len().checked_sub(size_of::<Footer>()).ok_or_else(damaged)?;
        let footer: Footer = bytemuck::pod_read_unaligned(&body[footer_start..]);
        let (spellings, levels) = footer.sections(footer_start).ok_or_else(damaged)?;
        let mut vocabulary = Vocabulary::default();
        for word in crate::text::words(&body[spellings]) {
            vocabulary.insert(word);
        }
        if vocabulary.size() * size_of::<Unigram>() != levels[0].len() {
            return Err(damaged());
        }
        let counts = footer.counts[..levels.len()].iter().map(|&count| count as usize).collect();
        let unknown = vocabulary.get(b"<UNK>").unwrap_or(WordId::UNKNOWN);
        Ok(Self { name: name.to_owned(), bytes, vocabulary, unknown, levels, counts })
    }

    /// The model as its file holds it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The words.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The number of n-grams of each order, from 1.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    #[inline]
    fn level<T: bytemuck::Pod>(&self, order: usize) -> &[T] {
        bytemuck::cast_slice(&self.bytes[self.levels[order - 1].clone()])
    }
}
