//! From bytes to Unicode: UTF-16, legacy encodings and decomposed accents.

use std::borrow::Cow;
use std::io::{self, BufRead, Cursor, Read};
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::stream::{Reader, Stream, sniff};
use crate::Problem;
use crate::limits::LINE_BYTES;

static FALLBACK: OnceLock<&'static Encoding> = OnceLock::new();

/// From now on in this process, a line that is not UTF-8 is read in the encoding called `label`,
/// such as `latin1`. Lines in UTF-8 stay as they are, so both kinds of file can be given at once.
pub fn fall_back_to(label: &str) -> Result<(), Problem> {
    let spellings =
        [label.replace('_', "-"), label.replace(['-', '_'], ""), label.replace("roman", "")];
    let known = |label: &String| Encoding::for_label_no_replacement(label.as_bytes());
    let fix = "name one such as latin1, cp1250 or koi8-r";
    let unknown = || Problem::new(format!("`{label}` is not an encoding"), fix);
    let encoding = spellings.iter().find_map(known).ok_or_else(unknown)?;
    // UTF-16 is recognised by content, before a file is cut into lines.
    if encoding.is_ascii_compatible() && *FALLBACK.get_or_init(|| encoding) != encoding {
        return Err(Problem::new("another encoding is in use", "choose one for the whole process"));
    }
    Ok(())
}

/// The name of the encoding that [`fall_back_to`] has set.
pub fn fallback() -> Option<&'static str> {
    FALLBACK.get().map(|encoding| encoding.name())
}

/// Drops a byte-order mark, and turns UTF-16 into UTF-8. Without a mark, UTF-16 shows in that
/// every second one of the first bytes is zero.
pub(super) fn from_utf16(stream: Stream) -> io::Result<Stream> {
    let (start, stream) = sniff(stream)?;
    let unmarked = match start[..] {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ if Encoding::for_bom(&start).is_some() => None,
        _ => return Ok(stream),
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(builder.encoding(unmarked).utf8_passthru(true).strip_bom(true).build(stream)))
}

pub(super) fn decode(line: &[u8]) -> Result<Cow<'_, str>, Problem> {
    str::from_utf8(line).map(Cow::Borrowed).or_else(|error| {
        let cause = || format!("byte {} of the line is not UTF-8", error.valid_up_to() + 1);
        let fix =
            "if the file is Latin-1, pass --encoding latin1; otherwise name its encoding there";
        let decode = |other: &&'static Encoding| {
            other.decode_without_bom_handling_and_without_replacement(line)
        };
        FALLBACK.get().and_then(decode).ok_or_else(|| Problem::new(cause(), fix))
    })
}

/// The text in Unicode's composed form, NFC.
pub fn compose(text: &str) -> Cow<'_, str> {
    // No character below U+0300 is ever changed, and 0xCC is the first byte of that one.
    match text.bytes().max() < Some(0xcc) || is_nfc(text) {
        true => Cow::Borrowed(text),
        false => Cow::Owned(text.nfc().collect()),
    }
}

/// Prepares text for the n-gram tools, which take words as bytes: each word is decoded and
/// composed as in a task file, unless that is impossible or `keeps` says so.
pub fn composing(reader: Reader, keeps: impl Fn(&[u8]) -> bool) -> impl BufRead {
    io::BufReader::new(Composing(reader, keeps, Cursor::default()))
}

/// The reader, the words to keep, and the lines that are ready.
struct Composing<F>(Reader, F, Cursor<Vec<u8>>);

impl<F: Fn(&[u8]) -> bool> Read for Composing<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(reader, keeps, ready) = self;
        if ready.fill_buf()?.is_empty() {
            // All the lines that have arrived, or else the next one.
            let arrived = reader.fill_buf()?.iter().rposition(|&byte| byte == b'\n');
            let mut lines = vec![0; arrived.unwrap_or(0)];
            reader.read_exact(&mut lines)?;
            reader.take(LINE_BYTES as u64).read_until(b'\n', &mut lines)?;
            let word = |word: &[u8]| match decode(word) {
                Ok(text) if !keeps(word.trim_ascii_end()) => compose(&text).as_bytes().to_vec(),
                _ => word.to_vec(),
            };
            if !str::from_utf8(&lines).is_ok_and(|text| compose(text) == text) {
                lines = lines.split_inclusive(u8::is_ascii_whitespace).flat_map(word).collect();
            }
            *ready = Cursor::new(lines);
        }
        ready.read(buffer)
    }
}
