//! The parses of a task file's source sentences, from CoNLL-U beside it.

use std::ops::Range;

use crate::conllu::{self, ConlluSentence, Word};
use crate::input::Lines;
use crate::{Problem, Result, Sentence};

const SAME_WORDS: &str = "give one sentence for each line of the task file, with the words of \
                          its column 3, as `scripts/parse_task.py` does";

/// A mention that CorefUD's `Entity` marks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    /// What all mentions of the entity have in their document.
    pub id: String,
    /// Such as `person`; may be empty.
    pub class: String,
    /// The mention's words.
    pub span: Range<usize>,
}

/// One source sentence. Its words form a tree, or several.
#[derive(Default)]
pub struct Parse {
    /// One for each source word.
    pub words: Vec<Word>,
    /// The marked mentions.
    pub entities: Vec<Entity>,
}

/// Reads parses in step with the sentences of their task file.
pub struct Parses {
    lines: Lines,
    /// The lines of the task file that have been served.
    served: usize,
    /// A parse that was read for an empty sentence, which parsers leave out.
    ahead: Option<ConlluSentence>,
}

impl Parses {
    pub(crate) fn new(lines: Lines) -> Self {
        Self { lines, served: 0, ahead: None }
    }

    /// The parse of the task file's next sentence. Those of skipped lines are passed over.
    pub fn of(&mut self, sentence: &Sentence) -> Result<Parse> {
        let mut parsed = None;
        while self.served < sentence.line {
            self.served += 1;
            parsed = self.next()?;
        }
        if sentence.source().len() == 0 {
            self.ahead = parsed.filter(|parsed| !parsed.words.is_empty());
            return Ok(Parse::default());
        }
        let line = sentence.line_in_file;
        let Some(ConlluSentence { words, line: first, .. }) = parsed else {
            let cause = format!("the file ends before the parse of the task file's line {line}");
            return Err(Problem::new(cause, SAME_WORDS).in_file(self.lines.path()));
        };
        let entities = check_words(&words, sentence)
            .and_then(|()| check_tree(&words))
            .and_then(|()| entities(&words));
        Ok(Parse {
            entities: entities.map_err(|problem| problem.at_line(self.lines.path(), first))?,
            words,
        })
    }

    fn next(&mut self) -> Result<Option<ConlluSentence>> {
        self.ahead.take().map_or_else(|| conllu::next(&mut self.lines), |parsed| Ok(Some(parsed)))
    }

    /// Refuses parses beyond the task file's last sentence.
    pub(crate) fn finish(mut self) -> Result<()> {
        match self.next()? {
            Some(parsed) => {
                let cause = format!("more sentences than the task file's {}", self.served);
                Err(Problem::new(cause, SAME_WORDS).at_line(self.lines.path(), parsed.line))
            }
            None => Ok(()),
        }
    }
}

fn check_words(words: &[Word], sentence: &Sentence) -> std::result::Result<(), Problem> {
    let form = |at: usize| words.get(at).map(|word| word.form.clone());
    let own = |at| {
        let word = sentence.source_word(at)?;
        Some(crate::input::compose(word).replace(char::is_whitespace, "\u{a0}"))
    };
    match (0..words.len().max(sentence.source().len())).find(|&at| form(at) != own(at)) {
        None => Ok(()),
        Some(at) => {
            let [found, expected] = [form(at), own(at)]
                .map(|word| word.map_or("nothing".into(), |word| format!("`{word}`")));
            let (word, line) = (at + 1, sentence.line_in_file);
            let cause =
                format!("word {word} is {found}, where the task file's line {line} has {expected}");
            Err(Problem::new(cause, SAME_WORDS))
        }
    }
}

/// Every word must lead up to a root.
fn check_tree(words: &[Word]) -> std::result::Result<(), Problem> {
    if let Some(at) = words.iter().position(|word| word.head.is_none_or(|head| head > words.len()))
    {
        let cause = format!("the head of word {} is no word of this sentence, nor 0", at + 1);
        return Err(Problem::new(cause, "give a dependency parser's output"));
    }
    // The word from which each was first reached.
    let mut reached_from = vec![usize::MAX; words.len()];
    for start in 0..words.len() {
        let mut next = Some(start);
        while let Some(at) = next.filter(|&at| reached_from[at] == usize::MAX) {
            (reached_from[at], next) = (start, words[at].governor());
        }
        if let Some(at) = next.filter(|&at| reached_from[at] == start) {
            let cause = format!("the heads of word {} lead back to it", at + 1);
            return Err(Problem::new(cause, "give the root the head 0"));
        }
    }
    Ok(())
}

/// Reads marks such as `(e1-person-2`, `e1)` and `(e2-place-1)`. Each part of a discontinuous
/// mention, `e1[1/2]`, counts as one.
fn entities(words: &[Word]) -> std::result::Result<Vec<Entity>, Problem> {
    let unbalanced = |id: &str| {
        let cause = format!("the brackets of the entity `{id}` do not match within this sentence");
        Problem::new(cause, "open each mention with Entity=(id and close it with Entity=id)")
    };
    let (mut open, mut closed) = (Vec::<Entity>::new(), Vec::new());
    for (at, word) in words.iter().enumerate() {
        for marks in word.attribute("Entity").unwrap_or_default().split_inclusive(')') {
            let mut id = "";
            for (index, mark) in marks.trim_end_matches(')').split('(').enumerate() {
                let mut fields = mark.split('-');
                id = fields.next().and_then(|id| id.split('[').next()).unwrap_or_default();
                if index > 0 {
                    let class = fields.next().unwrap_or_default().to_owned();
                    open.push(Entity { id: id.to_owned(), class, span: at..at });
                }
            }
            if marks.ends_with(')') {
                let last = open.iter().rposition(|entity| entity.id == id);
                let entity = open.remove(last.ok_or_else(|| unbalanced(id))?);
                closed.push(Entity { span: entity.span.start..at + 1, ..entity });
            }
        }
    }
    open.first().map_or(Ok(closed), |entity| Err(unbalanced(&entity.id)))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// Each word is its form, its head and its last column.
    fn parse(words: &str, source: &str) -> Result<Parse> {
        let line = |(id, word): (usize, &str)| {
            let [form, head, misc] = word.split(' ').collect::<Vec<_>>()[..] else { panic!() };
            format!("{id}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t{misc}\n")
        };
        let text: String = (1..).zip(words.split(", ")).map(line).collect();
        let lines = Lines::new(Path::new("p"), Box::new(std::io::Cursor::new(text)));
        Parses::new(lines).of(&Sentence::parse(&format!("\t\t{source}\tx\t"), None).unwrap())
    }

    #[test]
    fn nested_and_adjacent_entities_are_read() {
        let words =
            "its 3 Entity=(e1-thing-3(e2-place-1), old 3 _, roof 0 SpaceAfter=No|Entity=(e3)e1)";
        let found = parse(words, "its old roof").unwrap().entities;
        assert_eq!(
            found.iter().map(|one| (&*one.id, &*one.class, one.span.clone())).collect::<Vec<_>>(),
            [("e2", "place", 0..1), ("e3", "", 2..3), ("e1", "thing", 0..3)]
        );
    }

    #[test]
    fn each_malformed_parse_names_its_cause() {
        for (words, cause) in [
            ("a 0 _, c 1 _", "word 2 is `c`, where the task file's line 1 has `b`"),
            ("a 0 _", "word 2 is nothing"),
            ("a _ _, b _ _", "head of word 1"),
            ("a 0 _, b 3 _", "head of word 2"),
            ("a 2 _, b 1 _", "lead back"),
            ("a 0 Entity=(e1, b 1 _", "entity `e1`"),
            ("a 0 _, b 1 Entity=e2)", "entity `e2`"),
        ] {
            let error = parse(words, "a b").err().unwrap().to_string();
            assert!(error.starts_with("p:1: ") && error.contains(cause), "{error}");
        }
    }
}
