//! Mistakes in preparing a text, which would otherwise pass for bad translation.

use pronomix_task::{Error, Problem};

use super::document::{Line, Text};
use super::step::{Slip, find_slip};
use crate::translations::language::Language;

/// What BPE, SentencePiece, WordPiece and others put after a piece of a word, and before one.
const SUBWORD_MARKS: [&[&str]; 2] = [&["@@ ", "￭", "</w>"], &["▁", " ##", "Ġ", "￭"]];
/// In a text of this many words, at least one in twenty is among its language's common words.
const ENOUGH_WORDS: usize = 100;

/// The first mistake in a text, which is a translation if it has a `source`.
pub(crate) fn check(text: &Text, language: &Language, source: Option<&Text>) -> Result<(), Error> {
    let found = subword_mark(text)
        .or_else(|| other_language(text, language))
        .or_else(|| out_of_step(text, source?));
    found.map_or(Ok(()), |(line, problem)| Err(problem.at_line(&text.path, line.number)))
}

fn subword_mark(text: &Text) -> Option<(&Line, Problem)> {
    text.lines.iter().find_map(|line| {
        let (written, [after, before]) = (&line.written, SUBWORD_MARKS);
        let follows_letter = |mark: &&&str| {
            written
                .match_indices(**mark)
                .any(|(at, _)| written[..at].ends_with(char::is_alphabetic))
        };
        let precedes_letter = |mark: &&&str| {
            written.split(**mark).skip(1).any(|rest| rest.starts_with(char::is_alphabetic))
        };
        let mark =
            after.iter().find(follows_letter).or_else(|| before.iter().find(precedes_letter))?;
        let cause = format!("this line has the subword mark `{}`", mark.trim());
        Some((line, Problem::new(cause, "join the subwords, as your toolkit's decoding step does")))
    })
}

fn other_language<'a>(text: &'a Text, language: &Language) -> Option<(&'a Line, Problem)> {
    if language.common_words.is_empty() {
        return None;
    }
    let in_line = |line: &Line, language: &Language| {
        line.words.iter().filter(|word| language.common_words.contains(&word.lower_case())).count()
    };
    let in_text =
        |language: &Language| text.lines.iter().map(|line| in_line(line, language)).sum::<usize>();
    let (own, fix) = (
        in_text(language),
        "check --pair, and that the source and the translation are not swapped",
    );
    let others = Language::builtins().filter(|other| other.code != language.code);
    let likeliest = others.map(|other| (in_text(&other), other)).max_by_key(|(count, _)| *count);
    if let Some((_, other)) = likeliest.filter(|(count, _)| *count > 2 * own + 2) {
        let line =
            text.lines.iter().find(|line| in_line(line, &other) > in_line(line, language))?;
        let cause = format!(
            "the text looks like {} from this line on, and not like {}",
            other.name, language.name
        );
        return Some((line, Problem::new(cause, fix)));
    }
    let words = text
        .lines
        .iter()
        .flat_map(|line| &line.words)
        .filter(|word| word.is_alphanumeric())
        .count();
    let cause = format!("the text does not look like {}", language.name);
    (words >= ENOUGH_WORDS && 20 * own < words).then(|| (&text.lines[0], Problem::new(cause, fix)))
}

fn out_of_step<'a>(text: &'a Text, source: &Text) -> Option<(&'a Line, Problem)> {
    let length = |line: &Line| line.words.iter().map(|word| word.form.chars().count()).sum();
    let lengths: Vec<_> =
        source.lines.iter().zip(&text.lines).map(|(a, b)| [a, b].map(length)).collect();
    let (Slip { start, shift }, name) = (find_slip(&lengths)?, source.path.display());
    let fitting = shift.and_then(|shift| source.lines.get(start.checked_add_signed(shift)?));
    let (cause, fix) = match fitting {
        Some(line) => (
            format!(
                "from about here the lines are out of step: by their lengths, they translate {name} from line {} on",
                line.number
            ),
            "look nearby for a line that was lost, split or joined",
        ),
        None => (
            format!("from about here the lengths of the lines do not follow those of {name}"),
            "check that this translates that file, and that the lines are in its order",
        ),
    };
    Some((&text.lines[start], Problem::new(cause, fix)))
}
