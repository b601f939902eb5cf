//! Finding a table's header under any titles and comments.

/// The header is looked for in this many lines.
pub(crate) const TITLE_LINES: usize = 20;
/// What NumPy puts before a header, by default and for MATLAB.
const COMMENT_MARKS: [char; 2] = ['#', '%'];

/// The delimiter at which a line has the cells `line` and `gap`, if there is one.
fn delimiter(line: &str) -> Option<u8> {
    let line = line.trim_start_matches(COMMENT_MARKS);
    let names_both = |&by: &u8| {
        let cells = || line.split(char::from(by)).map(|cell| cell.trim().trim_matches('"').trim());
        ["line", "gap"].iter().all(|name| cells().any(|cell| cell.eq_ignore_ascii_case(name)))
    };
    let delimiters: &[u8] = if line.contains([',', ';', '\t']) { b",;\t" } else { b" " };
    delimiters.iter().copied().find(names_both)
}

/// Whether a line is the header of a table.
pub(crate) fn is_header(line: &str) -> bool {
    delimiter(line).is_some()
}

/// The number of lines above the header, the text from its first cell on, and its delimiter.
pub(crate) fn find(text: &str) -> Option<(usize, &str, u8)> {
    let (mut candidates, mut start) = (Vec::new(), 0);
    for (above, line) in text.split_inclusive('\n').take(TITLE_LINES).enumerate() {
        if let Some(delimiter) = delimiter(line) {
            // A title or a comment may well speak of lines and gaps, so a plainer header comes
            // first, and of several comments the last.
            let is_comment = line.starts_with(COMMENT_MARKS);
            let distance = if is_comment { TITLE_LINES - above } else { above };
            candidates.push(((is_comment, delimiter == b' ', distance), above, start, delimiter));
        }
        start += line.len();
    }
    let (_, above, start, delimiter) = candidates.into_iter().min()?;
    Some((
        above,
        text[start..].trim_start_matches(COMMENT_MARKS).trim_start_matches(' '),
        delimiter,
    ))
}
