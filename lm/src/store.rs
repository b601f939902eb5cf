//! Arrays that stay in memory while a budget lasts, and go to disk after that.
//!
//! Spill files are unlinked from the start, so not even a kill leaves one behind.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Pod;

use crate::{Error, Result};

/// The memory that all the stores of one job share.
pub(crate) struct Budget {
    limit: AtomicUsize,
    used: AtomicUsize,
    spilled: AtomicU64,
    folder: PathBuf,
}

impl Budget {
    pub fn new(limit: usize, folder: &Path) -> Arc<Self> {
        Arc::new(Self {
            limit: limit.into(),
            used: 0.into(),
            spilled: 0.into(),
            folder: folder.to_owned(),
        })
    }

    pub fn set_limit(&self, limit: usize) {
        self.limit.store(limit, Relaxed);
    }

    /// The bytes written to disk so far.
    pub fn spilled(&self) -> u64 {
        self.spilled.load(Relaxed)
    }

    fn take(&self, bytes: usize) -> bool {
        let fits =
            |used: usize| used.checked_add(bytes).filter(|&sum| sum <= self.limit.load(Relaxed));
        self.used.fetch_update(Relaxed, Relaxed, fits).is_ok()
    }
}

/// The output of one stage. Its spill file is freed when its last chunk is dropped.
pub(crate) struct Store {
    budget: Arc<Budget>,
    file: Mutex<Option<File>>,
}

impl Store {
    pub fn new(budget: &Arc<Budget>) -> Arc<Self> {
        Arc::new(Self { budget: budget.clone(), file: Mutex::new(None) })
    }

    /// A store that never spills.
    pub fn in_memory() -> Arc<Self> {
        Self::new(&Budget::new(usize::MAX, Path::new("")))
    }

    pub fn put<T: Pod>(self: &Arc<Self>, mut items: Vec<T>) -> Result<Chunk<T>> {
        let (length, bytes) = (items.len(), size_of_val(&items[..]));
        let place = if bytes == 0 || self.budget.take(bytes) {
            items.shrink_to_fit();
            Storage::Memory(items)
        } else {
            self.budget.spilled.fetch_add(bytes as u64, Relaxed);
            Storage::Disk(self.with_file(|file| {
                let offset = file.seek(SeekFrom::End(0))?;
                file.write_all(bytemuck::cast_slice(&items)).map(|()| offset)
            })?)
        };
        Ok(Chunk { store: self.clone(), length, place })
    }

    fn with_file<T>(&self, action: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = &self.budget.folder;
        let result = match &mut *file {
            Some(file) => action(file),
            None => tempfile::tempfile_in(folder).and_then(|created| action(file.insert(created))),
        };
        result.map_err(|source| Error::Spill { folder: folder.clone(), source })
    }
}

enum Storage<T> {
    Memory(Vec<T>),
    Disk(u64),
}

/// An array in a [`Store`].
pub(crate) struct Chunk<T> {
    store: Arc<Store>,
    length: usize,
    place: Storage<T>,
}

impl<T: Pod> Chunk<T> {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn read(&self, range: Range<usize>) -> Result<Cow<'_, [T]>> {
        match &self.place {
            Storage::Memory(items) => Ok(Cow::Borrowed(&items[range])),
            Storage::Disk(offset) => {
                let mut items = bytemuck::zeroed_vec(range.len());
                self.store.with_file(|file| {
                    file.seek(SeekFrom::Start(offset + (range.start * size_of::<T>()) as u64))?;
                    file.read_exact(bytemuck::cast_slice_mut(&mut items))
                })?;
                Ok(Cow::Owned(items))
            }
        }
    }

    pub fn read_all(&self) -> Result<Cow<'_, [T]>> {
        self.read(0..self.length)
    }
}

impl<T> Drop for Chunk<T> {
    fn drop(&mut self) {
        if let Storage::Memory(items) = &self.place {
            self.store.budget.used.fetch_sub(size_of_val(&items[..]), Relaxed);
        }
    }
}

/// Streams the items of consecutive chunks through a small buffer.
pub(crate) struct Cursor<'a, T: Pod> {
    chunks: &'a [Chunk<T>],
    consumed: usize,
    buffer: Cow<'a, [T]>,
    at: usize,
}

impl<'a, T: Pod> Cursor<'a, T> {
    const BUFFER_ITEMS: usize = 4096;

    pub fn new(chunks: &'a [Chunk<T>]) -> Self {
        Self { chunks, consumed: 0, buffer: Cow::Borrowed(&[]), at: 0 }
    }

    /// The next item. Callers know from the counts that there is one.
    #[inline]
    pub fn next(&mut self) -> Result<T> {
        if self.at == self.buffer.len() {
            self.refill()?;
        }
        self.at += 1;
        Ok(self.buffer[self.at - 1])
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        while self.consumed == self.chunks[0].len() {
            (self.chunks, self.consumed) = (&self.chunks[1..], 0);
        }
        let end = self.chunks[0].len().min(self.consumed + Self::BUFFER_ITEMS);
        self.buffer = self.chunks[0].read(self.consumed..end)?;
        (self.consumed, self.at) = (end, 0);
        Ok(())
    }
}
