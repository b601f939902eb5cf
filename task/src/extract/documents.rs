//! Following the documents that the comments of two CoNLL-U files mark.

use crate::conllu::ConlluSentence;
use crate::file::saved::is_id_title;

#[derive(Default)]
pub(super) struct Documents {
    pub count: usize,
    id: String,
    /// The last `doc_id` of each side.
    doc_ids: [Option<String>; 2],
}

impl Documents {
    /// The id of the document that the next source and target sentence are in.
    pub fn enter(&mut self, sides: [&ConlluSentence; 2]) -> &str {
        let mut names = Vec::new();
        for (side, last) in sides.into_iter().zip(&mut self.doc_ids) {
            names.extend(side.document.as_deref());
            if side.doc_id.is_some() && side.doc_id != *last {
                names.extend(side.doc_id.as_deref());
                last.clone_from(&side.doc_id);
            }
        }
        if !names.is_empty() || self.count == 0 {
            self.count += 1;
            let name = names.into_iter().find(|name| !name.is_empty());
            // Only a change of id starts a document, and the first id must not pass for a header.
            let name = name.map(|name| name.replace(char::is_whitespace, "_"));
            self.id = (name
                .filter(|name| *name != self.id && (self.count > 1 || !is_id_title(name))))
            .unwrap_or_else(|| format!("document-{}", self.count));
        }
        &self.id
    }
}
