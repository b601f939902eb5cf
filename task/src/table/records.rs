//! Cutting text into records of cells.

use std::io::Read;
use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};

pub(super) struct Record {
    /// Where it starts in its file, counted from 1.
    pub line: usize,
    /// Where it lies in the text.
    pub bytes: Range<usize>,
    /// Not trimmed.
    pub cells: StringRecord,
    /// Whether the text ends inside one of its quoted cells.
    pub is_unclosed: bool,
}

/// The records that are not empty, of whole lines that start at `line` of its file.
pub(super) fn split(
    text: &str,
    line: usize,
    delimiter: u8,
    skips_comments: bool,
) -> impl Iterator<Item = Record> {
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .comment(skips_comments.then_some(b'#'))
        // Only R separates quoted cells by spaces, and it writes a quote inside one as `\"`.
        .escape((delimiter == b' ').then_some(b'\\'))
        // The library accepts an open quote at the end. Only that takes in a line after the text.
        .from_reader(text.as_bytes().chain(&b"end\n"[..]));
    let is_skipped = move |line: &&str| *line == "\n" || skips_comments && line.starts_with('#');
    let mut buffer = StringRecord::new();
    let next = move || {
        let (mut start, mut line) =
            (reader.position().byte() as usize, line + reader.position().line() as usize - 1);
        reader
            .read_record(&mut buffer)
            .expect("rows of any length are read from UTF-8 in memory")
            .then_some(())?;
        // The reader's position lay before any empty lines and comments that it skipped.
        for skipped in text.get(start..)?.split_inclusive('\n').take_while(is_skipped) {
            (start, line) = (start + skipped.len(), line + 1);
        }
        let cells = match delimiter {
            b' ' => buffer.iter().filter(|cell| !cell.trim().is_empty()).collect(),
            _ => buffer.clone(),
        };
        let end = reader.position().byte() as usize;
        let bytes = start..end.min(text.len());
        (start < text.len()).then_some(Record { line, bytes, cells, is_unclosed: end > text.len() })
    };
    std::iter::from_fn(next)
        .filter(|record| record.cells.iter().any(|cell| !cell.trim().is_empty()))
}
