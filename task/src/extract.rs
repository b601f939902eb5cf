//! Making a task file from parsed parallel text: CoNLL-U for both sides, and their alignment.

mod alignment;
mod apostrophes;
mod documents;
mod inversion;
mod rules;

use std::io::Write;

use crate::annotation::Annotation;
use crate::conllu::{self, Parsed};
use crate::input::Lines;
use crate::output::{Output, is_closed_pipe, is_stream};
use crate::{Error, Pair, Problem, Result, Sentence};
use documents::Documents;
pub use {alignment::BETWEEN_DOCUMENTS, inversion::class_in};

/// The words of each sentence of a CoNLL-U file, which are what links count.
pub fn forms(mut lines: Lines) -> Result<Vec<Vec<String>>> {
    let sentences = std::iter::from_fn(|| conllu::next(&mut lines).transpose());
    sentences.map(|parsed| Ok(parsed?.words.into_iter().map(|word| word.form).collect())).collect()
}

/// The three files of a parallel text.
pub struct Corpus {
    /// The source sentences, with forms and dependency labels.
    pub source: Lines,
    /// The target sentences, with forms, lemmas and universal tags.
    pub target: Lines,
    /// One line of Pharaoh links for each sentence pair.
    pub alignment: Lines,
}

/// What was extracted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extracted {
    /// The sentence pairs.
    pub sentences: usize,
    /// The documents; text before the first `newdoc` is one.
    pub documents: usize,
    /// The source pronouns, subjects or not.
    pub pronouns: usize,
    /// The gaps.
    pub gaps: usize,
}

impl Extracted {
    /// Why there is no gap, if there is none.
    pub fn warning(&self, pair: &Pair) -> Option<String> {
        let (pronouns, subjects) =
            (pair.source_pronouns().join(", "), pair.extraction().subjects.join(", "));
        (self.gaps == 0).then(|| match self.pronouns {
            0 => format!("no gap was found, as the source has none of the pronouns {pronouns}: are the pair and the sides the right ones?"),
            count => format!("no gap was found, as none of the {count} source pronouns is labelled {subjects}: is the source parsed, and with these labels?"),
        })
    }
}

impl Corpus {
    /// Writes each sentence pair to `task`, and its document's id to `ids`.
    pub fn extract(
        self,
        pair: &Pair,
        task: &mut Output,
        ids: Option<&mut Output>,
    ) -> Result<Extracted> {
        self.extract_with_warnings(pair, task, ids).map(|(extracted, _)| extracted)
    }

    /// Like [`Corpus::extract`], and says what looks wrong with the result.
    pub fn extract_with_warnings(
        self,
        pair: &Pair,
        task: &mut Output,
        ids: Option<&mut Output>,
    ) -> Result<(Extracted, Vec<String>)> {
        self.cut(pair, false, task, ids)
    }

    /// The same. If it `keeps_forms`, the target has its words in place of their lemmas.
    pub fn cut(
        mut self,
        pair: &Pair,
        keeps_forms: bool,
        task: &mut Output,
        mut ids: Option<&mut Output>,
    ) -> Result<(Extracted, Vec<String>)> {
        if pair.source_pronouns().is_empty() {
            let cause = format!(
                "{} has no source pronouns, and null subjects cannot be extracted",
                pair.name()
            );
            return Err(Problem::new(cause, "list them under `source_pronouns`")
                .in_file(self.source.path()));
        }
        // A file must become whole, even if the other output's reader leaves.
        let has_file = ids.iter().chain([&task]).any(|out| !is_stream(out.path()));
        let write = |out: &mut Output, line: &str| match writeln!(out, "{line}") {
            Err(error) if has_file && is_closed_pipe(&error) => Ok(()),
            written => written.map_err(Error::writing(out.path())),
        };
        let (mut extracted, mut documents) = (Extracted::default(), Documents::default());
        let mut annotation = Annotation::default();
        while let Some((source, mut target, mut links)) = self.next_pair(extracted.sentences + 1)? {
            let id = documents.enter([&source, &target]);
            extracted.sentences += 1;
            extracted.pronouns +=
                source.words.iter().filter_map(|word| pair.source_pronoun(&word.form)).count();
            inversion::separate(pair, &mut target.words, &mut links);
            for word in target.words.iter_mut().filter(|_| keeps_forms) {
                word.lemma.clone_from(&word.form);
            }
            let line = rules::apply(pair, &source.words, target.words, links);
            let mut sentence = Sentence::parse(&line, Some(pair))
                .map_err(|problem| problem.at_line(self.source.path(), source.line))?;
            sentence.line = extracted.sentences;
            extracted.gaps += sentence.gaps().len();
            annotation.add(&sentence, Some(pair));
            write(task, &line)?;
            ids.iter_mut().try_for_each(|ids| write(ids, id))?;
        }
        extracted.documents = documents.count;
        let mut warnings = annotation.warnings(task.path().display(), Some(pair));
        warnings.extend(extracted.warning(pair));
        Ok((extracted, warnings))
    }

    /// The sentence pair `number` and its links; `None` if all three files have ended.
    fn next_pair(&mut self, number: usize) -> Result<Option<(Parsed, Parsed, alignment::Links)>> {
        let sides = (conllu::next(&mut self.source)?, conllu::next(&mut self.target)?);
        let (ended, other, name) = match sides {
            (Some(source), Some(target)) => {
                let name = source.name(number);
                match alignment::next(
                    &mut self.alignment,
                    &name,
                    source.words.len(),
                    target.words.len(),
                )? {
                    Some(links) => return Ok(Some((source, target, links))),
                    None => (&self.alignment, &self.source, name),
                }
            }
            (Some(source), None) => (&self.target, &self.source, source.name(number)),
            (None, Some(target)) => (&self.source, &self.target, target.name(number)),
            (None, None) if self.alignment.next_text()?.is_none() => return Ok(None),
            (None, None) => {
                (&self.source, &self.alignment, format!("sentence {}", self.alignment.number()))
            }
        };
        let cause = format!("the file ends before {name} of {}", other.path().display());
        let fix = "give files with the same sentences, and keep the parser from splitting or joining them";
        Err(Problem::new(cause, fix).in_file(ended.path()))
    }
}
