//! Map files: `observed hidden1 [weight1] hidden2 [weight2] …`.

use std::io::BufRead;

use rustc_hash::FxHashMap;

use crate::text::{self, LineReader};
use crate::{Error, Result, limits};

/// Stands for log10 of a weight of zero: it loses to any path, and keeps the arithmetic finite.
pub(super) const IMPOSSIBLE: f64 = -10_000.0;

/// A hidden word that an observed one may stand for.
#[derive(Clone, Debug)]
pub(super) struct Alternative {
    pub word: Box<[u8]>,
    pub log10: f64,
}

/// The hidden words that each observed word may stand for.
pub struct Map {
    entries: FxHashMap<Box<[u8]>, Vec<Alternative>>,
    warning: Option<String>,
}

impl Map {
    /// Reads a map whose weights are probabilities, or log10 with `log_map`. The symbols `<s>`,
    /// `</s>` and `<unk>` stand for themselves unless it says otherwise.
    pub fn read(reader: impl BufRead, name: &str, log_map: bool) -> Result<Self> {
        let mut entries = FxHashMap::default();
        let (mut lines, mut first_repeat, mut repeats) = (LineReader::new(reader, name), None, 0);
        while let Some((observed, alternatives)) = next_entry(&mut lines, log_map)? {
            if entries.contains_key(&observed) {
                first_repeat.get_or_insert_with(|| (lines.number, text::quoted(&observed)));
                repeats += 1;
            }
            entries.insert(observed, alternatives);
        }
        for symbol in [&b"<s>"[..], b"</s>", b"<unk>"] {
            let itself = || vec![Alternative { word: symbol.into(), log10: 0.0 }];
            entries.entry(symbol.into()).or_insert_with(itself);
        }
        let warning = first_repeat.map(|(line, word)| {
            format!(
                "{name}:{line}: a second line for {word} replaces the first, as in SRILM ({repeats} \
                 in all); put all its hidden words on one line"
            )
        });
        Ok(Self { entries, warning })
    }

    /// What to say of words that have several lines.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// The alternatives of a word, and whether it is in the map; if not, those of `<unk>`.
    pub(super) fn get(&self, observed: &[u8]) -> (&[Alternative], bool) {
        let unknown = || (&self.entries[&b"<unk>"[..]][..], false);
        self.entries.get(observed).map_or_else(unknown, |found| (&found[..], true))
    }
}

/// The cause and the fix.
type BadLine = (String, &'static str);

/// A word given again replaces its earlier weight.
fn put(alternatives: &mut Vec<Alternative>, new: Alternative) -> std::result::Result<(), BadLine> {
    match alternatives.iter_mut().find(|old| old.word == new.word) {
        Some(old) => *old = new,
        None => alternatives.push(new),
    }
    if alternatives.len() > limits::ALTERNATIVES {
        let cause =
            format!("a word has over {} hidden words, which is the limit", limits::ALTERNATIVES);
        return Err((cause, "keep the likely ones"));
    }
    Ok(())
}

/// SRILM's readers pass over blank lines and `##` comments.
pub(super) fn is_skipped(line: &[u8]) -> bool {
    line.starts_with(b"##") || text::words(line).next().is_none()
}

/// An observed word and its alternatives.
pub(super) type MapLine = (Box<[u8]>, Vec<Alternative>);

/// Reads the next line of a map or a text map.
pub(super) fn next_entry(
    lines: &mut LineReader<'_, impl BufRead>,
    log_map: bool,
) -> Result<Option<MapLine>> {
    while let Some(line) = lines.next_line()? {
        if !is_skipped(line) {
            let entry = parse(line, log_map);
            return entry
                .map(Some)
                .map_err(|(cause, fix)| Error::format(lines.name, lines.number, cause, fix));
        }
    }
    Ok(None)
}

fn parse(line: &[u8], log_map: bool) -> std::result::Result<MapLine, BadLine> {
    if line.trim_ascii().contains(&b'\r') {
        return Err(("its lines end in a bare CR".to_owned(), "save it with LF or CRLF"));
    }
    let mut fields = text::words(line).peekable();
    let observed = fields.next().unwrap_or_default();
    let mut alternatives = Vec::new();
    while let Some(word) = fields.next() {
        let number = fields.peek().and_then(|field| fast_float2::parse::<f64, _>(field).ok());
        // `inf` and `nan` are words; `-inf` is a logarithm.
        let weight = number.filter(|weight| *weight < f64::INFINITY).inspect(|_| _ = fields.next());
        let log10 = match weight {
            None => 0.0,
            Some(log10) if log_map => log10,
            Some(weight) if weight >= 0.0 => weight.log10(),
            Some(weight) => {
                return Err((
                    format!("the weight {weight} is negative"),
                    "pass -logmap for log10 weights",
                ));
            }
        };
        put(
            &mut alternatives,
            Alternative { word: word.into(), log10: log10.clamp(IMPOSSIBLE, -IMPOSSIBLE) },
        )?;
    }
    if alternatives.is_empty() {
        let cause = format!("{} has no hidden word", text::quoted(observed));
        return Err((cause, "write lines as: observed hidden1 [weight1] hidden2 [weight2] …"));
    }
    Ok((observed.into(), alternatives))
}
