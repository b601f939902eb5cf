//! What the documents of a task file are called.

use crate::{Pair, Result, TaskFile};

/// The id of each document, in order. One that has none gets its number.
pub fn document_names(file: &TaskFile, pair: &Pair) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for sentence in file.sentences(pair)? {
        let sentence = sentence?;
        if sentence.starts_document {
            names.push(sentence.new_document.map_or((names.len() + 1).to_string(), Into::into));
        }
    }
    Ok(names)
}
