//! Unpacking gzip, bzip2, xz and zstd, which are recognised by content.
//!
//! `niffler` would do the choosing, but it stops after the first of several xz archives without
//! an error, takes text that starts with `BZ` for bzip2, and refuses files under five bytes.

use std::io::{self, BufReader, ErrorKind::InvalidData, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::stream::{Stream, sniff};
use crate::limits::{EXPANSION, FREE_EXPANSION_BYTES};

/// The endings of compressed files, for finding files by name.
pub const COMPRESSED_ENDINGS: [&str; 4] = [".gz", ".bz2", ".xz", ".zst"];

/// Four times what `xz -9` needs.
const XZ_MEMORY_KB: u32 = 256 << 10;

const ZIP: &str =
    "this is a zip archive or a workbook; unpack it, or save it as tab-separated text";

/// The unpacked bytes of one archive or of several in a row; any other stream as it is.
pub(super) fn unpack(raw: Stream) -> io::Result<Stream> {
    let (magic, raw) = sniff(raw)?;
    let packed_bytes = Arc::new(AtomicU64::new(0));
    let counter = packed_bytes.clone();
    let add =
        move |read: io::Result<_>| read.inspect(|&n| _ = counter.fetch_add(n as u64, Relaxed));
    let count = |raw| BufReader::with_capacity(1 << 15, Watched(raw, add));
    let (format, decoder): (_, Stream) = match magic[..] {
        [0x1f, 0x8b, ..] => ("gzip", Box::new(flate2::bufread::MultiGzDecoder::new(count(raw)))),
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, 0x41 | 0x72, 0x59 | 0x45, ..] => {
            ("bzip2", Box::new(bzip2::bufread::MultiBzDecoder::new(count(raw))))
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            ("xz", Box::new(lzma_rust2::XzReader::new_mem_limit(count(raw), true, XZ_MEMORY_KB)))
        }
        // The second is a frame to skip, with which `pzstd` starts.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            ("zstd", Box::new(zstd::Decoder::with_buffer(count(raw))?))
        }
        [b'P', b'K', 3, 4, ..] => return Err(io::Error::new(InvalidData, ZIP)),
        _ => return Ok(raw),
    };
    let mut unpacked_bytes = 0;
    Ok(Box::new(Watched(decoder, move |read: io::Result<usize>| {
        let count = read.map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => invalid(format, format!("is cut short or damaged ({error}); copy it again")),
        })?;
        unpacked_bytes += count as u64;
        if unpacked_bytes > FREE_EXPANSION_BYTES.max(EXPANSION * packed_bytes.load(Relaxed)) {
            let fix = "as no real text does; if it is meant, unpack it first";
            return Err(invalid(
                format,
                format!("expands to over {EXPANSION} times its size, {fix}"),
            ));
        }
        Ok(count)
    })))
}

fn invalid(format: &str, cause: String) -> io::Error {
    io::Error::new(InvalidData, format!("the {format} data {cause}"))
}

/// A stream, and what each read's outcome passes through.
struct Watched<F>(Stream, F);

impl<F: FnMut(io::Result<usize>) -> io::Result<usize>> Read for Watched<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1(self.0.read(buffer))
    }
}
