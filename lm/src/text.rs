//! Lines, words and numbers, as KenLM and SRILM read and print them.

use std::io::{BufRead, BufReader, Read};

use crate::limits::LINE_BYTES;
use crate::{Error, Result};

/// Splits at space, tab, CR, LF and NUL only: a no-break space is part of a word.
#[inline]
pub(crate) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_space = |&byte: &u8| byte <= b' ' && matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | 0);
    line.split(is_space).filter(|word| !word.is_empty())
}

/// Splits as KenLM's `query` does, which unlike `lmplz` takes all of C's white space.
#[inline]
pub(crate) fn query_words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).filter(|word| !word.is_empty())
}

/// The lines of a block, each with its line feed if it has one.
pub(crate) fn lines(mut block: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || take_lines(&mut block, 0))
}

/// Cuts a block at line ends into pieces of about `size` bytes.
pub(crate) fn pieces(mut block: &[u8], size: usize) -> Vec<&[u8]> {
    std::iter::from_fn(|| take_lines(&mut block, size)).collect()
}

/// Takes `size` bytes from the front of `block`, and the rest of the line that follows them.
fn take_lines<'a>(block: &mut &'a [u8], size: usize) -> Option<&'a [u8]> {
    let size = size.min(block.len());
    let end = memchr::memchr(b'\n', &block[size..]).map_or(block.len(), |at| size + at + 1);
    block.split_off(..end).filter(|taken| !taken.is_empty())
}

/// Reads numbered lines, singly or in blocks, and drops a byte-order mark.
pub(crate) struct LineReader<'a, R> {
    reader: R,
    buffer: Vec<u8>,
    /// The input's name in errors.
    pub name: &'a str,
    /// The number of lines handed out.
    pub number: usize,
}

impl<'a, R: BufRead> LineReader<'a, R> {
    pub fn new(reader: R, name: &'a str) -> Self {
        Self { reader, buffer: Vec::new(), name, number: 0 }
    }

    pub fn next_line(&mut self) -> Result<Option<&[u8]>> {
        self.next_block(0)
    }

    /// Whole lines, at least `size` bytes of them unless the input ends.
    pub fn next_block(&mut self, size: usize) -> Result<Option<&[u8]>> {
        self.buffer.clear();
        self.buffer.reserve(size);
        let last = (self.reader.by_ref().take(size as u64).read_to_end(&mut self.buffer))
            .and_then(|_| {
                self.reader.by_ref().take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.buffer)
            })
            .map_err(Error::reading(self.name))?;
        let mut block = &self.buffer[..];
        let is_first = self.number == 0;
        if is_first {
            block = block.strip_prefix("\u{feff}".as_bytes()).unwrap_or(block);
        }
        let Some((_, before_last)) = block.split_last() else { return Ok(None) };
        self.number += memchr::memchr_iter(b'\n', before_last).count() + 1;
        if is_first && !block.contains(&b'\n') && block.trim_ascii_end().contains(&b'\r') {
            return Err(self.error("its lines end in a bare CR", "save it with LF or CRLF"));
        }
        if last > LINE_BYTES {
            let cause = format!("the line is longer than the limit of {LINE_BYTES} bytes");
            return Err(self.error(cause, "give text whose lines end in LF or CRLF"));
        }
        Ok(Some(block))
    }

    /// An error in the last line handed out.
    pub fn error(&self, cause: impl Into<String>, fix: &str) -> Error {
        Error::format(self.name, self.number, cause, fix)
    }
}

/// Whoever writes to a pipe may wait for an answer before the next line, so these never wait for
/// more than one.
impl<'a, R: Read> LineReader<'a, BufReader<R>> {
    pub fn interactive(reader: R, name: &'a str) -> Self {
        Self::new(BufReader::with_capacity(1 << 20, reader), name)
    }

    /// All the whole lines that have arrived, or else the next one.
    pub fn next_arrived(&mut self) -> Result<Option<&[u8]>> {
        let arrived = self.reader.fill_buf().map_err(Error::reading(self.name))?;
        let before_last_line_feed = memchr::memrchr(b'\n', arrived).unwrap_or(0);
        self.next_block(before_last_line_feed)
    }

    /// Whether such a line can be read without waiting.
    pub fn has_arrived(&self, is_wanted: impl Fn(&[u8]) -> bool) -> bool {
        lines(self.reader.buffer()).any(|line| line.ends_with(b"\n") && is_wanted(line))
    }
}

/// A word or a line for an error message.
pub(crate) fn quoted(text: &[u8]) -> String {
    let shown: String = String::from_utf8_lossy(text.trim_ascii()).chars().take(60).collect();
    format!("`{}`", shown.replace(char::is_control, " "))
}

/// Appends the shortest decimal that reads back as `value`.
#[inline]
pub(crate) fn push_shortest(out: &mut Vec<u8>, value: f32) {
    if value == 0.0 {
        out.push(b'0');
    } else {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value).as_bytes();
        out.extend_from_slice(digits.strip_suffix(b".0").unwrap_or(digits));
    }
}

/// C's `%g`: six significant digits, with an exponent for the very small and the very large.
pub(crate) fn six_digits(value: f64) -> String {
    let trim = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    let scientific = format!("{value:.5e}");
    let parts = scientific
        .split_once('e')
        .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)));
    match parts {
        Some((_, power @ -4..6)) => trim(&format!("{value:.*}", (5 - power) as usize)),
        Some((digits, power)) => format!("{}e{power:+03}", trim(digits)),
        None => scientific,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn six_digits_prints_like_printf() {
        for (value, text) in [
            (0.0, "0"),
            (1.0, "1"),
            (-68.281_249, "-68.2812"),
            (0.000_946_349_1, "0.000946349"),
            (2.3174e-6, "2.3174e-06"),
            (0.999_999_9, "1"),
            (100_000.0, "100000"),
            (-1_234_567.0, "-1.23457e+06"),
        ] {
            assert_eq!(six_digits(value), text);
        }
    }

    #[test]
    fn a_no_break_space_is_part_of_a_word() {
        let found: Vec<_> = words(" a\u{a0}b\tc\0d\r\n".as_bytes()).collect();
        assert_eq!(found, ["a\u{a0}b".as_bytes(), b"c", b"d"]);
    }
}
