//! The one place where a file becomes text: standard input, archives, encodings and line ends.

mod compression;
mod encoding;
mod lines;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

pub use compression::COMPRESSED_ENDINGS;
pub use encoding::{compose, composing, fall_back_to, fallback};
pub use lines::Lines;
use serde::de::DeserializeOwned;

use crate::{Error, Fault, Result, limits};

/// A stream of unpacked bytes without a byte-order mark.
pub type Reader = Box<dyn BufRead + Send>;

type Stream = Box<dyn Read + Send>;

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

/// Opens a file or `-` as text. Archives and UTF-16 are told by content.
pub fn open(path: &Path) -> Result<Reader> {
    open_raw(path).and_then(decode).map_err(Error::reading(path))
}

/// Decodes an open stream as [`open`] does.
pub fn decode(raw: impl Read + Send + 'static) -> io::Result<Reader> {
    let text = encoding::from_utf16(compression::unpack(Box::new(raw))?)?;
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}

/// The first bytes of a stream, and the whole stream again.
fn sniff(mut stream: Stream, count: u64) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

/// Reads a small file whole, as text with LF line ends.
pub fn read_text(path: &Path) -> Result<String> {
    Lines::open(path)?.rest(limits::SETTINGS_BYTES)
}

/// Parses TOML that came from `path`; `what` names the kind of file for the mend.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str, what: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let fault = Fault::new(error.message().trim(), format!("see docs/formats.md for {what}"));
        match error.span().and_then(|span| text.get(..span.start)) {
            Some(before) => fault.at_line(path, before.matches('\n').count() + 1),
            None => fault.in_file(path),
        }
    })
}
