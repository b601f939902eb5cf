//! Reading a file many times, even if it is a pipe.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::input::{self, Lines};
use crate::{Error, Result};

#[derive(Clone, Debug)]
enum Place {
    Path,
    /// A copy of a pipe. It has no name, so that no kill can leave it behind.
    Copy(Arc<Mutex<File>>, u64),
    Memory(Shared),
}

/// Making an `Arc<[u8]>` would copy the bytes, and so hold a file twice.
#[derive(Clone, Debug)]
struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// A file that can be read many times. Standard input and pipes are copied to disk first.
#[derive(Clone, Debug)]
pub struct Rereadable {
    /// Its name.
    pub path: PathBuf,
    place: Place,
}

impl Rereadable {
    /// Opens a file or `-`.
    pub fn new(path: &Path) -> Result<Self> {
        let place = || -> io::Result<_> {
            if !input::is_standard_stream(path) && fs::metadata(path)?.is_file() {
                return File::open(path).map(|_| Place::Path);
            }
            let mut copy = tempfile::tempfile()?;
            let size = io::copy(&mut input::open_raw(path)?, &mut copy)?;
            Ok(Place::Copy(Arc::new(copy.into()), size))
        };
        Ok(Self { path: path.to_owned(), place: place().map_err(Error::reading(path))? })
    }

    /// Bytes in memory, under the name that errors give them.
    pub fn from_bytes(path: &Path, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.to_owned(), place: Place::Memory(Shared(Arc::new(bytes.into()))) }
    }

    /// Its bytes, not yet unpacked or decoded.
    pub fn raw(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match &self.place {
            Place::Path => Box::new(File::open(&self.path).map_err(Error::reading(&self.path))?),
            Place::Copy(file, _) => Box::new(CopyReader { file: file.clone(), position: 0 }),
            Place::Memory(bytes) => Box::new(io::Cursor::new(bytes.clone())),
        })
    }

    /// A copy in memory, which later changes to the file do not reach.
    pub(super) fn loaded(&self) -> Result<Self> {
        let mut bytes = Vec::new();
        self.raw()?.read_to_end(&mut bytes).map_err(Error::reading(&self.path))?;
        Ok(Self::from_bytes(&self.path, bytes))
    }

    /// Reads the file into memory, and takes its size from `bytes`.
    pub(super) fn load(&mut self, bytes: &mut usize) -> Option<()> {
        let size = match &self.place {
            Place::Path => fs::metadata(&self.path).ok()?.len().try_into().ok()?,
            Place::Copy(_, size) => (*size).try_into().ok()?,
            Place::Memory(loaded) => loaded.0.len(),
        };
        *bytes = bytes.checked_sub(size)?;
        *self = self.loaded().ok()?;
        Some(())
    }

    /// Its lines as text.
    pub fn lines(&self) -> Result<Lines> {
        let reader = input::decode(self.raw()?).map_err(Error::reading(&self.path))?;
        Ok(Lines::new(&self.path, reader))
    }
}

/// One of several readers that share an open file.
struct CopyReader {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl Read for CopyReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        file.read(buffer).inspect(|&count| self.position += count as u64)
    }
}
