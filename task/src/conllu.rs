//! CoNLL-U, as UDPipe, Stanza and spaCy write it.

use crate::input::Lines;
use crate::{Problem, Result, limits};

/// A syntactic word. White space inside it has become no-break spaces, which shift no position.
#[derive(Default)]
pub struct Word {
    /// As the text has it.
    pub form: String,
    /// The form, if it has no lemma.
    pub lemma: String,
    pub(crate) has_lemma: bool,
    /// Its universal tag.
    pub upos: String,
    /// Its dependency label.
    pub label: String,
    /// Its governor counted from 1, or 0 for a root; `None` if the text was not parsed.
    pub(crate) head: Option<usize>,
    pub(crate) features: String,
    pub(crate) misc: String,
}

impl Word {
    /// The position of its governor, unless it is a root.
    pub fn governor(&self) -> Option<usize> {
        self.head?.checked_sub(1)
    }

    /// The value of a morphological feature such as `Number`, or of a key in the last column.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let mut all = self.features.split('|').chain(self.misc.split('|'));
        all.find_map(|attribute| attribute.strip_prefix(name)?.strip_prefix('='))
    }

    /// Whether it is a noun or a name.
    pub fn is_noun(&self) -> bool {
        ["NOUN", "PROPN"].contains(&self.upos.as_str())
    }
}

#[derive(Default)]
pub(crate) struct ConlluSentence {
    pub words: Vec<Word>,
    /// The id of the document that starts here; empty if it has none.
    pub document: Option<String>,
    /// The id of the document that it is in, which may be repeated on every sentence.
    pub doc_id: Option<String>,
    id: Option<String>,
    /// The line of the first word.
    pub line: usize,
}

impl ConlluSentence {
    /// What errors call the sentence with this `number` in its file.
    pub fn name(&self, number: usize) -> String {
        match self.id.as_ref().filter(|&id| *id != number.to_string()) {
            Some(id) => format!("sentence {number} (sent_id {id})"),
            None => format!("sentence {number}"),
        }
    }

    fn add_comment(&mut self, comment: &str) {
        let (key, value) = comment.split_once('=').unwrap_or((comment, ""));
        match key.split_whitespace().collect::<Vec<_>>()[..] {
            ["newdoc"] | ["newdoc", "id"] | ["newdoc_id"] => {
                self.document = Some(value.trim().to_owned())
            }
            ["doc_id" | "docid" | "doc-id" | "document_id"] | ["doc" | "document", "id"] => {
                self.doc_id = Some(value.trim().to_owned())
            }
            ["sent_id"] => self.id = Some(value.trim().to_owned()),
            _ => {}
        }
    }

    /// The problem of a line with `count` columns.
    fn wrong_columns(&self, line: &str, count: usize) -> Problem {
        let mut cells = line.split('\t');
        let is_word = cells.next().is_some_and(|id| id.parse() == Ok(self.words.len() + 1));
        let cause = format!("expected the 10 tab-separated columns of CoNLL-U, found {count}");
        match cells.next() {
            Some(form) if is_word && form.trim().is_empty() => Problem::new(
                "the word is a line feed or a tab, as spaCy makes of white space in its input",
                "strip each line and squeeze its white space before parsing",
            ),
            _ if is_word || !self.words.is_empty() => Problem::new(
                cause,
                "have the parser write CoNLL-U, with no tab or line feed in a word",
            ),
            _ => Problem::new(cause, "give a parser's output here: are the arguments swapped?"),
        }
    }

    fn add_word(&mut self, line: &str) -> std::result::Result<(), Problem> {
        let columns: Vec<_> =
            line.trim_end().split('\t').map(|cell| cell.trim_matches(' ')).collect();
        let [id, form, lemma, upos, _, features, head, label, _, misc] = columns[..] else {
            return Err(self.wrong_columns(line, columns.len()));
        };
        // A multiword token stands above its words, and an empty node is no word of the text.
        if id.contains(['-', '.']) {
            return Ok(());
        }
        if id.parse() != Ok(self.words.len() + 1) {
            let cause = format!("expected word {}, found `{id}`", self.words.len() + 1);
            return Err(Problem::new(
                cause,
                "number the words from 1, with a blank line between sentences",
            ));
        }
        if self.words.len() == limits::TOKENS {
            let cause =
                format!("the sentence has over {} words, which is the limit", limits::TOKENS);
            return Err(Problem::new(cause, "split it"));
        }
        let token = |text: &str| {
            if text.is_empty() {
                "_".to_owned()
            } else {
                text.replace(char::is_whitespace, "\u{a0}")
            }
        };
        let has_lemma = !["", "_"].contains(&lemma);
        self.words.push(Word {
            form: token(form),
            lemma: token(if has_lemma { lemma } else { form }),
            has_lemma,
            upos: token(upos),
            label: label.to_owned(),
            head: head.parse().ok(),
            features: features.to_owned(),
            misc: misc.to_owned(),
        });
        Ok(())
    }
}

/// The next sentence. One that has an id but no word stands for an empty line of the text.
pub(crate) fn next(lines: &mut Lines) -> Result<Option<ConlluSentence>> {
    let mut parsed = ConlluSentence::default();
    while let Some(line) = lines.next_line()? {
        if let Some(comment) = line.strip_prefix('#') {
            parsed.add_comment(comment);
        } else if !line.trim().is_empty() {
            parsed.add_word(line).map_err(|problem| lines.error(problem))?;
        } else if !parsed.words.is_empty() || parsed.id.is_some() {
            break;
        }
        if parsed.words.len() <= 1 {
            parsed.line = lines.number();
        }
    }
    Ok(Some(parsed).filter(|parsed| !parsed.words.is_empty() || parsed.id.is_some()))
}
