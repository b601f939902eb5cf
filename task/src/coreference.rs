//! Scoring antecedent candidates against a gold table of what each pronoun refers to.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::input::Lines;
use crate::parses::Parse;
use crate::posteriors::records;
use crate::{GapId, Pair, Problem, Result, Sentence, TaskFile, Token};

const MOST_BYTES: usize = 1 << 30;
const PLACE: [&str; 4] = ["line", "gap", "antecedent_line", "antecedent_head"];
/// How pandas, R and spreadsheets write a missing value.
const MISSING: [&str; 6] = ["", "NA", "NaN", "nan", "<NA>", "#N/A"];
const SAME_FILE: &str =
    "give the table of that file, with lines and gaps counted from 1 and words from 0";

/// A line counted from 1, and a source position in it.
type Place = (usize, usize);

/// How well a system's candidates find the antecedents, in counts of gaps. Heads are matched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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

/// What the tables are held against.
struct Text<'a> {
    file: &'a TaskFile,
    sentences: Vec<Sentence>,
    /// Each gap's pronoun, and the last noun before that in its document.
    gaps: BTreeMap<GapId, (Place, Option<Place>)>,
}

impl Resolution {
    /// Reads the table that `predict --antecedents` wrote for `file`, and the gold table.
    pub fn read(file: &TaskFile, pair: &Pair, candidates: &Path, gold: &Path) -> Result<Self> {
        let text = Text::read(file, pair)?;
        let mut offered = BTreeMap::<GapId, Vec<(Place, f64)>>::new();
        let fix = "give the table that `predict --antecedents` writes";
        text.for_each_row(candidates, ("weight", true), fix, |id, place, weight| {
            let weight = weight.unwrap_or_default();
            let number =
                weight.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
            let number = number
                .ok_or_else(|| Problem::new(format!("`{weight}` is no weight"), "give a number"))?;
            offered.entry(id).or_default().push((place, number));
            Ok(())
        })?;

        let (mut counts, mut antecedents) = (Self::default(), BTreeMap::new());
        let fix = "give a table such as line,gap,type,antecedent_line,antecedent_head";
        text.for_each_row(gold, ("type", false), fix, |id, place, kind| {
            let is_anaphoric = kind.is_none_or(|kind| kind.eq_ignore_ascii_case("anaphoric"));
            match is_anaphoric.then(|| antecedents.insert(id, place)).flatten() {
                Some(_) => {
                    Err(Problem::new(format!("a second row for {id}"), "keep one for each gap"))
                }
                None => Ok(()),
            }
        })?;
        if antecedents.is_empty() {
            return Err(
                Problem::new("no anaphoric gap has an antecedent's head", fix).in_file(gold)
            );
        }
        for (id, antecedent) in antecedents {
            let (pronoun, noun) = text.gaps[&id];
            let mut offered = offered.remove(&id).unwrap_or_default();
            offered.retain(|&(place, _)| place != pronoun);
            counts.gaps += 1;
            counts.most_candidates = counts.most_candidates.max(offered.len());
            counts.among_candidates += usize::from(offered.iter().any(|one| one.0 == antecedent));
            offered.retain(|&(place, _)| {
                text.word(place).and_then(|word| pair.source_pronoun(word)).is_none()
            });
            let first = offered.iter().min_by(|a, b| b.1.total_cmp(&a.1));
            counts.first += usize::from(first.is_some_and(|first| first.0 == antecedent));
            counts.nearest_noun += usize::from(noun == Some(antecedent));
        }
        Ok(counts)
    }
}

impl<'a> Text<'a> {
    fn read(file: &'a TaskFile, pair: &Pair) -> Result<Self> {
        let mut text = Self { file, sentences: Vec::new(), gaps: BTreeMap::new() };
        let (mut parses, mut last_noun) = (file.parses()?, None);
        for sentence in file.sentences(pair)? {
            let sentence = sentence?;
            let parse = parses.as_mut().map(|parses| parses.of(&sentence)).transpose()?;
            let (nouns, line) = (nouns(pair, &sentence, parse), sentence.line);
            last_noun = last_noun.filter(|_| !sentence.starts_document);
            for (gap, id) in sentence.gaps().iter().zip(sentence.gap_ids()) {
                let before = nouns.iter().filter(|&&noun| noun < gap.source).max();
                text.gaps.insert(
                    id,
                    ((line, gap.source), before.map(|&noun| (line, noun)).or(last_noun)),
                );
            }
            last_noun = nouns.iter().max().map(|&noun| (line, noun)).or(last_noun);
            text.sentences.push(sentence);
        }
        Ok(text)
    }

    fn word(&self, (line, position): Place) -> Option<&str> {
        self.sentences.get(line.checked_sub(1)?)?.source_word(position)
    }

    /// Shows `visit` each row that has a head, with its cell in one more column, which may be
    /// required.
    fn for_each_row(
        &self,
        path: &Path,
        (more, is_required): (&str, bool),
        fix: &str,
        mut visit: impl FnMut(GapId, Place, Option<&str>) -> std::result::Result<(), Problem>,
    ) -> Result<()> {
        let rows = records::read(&mut Lines::open(path)?, MOST_BYTES)?;
        let find = |name: &str| {
            let mut header = rows.first()?.1.iter();
            header.position(|cell| cell.replace([' ', '-'], "_").eq_ignore_ascii_case(name))
        };
        let mut required = PLACE.into_iter().chain(is_required.then_some(more));
        if let Some(name) = required.find(|name| find(name).is_none()) {
            return Err(
                Problem::new(format!("the header has no column `{name}`"), fix).in_file(path)
            );
        }
        let (columns, more) = (PLACE.map(find), find(more));
        for (line, row) in &rows[1..] {
            let cell =
                |column: Option<usize>| column.map(|column| row.get(column).unwrap_or_default());
            let cells = columns.map(|column| cell(column).unwrap_or_default());
            if !MISSING.contains(&cells[3]) {
                let visited =
                    self.locate(cells).and_then(|(id, place)| visit(id, place, cell(more)));
                visited.map_err(|problem| problem.at_line(path, *line))?;
            }
        }
        Ok(())
    }

    fn locate(&self, cells: [&str; 4]) -> std::result::Result<(GapId, Place), Problem> {
        // A column with missing values comes from pandas as floats.
        let [line, gap, antecedent_line, head] = cells.map(|cell| {
            let whole = cell.strip_suffix(".0").unwrap_or(cell).parse();
            whole.map_err(|_| {
                Problem::new(format!("`{cell}` is no position"), "give a whole number")
            })
        });
        let (id, place) = (GapId { line: line?, gap: gap? }, (antecedent_line?, head?));
        let missing = match self.word(place) {
            _ if !self.gaps.contains_key(&id) => id.to_string(),
            None => format!("source word {} in line {}", place.1, place.0),
            Some(_) => return Ok((id, place)),
        };
        Err(Problem::new(format!("{} has no {missing}", self.file.path().display()), SAME_FILE))
    }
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
