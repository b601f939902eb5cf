//! Streaming the sentences of a task file together with their document ids.

use super::saved;
use crate::input::Lines;
use crate::{Error, Pair, Problem, Result, Sentence};

const ONE_ID_A_LINE: &str = "give one document id for each line of the task file";

pub(super) struct Parser<'a> {
    pair: Option<&'a Pair>,
    lines: Lines,
    ids: Option<Lines>,
    is_quoted: bool,
    /// The lines before the first sentence: 1 for a header.
    above: usize,
    /// The number of the last line handled, which is behind `lines` after blank ones.
    number: usize,
    /// The line after blank ones, which had to be read to know that they are not the file's end.
    waiting: Option<Result<String>>,
    document: Option<String>,
    starts_document: bool,
    /// The first bad line and their number, if they are passed over.
    skipped: Option<(Option<Error>, usize)>,
    finished: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn new(
        pair: Option<&'a Pair>,
        mut lines: Lines,
        mut ids: Option<Lines>,
        is_quoted: bool,
        skips_bad_lines: bool,
    ) -> Result<Self> {
        let is_header = |line: &str| saved::is_header(line) && saved::other_kind(line).is_none();
        if lines.peek(0).is_some_and(is_header) {
            lines.next_line()?;
        }
        if let Some(ids) = &mut ids
            && saved::is_id_header(ids)
        {
            ids.next_line()?;
        }
        Ok(Self {
            pair,
            above: lines.number(),
            number: lines.number(),
            lines,
            ids,
            is_quoted,
            waiting: None,
            document: None,
            starts_document: true,
            skipped: skips_bad_lines.then_some((None, 0)),
            finished: false,
        })
    }

    pub fn has_document_ids(&self) -> bool {
        self.document.is_some()
    }

    pub fn skipped(&self) -> Option<(&Error, usize)> {
        self.skipped.as_ref().and_then(|(first, count)| Some((first.as_ref()?, *count)))
    }

    pub fn into_skipped(self) -> Option<(Error, usize)> {
        self.skipped.and_then(|(first, count)| Some((first?, count)))
    }

    fn error(&self, problem: Problem) -> Error {
        problem.at_line(self.lines.path(), self.number)
    }

    /// The next line; `None` if only blank ones are left.
    fn next_line(&mut self) -> Option<Result<String>> {
        self.number += 1;
        if self.waiting.is_none() {
            match self.lines.next_line().transpose()? {
                Ok(line) if is_blank(line) => {}
                line => return Some(line.map(str::to_owned)),
            }
            self.waiting = Some(self.lines.next_text().transpose()?.map(str::to_owned));
        }
        match &self.waiting {
            Some(Ok(_) | Err(Error::Line { .. })) if self.number < self.lines.number() => {
                let next = self.waiting.as_ref().and_then(|line| line.as_deref().ok());
                let blank = || {
                    Problem::new("a blank line between sentences", "remove it, and its document id")
                };
                let is_first = self.number == self.above + 1;
                Some(Err(self.error(
                    next.filter(|_| is_first).and_then(saved::other_kind).unwrap_or_else(blank),
                )))
            }
            _ => self.waiting.take(),
        }
    }

    fn parse(&self, line: String) -> Result<Sentence> {
        let line = if self.is_quoted { saved::unquote(&line) } else { line };
        let is_first = self.number == self.above + 1;
        let sentence = Sentence::parse(&line, self.pair).map_err(|problem| {
            self.error(is_first.then(|| saved::other_kind(&line)).flatten().unwrap_or(problem))
        })?;
        if self.skipped.is_some() && sentence.is_blind() {
            return Err(self.error(Problem::new("gaps without gold classes", "fill column 1")));
        }
        Ok(sentence)
    }

    /// Takes the id of the line at hand. An empty sentence or a bad line needs none.
    fn follow_documents(&mut self, sentence: Option<&Sentence>) -> Result<()> {
        let id = match &mut self.ids {
            None => sentence.and_then(Sentence::document_id),
            Some(ids) => {
                let number = ids.number() + 1;
                let id = ids.next_line()?.and_then(|line| line.split_ascii_whitespace().next());
                if id.is_none() && sentence.is_some_and(|sentence| sentence.source().len() > 0) {
                    let cause = format!(
                        "no id for line {} of {}",
                        self.number,
                        self.lines.path().display()
                    );
                    return Err(Problem::new(cause, ONE_ID_A_LINE).at_line(ids.path(), number));
                }
                enter(id, &mut self.document, &mut self.starts_document);
                return Ok(());
            }
        };
        enter(id, &mut self.document, &mut self.starts_document);
        Ok(())
    }

    /// Only blank lines may follow the last id.
    fn check_end(&mut self) -> Result<()> {
        if let Some(ids) = &mut self.ids
            && ids.next_text()?.is_some()
        {
            let (count, path) = (self.number - self.above - 1, self.lines.path().display());
            let cause = format!("more ids than the {count} lines of {path}");
            return Err(ids.error(Problem::new(cause, ONE_ID_A_LINE)));
        }
        Ok(())
    }

    /// The outer error is final, and the inner one is a bad line.
    fn read(&mut self) -> Result<Option<Result<Sentence>>> {
        let Some(line) = self.next_line() else { return self.check_end().map(|()| None) };
        let sentence = match line.and_then(|line| self.parse(line)) {
            Err(error @ (Error::Io { .. } | Error::File { .. })) => return Err(error),
            sentence => sentence,
        };
        self.follow_documents(sentence.as_ref().ok())?;
        Ok(Some(sentence.map(|mut sentence| {
            (sentence.line, sentence.line_in_file) = (self.number - self.above, self.number);
            sentence.starts_document = std::mem::take(&mut self.starts_document);
            sentence.new_document =
                self.document.as_deref().filter(|_| sentence.starts_document).map(Into::into);
            sentence
        })))
    }
}

fn enter(id: Option<&str>, document: &mut Option<String>, starts_document: &mut bool) {
    if id.is_some() && id != document.as_deref() {
        (*document, *starts_document) = (id.map(str::to_owned), true);
    }
}

/// A line of four tabs is not blank: it is an empty sentence pair.
fn is_blank(line: &str) -> bool {
    line.trim().is_empty() && line.matches('\t').count() < 4
}

impl Iterator for Parser<'_> {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.finished {
            match (self.read(), &mut self.skipped) {
                (Ok(Some(Err(error))), Some((first, count))) => {
                    first.get_or_insert(error);
                    *count += 1;
                }
                (Ok(Some(sentence)), _) => return Some(sentence),
                (end, _) => {
                    self.finished = true;
                    return end.err().map(Err);
                }
            }
        }
        None
    }
}
