//! The one place where a file becomes text: standard input, gzip, byte-order marks, line ends.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use serde::de::DeserializeOwned;

use crate::{Error, Fault, Result};

/// A stream of decompressed bytes without a byte-order mark.
pub type Reader = Box<dyn BufRead + Send>;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BUFFER_BYTES: usize = 1 << 16;

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Opens a file or `-` without decoding it.
pub fn open_raw(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if is_standard_stream(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// Opens a file or `-` as text. Gzip is told by content, and UTF-16 by its byte-order mark.
pub fn open(path: &Path) -> Result<Reader> {
    open_raw(path).and_then(decode).map_err(Error::reading(path))
}

/// Decodes an open stream as [`open`] does.
pub fn decode(mut raw: impl Read + Send + 'static) -> io::Result<Reader> {
    let mut magic = Vec::new();
    raw.by_ref().take(2).read_to_end(&mut magic)?;
    let gzipped = magic == GZIP_MAGIC;
    let raw = Cursor::new(magic).chain(raw);
    let plain: Box<dyn Read + Send> =
        if gzipped { Box::new(Gunzip(MultiGzDecoder::new(raw))) } else { Box::new(raw) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}

/// Adds the mend to the decoder's terse errors.
struct Gunzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            if error.raw_os_error().is_some() {
                return error;
            }
            let message = format!("the gzip data is cut short or damaged ({error}); copy it again");
            io::Error::new(io::ErrorKind::InvalidData, message)
        })
    }
}

/// Reads UTF-8 text line by line.
pub struct Lines {
    path: PathBuf,
    reader: Reader,
    buffer: Vec<u8>,
    number: usize,
}

impl Lines {
    /// Opens a file or `-`.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(path, open(path)?))
    }

    /// Reads from `reader`, and calls it `path` in errors.
    pub fn new(path: &Path, reader: Reader) -> Self {
        Self { path: path.to_owned(), reader, buffer: Vec::new(), number: 0 }
    }

    /// The next line without its LF or CRLF.
    pub fn next_line(&mut self) -> Result<Option<&str>> {
        self.buffer.clear();
        let read = self.reader.read_until(b'\n', &mut self.buffer);
        if read.map_err(Error::reading(&self.path))? == 0 {
            return Ok(None);
        }
        self.number += 1;
        match std::str::from_utf8(&self.buffer) {
            Ok(line) => Ok(Some(line.trim_end_matches(['\n', '\r']))),
            Err(error) => Err(self.blame(Fault::new(
                format!("byte {} of the line is not UTF-8", error.valid_up_to() + 1),
                "give UTF-8 text, plain or gzipped (for Latin-1: iconv -f latin1 -t utf8)",
            ))),
        }
    }

    /// The number of the line last read, counted from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The name used in errors.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Blames the line last read.
    pub fn blame(&self, fault: Fault) -> Error {
        fault.at_line(&self.path, self.number)
    }
}

/// Reads a whole file as text with LF line ends.
pub fn read_text(path: &Path) -> Result<String> {
    let mut lines = Lines::open(path)?;
    let mut text = String::new();
    while let Some(line) = lines.next_line()? {
        text.push_str(line);
        text.push('\n');
    }
    Ok(text)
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
