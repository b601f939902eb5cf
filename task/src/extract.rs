//! Making a task file from parsed parallel text: CoNLL-U for both sides, and their alignment.

mod alignment;
mod apostrophes;
mod documents;
mod inversion;
mod lemmas;
mod rules;

use std::io::Write;
use std::path::Path;

use crate::annotation::Annotation;
use crate::conllu::{self, ConlluSentence};
use crate::input::Lines;
use crate::output::{is_closed_pipe, is_stream};
use crate::{Error, Pair, Problem, Result, Sentence};
pub use alignment::{BETWEEN_DOCUMENTS, Links};
use documents::Documents;
pub use inversion::class_in;
use lemmas::LemmaCounts;

/// The number of sentences whose lemmas are checked together, before any of them is written.
const BATCH_SENTENCES: usize = 1000;

/// The words of each sentence of a CoNLL-U file, which are what links count, and the id of any
/// document that starts there.
pub fn forms(mut lines: Lines) -> Result<Vec<(Vec<String>, Option<String>)>> {
    let (mut found, mut documents) = (Vec::new(), Documents::default());
    while let Some(parsed) = conllu::next(&mut lines)? {
        let before = documents.count;
        let id = documents.enter([&parsed; 2]).to_owned();
        let forms = parsed.words.into_iter().map(|word| word.form).collect();
        found.push((forms, (documents.count > before).then_some(id)));
    }
    Ok(found)
}

/// The links of each sentence pair in a file, given the lengths of the pair's two sides.
pub fn links(mut lines: Lines, lengths: &[[usize; 2]]) -> Result<Vec<Links>> {
    let (mut found, fix) = (Vec::new(), "give one line of links for each sentence pair");
    for (number, &[sources, targets]) in (1..).zip(lengths) {
        let name = format!("sentence {number}");
        let ended = Problem::new(format!("the file ends before {name}"), fix).in_file(lines.path());
        found.push(alignment::next(&mut lines, &name, sources, targets)?.ok_or(ended)?);
    }
    match lines.next_text()? {
        Some(_) => Err(lines
            .error(Problem::new(format!("the text has only {} sentences", lengths.len()), fix))),
        None => Ok(found),
    }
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

/// A writer, and what errors and warnings call it.
pub type NamedWriter<'a> = (&'a Path, &'a mut dyn Write);

/// What the target column of a task file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetWords {
    /// What the pair's systems read: lemmas, unless its target is inflected.
    ForSystems,
    /// The words as they were written.
    Forms,
}

/// What was extracted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extracted {
    /// The sentence pairs.
    pub sentences: usize,
    /// The documents; text before the first `newdoc` is one.
    pub documents: usize,
    /// The gaps.
    pub gaps: usize,
    /// What looks wrong with the result.
    pub warnings: Vec<String>,
}

/// Sentences that wait to be written.
#[derive(Default)]
struct Batch {
    lines: String,
    ids: String,
    lemmas: LemmaCounts,
    /// Where they start in the target's file.
    target_line: usize,
}

/// Why a source with this number of `pronouns` has given no gap.
fn why_no_gap(pair: &Pair, pronouns: usize) -> String {
    let (wanted, subjects) =
        (pair.source_pronouns().join(", "), pair.extraction().subjects.join(", "));
    match pronouns {
        0 => format!(
            "no gap was found, as the source has none of the pronouns {wanted}: are the pair and the sides the right ones?"
        ),
        _ => format!(
            "no gap was found, as none of the {pronouns} source pronouns is labelled {subjects}: is the source parsed, and with these labels?"
        ),
    }
}

impl Corpus {
    /// Writes each sentence pair to `task`, and its document's id to `ids`. A target without the
    /// lemmas that the pair's systems read is an error.
    pub fn extract(
        mut self,
        pair: &Pair,
        words: TargetWords,
        mut task: NamedWriter<'_>,
        mut ids: Option<NamedWriter<'_>>,
    ) -> Result<Extracted> {
        if pair.source_pronouns().is_empty() {
            let cause = format!(
                "{} has no source pronouns, and null subjects cannot be extracted",
                pair.name()
            );
            return Err(Problem::new(cause, "list them under `source_pronouns`")
                .in_file(self.source.path()));
        }
        // A file must become whole, even if the other output's reader leaves.
        let has_file = !is_stream(task.0) || ids.as_ref().is_some_and(|ids| !is_stream(ids.0));
        let target_name = self.target.path().to_owned();
        let mut write = |batch: Batch, checks_lemmas: bool| {
            if checks_lemmas && words == TargetWords::ForSystems && pair.inflection().is_none() {
                batch
                    .lemmas
                    .check(pair)
                    .map_err(|problem| problem.at_line(&target_name, batch.target_line))?;
            }
            let write = |(name, out): &mut NamedWriter<'_>, text: &str| match out
                .write_all(text.as_bytes())
            {
                Err(error) if has_file && is_closed_pipe(&error) => Ok(()),
                written => written.map_err(Error::writing(name)),
            };
            write(&mut task, &batch.lines)?;
            ids.iter_mut().try_for_each(|ids| write(ids, &batch.ids))
        };
        let (mut extracted, mut documents) = (Extracted::default(), Documents::default());
        let (mut annotation, mut batch, mut pronouns) =
            (Annotation::default(), Batch::default(), 0);
        while let Some((source, mut target, mut links)) = self.next_pair(extracted.sentences + 1)? {
            let id = documents.enter([&source, &target]);
            if extracted.sentences % BATCH_SENTENCES == 0 {
                batch.target_line = target.line;
            }
            batch.lemmas.add(&target.words);
            extracted.sentences += 1;
            pronouns +=
                source.words.iter().filter_map(|word| pair.source_pronoun(&word.form)).count();
            inversion::separate(pair, &mut target.words, &mut links);
            if words == TargetWords::Forms {
                target.words.iter_mut().for_each(|word| word.lemma.clone_from(&word.form));
            }
            let line = rules::apply(pair, &source.words, target.words, links);
            let mut sentence = Sentence::parse(&line, Some(pair))
                .map_err(|problem| problem.at_line(self.source.path(), source.line))?;
            sentence.line = extracted.sentences;
            extracted.gaps += sentence.gaps().len();
            annotation.add(&sentence, Some(pair));
            batch.lines.extend([&line, "\n"]);
            batch.ids.extend([id, "\n"]);
            if extracted.sentences % BATCH_SENTENCES == 0 {
                write(std::mem::take(&mut batch), true)?;
            }
        }
        // The last few sentences of a long text say little about it.
        write(batch, extracted.sentences < BATCH_SENTENCES)?;
        extracted.documents = documents.count;
        extracted.warnings = annotation.warnings(task.0.display(), Some(pair));
        extracted.warnings.extend((extracted.gaps == 0).then(|| why_no_gap(pair, pronouns)));
        Ok(extracted)
    }

    /// The sentence pair `number` and its links; `None` if all three files have ended.
    fn next_pair(
        &mut self,
        number: usize,
    ) -> Result<Option<(ConlluSentence, ConlluSentence, Links)>> {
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
