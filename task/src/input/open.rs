//! Opening a file or standard input.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use super::{COMPRESSED_ENDINGS, Reader, compression, encoding};
use crate::{Error, Result};

const BUFFER_BYTES: usize = 1 << 16;

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// A file's name without the ending of an archive.
pub fn unpacked_name(name: &str) -> &str {
    COMPRESSED_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// Opens a file or `-` without decoding it.
pub fn open_raw(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if is_standard_stream(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// Opens a file or `-` as text. Archives and UTF-16 are recognised by content.
pub fn open(path: &Path) -> Result<Reader> {
    open_raw(path).and_then(decode).map_err(Error::reading(path))
}

/// Decodes an open stream as [`open`] does.
pub fn decode(raw: impl Read + Send + 'static) -> io::Result<Reader> {
    let text = encoding::from_utf16(compression::unpack(Box::new(raw))?)?;
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}
