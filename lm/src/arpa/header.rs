//! The `\data\` block, and the lines that start sections.

use std::io::BufRead;

use crate::text::{self, LineReader};
use crate::{Error, MAX_ORDER, Result, limits};

/// A line that starts with a backslash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marker {
    Section(usize),
    End,
}

impl Marker {
    pub fn parse(line: &[u8]) -> Option<Self> {
        match std::str::from_utf8(line.trim_ascii()).ok()?.strip_prefix('\\')? {
            "end\\" => Some(Self::End),
            other => other.strip_suffix("-grams:")?.parse().ok().map(Self::Section),
        }
    }
}

pub(super) fn truncated(name: &str) -> Error {
    Error::format(
        name,
        None,
        "the file ends before `\\end\\`, so it was cut short",
        "copy or build it again",
    )
}

/// The format that starts with this line, and how to make ARPA of it. IRSTLM's text formats look
/// like ARPA from there on, but their numbers are not yet probabilities.
fn other_format(line: &[u8]) -> Option<(&'static str, &'static str)> {
    const COMPILE: &str = "convert it with IRSTLM's `compile-lm --text=yes IN OUT`";
    let word = line.split(u8::is_ascii_whitespace).next()?;
    Some(match word {
        b"iARPA" if word == line => ("IRSTLM's intermediate format iARPA", COMPILE),
        b"qARPA" | b"iqARPA" => {
            ("IRSTLM's quantised format qARPA", "use the model that was given to `quantize-lm`")
        }
        b"blmt" | b"blmtI" | b"Qblmt" | b"QblmtI" => ("an IRSTLM binary", COMPILE),
        _ if word.starts_with(b"SRILM_BINARY_NGRAM") => {
            ("a SRILM binary", "convert it with SRILM's `ngram -order N -lm IN -write-lm OUT`")
        }
        _ => return None,
    })
}

/// Reads up to and including `\1-grams:`, and returns the number of n-grams of each order.
pub(super) fn read_counts(lines: &mut LineReader<'_, impl BufRead>) -> Result<Vec<usize>> {
    let name = lines.name;
    let not_arpa = || {
        let fix = "give a pronomix model, an ARPA file or a KenLM binary";
        Error::format(name, None, "not a language model, for it has no `\\data\\` line", fix)
    };
    while let line = lines.next_line()?.ok_or_else(not_arpa)?.trim_ascii()
        && line != b"\\data\\"
    {
        if let Some((format, fix)) = other_format(line) {
            return Err(Error::format(name, None, format!("this is {format}, not ARPA"), fix));
        }
    }

    let mut counts = Vec::new();
    loop {
        let line = lines.next_line()?.ok_or_else(|| truncated(name))?.trim_ascii();
        if line.is_empty() {
            continue;
        }
        if Marker::parse(line) == Some(Marker::Section(1)) && !counts.is_empty() {
            return Ok(counts);
        }
        let order = counts.len() + 1;
        let Some((_, count)) = parse_count(line).filter(|(found, _)| *found == order) else {
            let cause = format!(
                "expected `ngram {order}=<count>` or `\\1-grams:`, found {}",
                text::quoted(line)
            );
            return Err(lines.error(cause, "list the orders from 1 under `\\data\\`"));
        };
        if order > MAX_ORDER {
            return Err(lines
                .error(format!("the order is above {MAX_ORDER}"), "use a model of a lower order"));
        }
        if count > limits::NGRAMS {
            let cause = format!(
                "the header promises over {} {order}-grams, which is the limit",
                limits::NGRAMS
            );
            return Err(lines.error(cause, "correct the header, or prune the model"));
        }
        counts.push(count);
    }
}

fn parse_count(line: &[u8]) -> Option<(usize, usize)> {
    let (order, count) = std::str::from_utf8(line).ok()?.strip_prefix("ngram")?.split_once('=')?;
    Some((order.trim().parse().ok()?, count.split_whitespace().next()?.parse().ok()?))
}
