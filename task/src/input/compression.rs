//! Unpacking gzip, bzip2, xz and zstd, which are told by content.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::stream::{Stream, sniff};
use crate::limits::{EXPANSION, FREE_EXPANSION_BYTES};

/// The endings of compressed files, for finding files by name.
pub const COMPRESSED_ENDINGS: [&str; 4] = [".gz", ".bz2", ".xz", ".zst"];

/// Four times what `xz -9` needs.
const XZ_MEMORY_KB: u32 = 256 << 10;

/// The unpacked bytes of one archive or of several in a row; any other stream as it is.
pub(super) fn unpack(raw: Stream) -> io::Result<Stream> {
    let (magic, raw) = sniff(raw, 10)?;
    let packed_bytes = Arc::new(AtomicU64::new(0));
    let count = |raw| BufReader::with_capacity(1 << 15, Counted(raw, packed_bytes.clone()));
    let (format, decoder): (_, Stream) = match magic[..] {
        [0x1f, 0x8b, ..] => ("gzip", Box::new(flate2::bufread::MultiGzDecoder::new(count(raw)))),
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
        | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, ..] => {
            ("bzip2", Box::new(bzip2::bufread::MultiBzDecoder::new(count(raw))))
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            ("xz", Box::new(lzma_rust2::XzReader::new_mem_limit(count(raw), true, XZ_MEMORY_KB)))
        }
        // The second is a frame to skip, with which `pzstd` starts.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            ("zstd", Box::new(zstd::Decoder::with_buffer(count(raw))?))
        }
        [b'P', b'K', 3, 4, ..] => {
            return Err(invalid(
                "this is a zip archive or a workbook; unpack it, or save it as tab-separated text"
                    .into(),
            ));
        }
        _ => return Ok(raw),
    };
    Ok(Box::new(Unpacking { format, decoder, packed_bytes, unpacked_bytes: 0 }))
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

struct Counted(Stream, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Relaxed))
    }
}

/// Adds the mend to a decoder's terse errors, and stops an archive that expands hugely.
struct Unpacking {
    format: &'static str,
    decoder: Stream,
    packed_bytes: Arc<AtomicU64>,
    unpacked_bytes: u64,
}

impl Read for Unpacking {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let format = self.format;
        let count = self.decoder.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => invalid(format!(
                "the {format} data is cut short or damaged ({error}); copy it again"
            )),
        })?;
        self.unpacked_bytes += count as u64;
        if self.unpacked_bytes
            > FREE_EXPANSION_BYTES.max(EXPANSION * self.packed_bytes.load(Relaxed))
        {
            return Err(invalid(format!(
                "the {format} data expands to over {EXPANSION} times its size, as no real text does; if it is meant, unpack it first"
            )));
        }
        Ok(count)
    }
}
