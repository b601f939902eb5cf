//! Scoring antecedent candidates against a gold table of what each pronoun refers to.

use std::path::Path;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::parses::Parse;
use crate::table::{Row, Table, second_row};
use crate::{Gaps, Pair, Problem, Result, Sentence, TaskFile, Token};

/// A line counted from 1, and a source position in it.
type Position = (usize, usize);

/// How well a system's candidates find the antecedents, in counts of gaps. Heads are matched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Resolution {
    /// The anaphoric gaps whose antecedent has a head in the gold table.
    pub gaps: usize,
    /// The most candidates that any of them has, the pronoun itself aside.
    pub most_candidates: usize,
    /// Those whose antecedent is a candidate.
    pub among_candidates: usize,
    /// Those where it has the greatest weight. Source pronouns are passed over, as a gold
    /// antecedent is never one; of equal weights the first in the table wins.
    pub first: usize,
    /// Those where it is the last noun before the pronoun.
    pub nearest_noun: usize,
}

/// The task file that the tables are about.
struct Text {
    gaps: Gaps,
    sentences: Vec<Sentence>,
    /// Each gap's pronoun, and the last noun before that in its document.
    pronouns: Vec<(Position, Option<Position>)>,
}

impl Resolution {
    /// Reads the table that `predict --antecedents` wrote for `file`, and the gold table.
    pub fn read(file: &TaskFile, pair: &Pair, candidates: &Path, gold: &Path) -> Result<Self> {
        let text = Text::read(file, pair)?;
        let (candidates, antecedents) = (text.candidates(candidates)?, text.antecedents(gold)?);
        let mut counts = Self::default();
        for (gap, (mut candidates, antecedent)) in
            candidates.into_iter().zip(antecedents).enumerate()
        {
            let (Some(antecedent), (pronoun, noun)) = (antecedent, text.pronouns[gap]) else {
                continue;
            };
            candidates.retain(|&(position, _)| position != pronoun);
            counts.gaps += 1;
            counts.most_candidates = counts.most_candidates.max(candidates.len());
            counts.among_candidates +=
                usize::from(candidates.iter().any(|one| one.0 == antecedent));
            candidates.retain(|&(position, _)| {
                text.word(position).and_then(|word| pair.source_pronoun(word)).is_none()
            });
            let first = candidates.iter().min_by(|a, b| b.1.total_cmp(&a.1));
            counts.first += usize::from(first.is_some_and(|first| first.0 == antecedent));
            counts.nearest_noun += usize::from(noun == Some(antecedent));
        }
        Ok(counts)
    }
}

impl Text {
    fn read(file: &TaskFile, pair: &Pair) -> Result<Self> {
        let (mut sentences, mut pronouns) = (Vec::new(), Vec::new());
        let (mut parses, mut last_noun) = (file.parses()?, None);
        for sentence in file.sentences(pair)? {
            let sentence = sentence?;
            let parse = parses.as_mut().map(|parses| parses.of(&sentence)).transpose()?;
            let (nouns, line) = (nouns(pair, &sentence, parse), sentence.line);
            last_noun = last_noun.filter(|_| !sentence.starts_document);
            for gap in sentence.gaps() {
                let before = nouns.iter().filter(|&&noun| noun < gap.source).max();
                pronouns.push(((line, gap.source), before.map(|&noun| (line, noun)).or(last_noun)));
            }
            last_noun = nouns.iter().max().map(|&noun| (line, noun)).or(last_noun);
            sentences.push(sentence);
        }
        Ok(Self { gaps: Gaps::read(file, pair)?, sentences, pronouns })
    }

    fn word(&self, (line, position): Position) -> Option<&str> {
        self.sentences.get(line.checked_sub(1)?)?.source_word(position)
    }

    /// Each gap's candidates with their weights.
    fn candidates(&self, path: &Path) -> Result<Vec<Vec<(Position, f64)>>> {
        const FIX: &str = "give the table that `predict --antecedents` writes";
        let table = Table::read(path, &self.gaps)?;
        let weight = require(&table, "weight", FIX)?;
        let mut candidates = vec![Vec::new(); self.pronouns.len()];
        self.for_each_head(&table, FIX, |gap, position, row| {
            row.check_width()?;
            candidates[gap].push((position, row.number(weight, "give each candidate a weight")?));
            Ok(())
        })?;
        Ok(candidates)
    }

    /// The head of each anaphoric gap's antecedent.
    fn antecedents(&self, path: &Path) -> Result<Vec<Option<Position>>> {
        const FIX: &str = "give a table such as line,gap,type,antecedent_line,antecedent_head";
        let table = Table::read(path, &self.gaps)?;
        let (kind, mut heads) = (table.column("type"), vec![None; self.pronouns.len()]);
        self.for_each_head(&table, FIX, |gap, position, row| {
            let is_anaphoric = kind.is_none_or(|at| {
                let kind: String = row.text(at).nfkc().collect();
                kind.trim_end_matches('.').eq_ignore_ascii_case("anaphoric")
            });
            if is_anaphoric && heads[gap].replace(position).is_some() {
                return Err(second_row(self.gaps.ids()[gap]));
            }
            Ok(())
        })?;
        if heads.iter().all(Option::is_none) {
            return Err(
                Problem::new("no anaphoric gap has an antecedent's head", FIX).in_file(path)
            );
        }
        Ok(heads)
    }

    /// Visits each row that has an antecedent's head, with the index of its gap and that head.
    fn for_each_head(
        &self,
        table: &Table<'_>,
        fix: &str,
        mut visit: impl FnMut(usize, Position, Row<'_>) -> std::result::Result<(), Problem>,
    ) -> Result<()> {
        let (line, head) =
            (require(table, "antecedent_line", fix)?, require(table, "antecedent_head", fix)?);
        table.for_each_row(|row| {
            let Some(head) = row.position(head)? else { return Ok(()) };
            let no_line = || Problem::new("the antecedent has a head but no line", "fill in both");
            let (gap, line) = (row.gap()?, row.position(line)?.ok_or_else(no_line)?);
            if self.word((line, head)).is_none() {
                let cause = format!(
                    "{} has no source word {head} in line {line}",
                    self.gaps.path().display()
                );
                return Err(Problem::new(cause, "count lines from 1 and words from 0"));
            }
            visit(gap, (line, head), row)
        })
    }
}

fn require(table: &Table<'_>, name: &str, fix: &str) -> Result<usize> {
    let cause = || format!("the header has no column `{name}`");
    table.column(name).ok_or_else(|| table.header_error(Problem::new(cause(), fix)))
}

/// The positions of the source nouns: by the parse, or else by the alignment to target nouns.
fn nouns(pair: &Pair, sentence: &Sentence, parse: Option<Parse>) -> Vec<usize> {
    if let Some(Parse { words, .. }) = parse {
        return (0..words.len()).filter(|&at| words[at].is_noun()).collect();
    }
    let inflected = pair.inflection().map(|rules| rules.nouns(&sentence.lower_case_target()));
    let is_noun = |at: usize| match (&inflected, sentence.target_token(at)) {
        (Some(nouns), _) => nouns.iter().any(|noun| noun.position == at),
        (_, Some(Token::Word { tag, .. })) => pair.mentions().is_noun(tag),
        _ => false,
    };
    sentence.links().iter().filter(|link| is_noun(link.1)).map(|link| link.0).collect()
}
