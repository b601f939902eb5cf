//! Streams of bytes.

use std::io::{self, BufRead, Cursor, Read};

/// A stream of unpacked bytes without a byte-order mark.
pub type Reader = Box<dyn BufRead + Send>;

pub(super) type Stream = Box<dyn Read + Send>;

/// The first bytes of a stream, and the whole stream again. A whole line is enough, since the
/// writer of a pipe may wait for its answer.
pub(super) fn sniff(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let (mut start, mut piece) = (Vec::new(), [0; 8]);
    while start.len() < piece.len()
        && !start.ends_with(b"\n")
        && let count @ 1.. = stream.read(&mut piece)?
    {
        start.extend(&piece[..count]);
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}
