//! Cutting text into records of cells.

use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};

pub(super) struct Record {
    /// Where it starts in its file, counted from 1.
    pub line: usize,
    /// Where it lies in the text.
    pub bytes: Range<usize>,
    /// Not trimmed.
    pub cells: StringRecord,
}

/// The records that are not empty, of a text that starts at `line` of its file.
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
        .from_reader(text.as_bytes());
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
        for skipped in text[start..].split_inclusive('\n').take_while(is_skipped) {
            (start, line) = (start + skipped.len(), line + 1);
        }
        let cells = match delimiter {
            b' ' => buffer.iter().filter(|cell| !cell.trim().is_empty()).collect(),
            _ => buffer.clone(),
        };
        Some(Record { line, bytes: start..reader.position().byte() as usize, cells })
    };
    std::iter::from_fn(next)
        .filter(|record| record.cells.iter().any(|cell| !cell.trim().is_empty()))
}
