//! What spreadsheets and editors do to a task file, and what other files are taken for one.

use std::borrow::Cow;

use crate::input::{Lines, compose};
use crate::{Pair, Problem, table_header};

/// What stands between the quotes of a cell, if it is quoted as spreadsheets do.
fn inside_quotes(cell: &str) -> Option<&str> {
    let inside = cell.trim_matches(' ').strip_prefix('"')?.strip_suffix('"')?;
    inside.split("\"\"").all(|piece| !piece.contains('"')).then_some(inside)
}

/// What only the whole of a task file can show.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    /// Quotes are ordinary tokens, so every cell with one must be quoted, and one of them in a
    /// way that tokenised text never is: with a doubled quote, or with a quote that touches a
    /// word outside the source column.
    pub is_quoted: bool,
    /// Whether at least one in a hundred of the lines beyond ASCII has decomposed accents. Fewer
    /// are the corpus's own strays, which stay so that results equal the original programs'.
    pub is_decomposed: bool,
}

impl Dialect {
    /// Errors are left to the reading proper, which reports them in order.
    pub fn survey(lines: Lines) -> Self {
        let (mut lines, mut all_quoted, mut one_certain) = (lines.composing(false), true, false);
        let (mut beyond_ascii, mut decomposed) = (0usize, 0usize);
        loop {
            let line = match lines.next_line() {
                Ok(Some(line)) => line,
                Err(crate::Error::Line { .. }) => continue,
                Ok(None) | Err(_) => break,
            };
            beyond_ascii += usize::from(!line.is_ascii());
            decomposed += usize::from(matches!(compose(line), Cow::Owned(_)));
            if all_quoted && line.contains('"') {
                for (column, cell) in
                    line.split('\t').enumerate().filter(|(_, cell)| cell.contains('"'))
                {
                    let inside = inside_quotes(cell);
                    all_quoted &= inside.is_some();
                    one_certain |= inside.is_some_and(|inside| {
                        inside.contains('"') || (column != 2 && !inside.starts_with(' '))
                    });
                }
            }
        }
        Self {
            is_quoted: all_quoted && one_certain,
            is_decomposed: decomposed > 0 && 100 * decomposed >= beyond_ascii,
        }
    }
}

/// A line without the quoting of its cells.
pub(crate) fn unquote(line: &str) -> String {
    let plain = |cell| {
        inside_quotes(cell)
            .map_or(Cow::Borrowed(cell), |inside| inside.replace("\"\"", "\"").into())
    };
    line.split('\t').map(plain).collect::<Vec<_>>().join("\t")
}

/// Whether a first line names the columns: five titles, none of them tagged words or links.
pub(crate) fn is_header(line: &str) -> bool {
    let is_title = |cell: &&str| {
        cell.contains(char::is_alphabetic) && !cell.contains('|') && !cell.contains("REPLACE_")
    };
    line.split('\t').take(5).filter(is_title).count() == 5
}

/// Whether a word is a usual title of an id file.
pub(crate) fn is_id_title(word: &str) -> bool {
    const TITLES: [&str; 9] =
        ["id", "ids", "doc", "docid", "docids", "document", "documentid", "talk", "talkid"];
    TITLES.contains(&word.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "").as_str())
}

/// Whether a first line is the title of an id file, rather than the id of its first document.
pub(super) fn is_id_header(lines: &mut Lines) -> bool {
    let mut id = |skipped| Some(lines.peek(skipped)?.split_ascii_whitespace().next()?.to_owned());
    id(0).is_some_and(|first| is_id_title(&first) && Some(first) != id(1))
}

/// The problem of a line that belongs to another kind of file, if it does.
pub(super) fn other_kind(line: &str) -> Option<Problem> {
    const SWAPPED: &str = "give a task file here: are the arguments swapped?";
    let is_class = |word: &str| Pair::builtins().any(|pair| pair.class(word).is_some());
    let columns = line.split('\t').count();
    let (kind, fix) = match line.trim() {
        "" => return None,
        text if text.starts_with("# ") && columns == 1
            || text.starts_with("1\t") && columns == 10 =>
        {
            ("CoNLL-U", "make a task file of it with `pronomix extract`")
        }
        "\\data\\" => ("an ARPA file", SWAPPED),
        text if table_header::is_header(text) => ("a posterior table", SWAPPED),
        text if columns == 1 && text.split(' ').take(9).all(is_class) => {
            ("a prediction file", SWAPPED)
        }
        text if columns == 1 && [",,", ";;"].iter().any(|start| text.starts_with(start)) => {
            ("CSV", "save it with tabs between the columns")
        }
        _ => return None,
    };
    Some(Problem::new(format!("this looks like {kind}"), fix))
}
