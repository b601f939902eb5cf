//! Cutting a table into cells, as spreadsheets, pandas, NumPy and R write it.

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::file::saved::{COMMENT_MARKS, is_table_header, table_delimiter};
use crate::input::Lines;
use crate::{Problem, Result};

/// The header is looked for among so many lines.
const TITLE_LINES: usize = 20;

/// The number of lines above the header, such as a title or a spreadsheet's `sep=;`.
pub(super) fn find_header(lines: &mut Lines) -> Option<usize> {
    // A title or a comment may well speak of lines and gaps, so a plainer header comes first,
    // and of several comments the last.
    let ranked = (0..TITLE_LINES).filter_map(|above| {
        let line = lines.peek(above).filter(|line| is_table_header(line))?;
        let is_comment = line.starts_with(COMMENT_MARKS);
        let distance = if is_comment { TITLE_LINES - above } else { above };
        Some((is_comment, table_delimiter(line) == b' ', distance, above))
    });
    ranked.min().map(|(.., above)| above)
}

/// The header and then the rows, each with the number of its line.
pub(crate) fn read(lines: &mut Lines, most_bytes: usize) -> Result<Vec<(usize, StringRecord)>> {
    let above = find_header(lines).unwrap_or(0);
    let text = lines.rest(most_bytes)?;
    let mut parts = text.splitn(above + 2, '\n').skip(above);
    let (header, body) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    // NumPy makes a comment of the header, and does not give it the rows' delimiter.
    let header = header.trim_start_matches(COMMENT_MARKS).trim_start_matches(' ');
    let first_row = body.lines().find(|line| !line.starts_with('#') && !line.trim().is_empty());
    let delimiters = [table_delimiter(header), b';', b'\t', b',', b' '];
    let is_used = |delimiter: &u8| first_row.is_some_and(|row| row.as_bytes().contains(delimiter));
    let delimiter = delimiters.into_iter().find(is_used).unwrap_or(b',');

    let header = split(header, delimiters[0], above);
    let records = header.chain(split(body, delimiter, above + 1)).collect::<csv::Result<Vec<_>>>();
    let mut records = records
        .map_err(|error| Problem::new(error.to_string(), "save it as CSV").in_file(lines.path()))?;
    // Appending to a table repeats its header.
    if let Some((line, header)) = records.first().cloned() {
        records.retain(|(at, cells)| *at == line || *cells != header);
    }
    Ok(records)
}

/// The records that are not empty, of a text that has so many lines above it.
fn split(
    text: &str,
    delimiter: u8,
    above: usize,
) -> impl Iterator<Item = csv::Result<(usize, StringRecord)>> {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .comment(Some(b'#'));
    // Only R separates quoted cells by spaces, and it writes a quote inside one as `\"`.
    builder.escape((delimiter == b' ').then_some(b'\\'));
    let numbered = move |record: StringRecord| {
        // The reader's position lies before any empty lines and comments that it skipped.
        let (line, start) = record.position().map_or((1, 0), |at| (at.line(), at.byte() as usize));
        let skipped = text[start..]
            .lines()
            .take_while(|line| line.is_empty() || line.starts_with('#'))
            .count();
        let cells = match delimiter {
            b' ' => record.iter().filter(|cell| !cell.is_empty()).collect(),
            _ => record,
        };
        (above + line as usize + skipped, cells)
    };
    let is_empty = |record: &StringRecord| record.iter().all(str::is_empty);
    let records = builder.from_reader(text.as_bytes()).into_records();
    records
        .filter(move |record| !record.as_ref().is_ok_and(is_empty))
        .map(move |record| record.map(numbered))
}
