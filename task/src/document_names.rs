//! What the documents of a task file are called.

use std::io::{Cursor, Read};

use crate::input::{self, Lines};
use crate::{Error, Pair, Result, TaskFile};

/// The id of each document, in order. One that has none gets its number.
pub fn document_names(file: &TaskFile, pair: &Pair) -> Result<Vec<String>> {
    let (mut starts, mut last_with_text) = (Vec::new(), 0);
    for sentence in file.sentences(pair)? {
        let sentence = sentence?;
        if sentence.starts_document {
            starts.push((sentence.line, sentence.document_id().map(str::to_owned)));
        }
        if sentence.source().len() > 0 {
            last_with_text = sentence.line;
        }
    }
    let ids = id_lines(file)?;
    // The file has been checked, so that one line too many is a header.
    let has_header = ids.len() > last_with_text && ids.first() != ids.get(1);
    let name = |(number, (line, own)): (usize, (usize, Option<String>))| {
        let id = ids.get(line - 1 + usize::from(has_header)).cloned().flatten();
        id.or(own).unwrap_or_else(|| number.to_string())
    };
    Ok((1..).zip(starts).map(name).collect())
}

/// The first field of each line of the id file, up to the last that has one.
fn id_lines(file: &TaskFile) -> Result<Vec<Option<String>>> {
    let (mut ids, mut bytes) = (Vec::new(), Vec::new());
    if let Some((path, raw)) = file.raw_parts().nth(1) {
        let text = raw?.read_to_end(&mut bytes).and_then(|_| input::decode(Cursor::new(bytes)));
        let mut lines = Lines::new(path, text.map_err(Error::reading(path))?);
        while let Some(line) = lines.next_line()? {
            ids.push(line.split_ascii_whitespace().next().map(str::to_owned));
        }
    }
    ids.truncate(ids.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
    Ok(ids)
}
