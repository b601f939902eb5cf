//! Streams of bytes.

use std::io::{self, BufRead, Cursor, Read};

/// A stream of unpacked bytes without a byte-order mark.
pub type Reader = Box<dyn BufRead + Send>;

pub(super) type Stream = Box<dyn Read + Send>;

/// The first bytes of a stream, and the whole stream again.
pub(super) fn sniff(mut stream: Stream, count: u64) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}
