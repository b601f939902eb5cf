//! Following each source pronoun into the reference and the translations.

use pronomix_task::extract::{Links, TargetWords, class_in};
use pronomix_task::{Class, Pair};

use crate::Result;
use crate::translations::bitext::{Bitext, Extract};
use crate::translations::language::is_acronym;
use crate::translations::links::to_pharaoh;
use crate::translations::parsed::sentence;
use crate::translations::text::{Line, Text};
use crate::translations::{InMemory, Parallel};

/// What a source pronoun has become in one text.
#[derive(Clone)]
pub(crate) struct Rendering {
    /// Its place in its line and its form in lower case; `None` if no word is aligned to the pronoun.
    pub word: Option<(usize, String)>,
    pub class: Class,
    /// Object pronouns are, though their class is OTHER.
    pub is_pronoun: bool,
}

/// One source pronoun.
pub(crate) struct Followed {
    /// Its line among the source's, and its place there.
    pub line: usize,
    pub word: usize,
    /// In each translation, and last in the reference.
    pub renderings: Vec<Rendering>,
}

/// Every source pronoun, and a task file with a gap for each in the same order. Its classes are the
/// reference's, and its lines have the numbers of the source's.
pub(crate) fn follow(pair: &Pair, texts: &Parallel) -> Result<(Vec<Followed>, Extract)> {
    let mut all = Vec::new();
    for (line, source) in texts.source.lines.iter().enumerate() {
        let first = all.len();
        for word in (0..source.words.len()).filter(|&word| is_scored(pair, source, word)) {
            let render = |target: usize| render(pair, texts, (target, line), word, &all[first..]);
            all.push(Followed {
                line,
                word,
                renderings: (0..texts.targets.len()).map(render).collect(),
            });
        }
    }
    let task = task_file(pair, texts, &all)?;
    let order = |one: &Followed| {
        let gaps = task.sentences[texts.source.lines[one.line].number - 1].gaps();
        (one.line, gaps.iter().position(|gap| gap.source == one.word))
    };
    all.sort_by_key(order);
    Ok((all, task))
}

/// A pair that asks for no label makes a gap even of *IT*.
fn is_scored(pair: &Pair, line: &Line, word: usize) -> bool {
    pair.source_pronoun(&line.words[word].form).is_some()
        && (pair.extraction().subjects.is_empty() || !is_acronym(&line.words, word))
}

/// Of the aligned words that no `earlier` pronoun has taken: the first pronoun, or else the shortest.
fn render(
    pair: &Pair,
    texts: &Parallel,
    (target, line): (usize, usize),
    source: usize,
    earlier: &[Followed],
) -> Rendering {
    let words = &texts.targets[target].lines[line].words;
    let is_free = |at: &usize| {
        earlier
            .iter()
            .all(|one| one.renderings[target].word.as_ref().is_none_or(|word| word.0 != *at))
    };
    let aligned = texts.links[target][line]
        .iter()
        .filter(|link| link.0 == source)
        .map(|link| link.1)
        .filter(is_free);
    let class = |at: usize| class_in(pair, &words[at].form);
    let is_pronoun =
        |at: usize| class(at).is_some() || texts.languages.target.is_pronoun(words, at);
    let rank = |&at: &usize| {
        let length = if is_pronoun(at) { 0 } else { words[at].form.chars().count() };
        (class(at).is_none(), !words[at].is_alphanumeric(), length, at)
    };
    let chosen = aligned.min_by_key(rank);
    Rendering {
        word: chosen.map(|at| (at, words[at].lower_case())),
        class: chosen.map_or(pair.unaligned(), |at| class(at).unwrap_or(pair.other())),
        is_pronoun: chosen.is_some_and(is_pronoun),
    }
}

fn task_file(pair: &Pair, texts: &Parallel, pronouns: &[Followed]) -> Result<Extract> {
    let (reference, source) = (texts.names.len(), &texts.source);
    let subject = pair.extraction().subjects.first().map_or("_", String::as_str);
    let conllu = |text: &Text| {
        let (mut all, mut number) = (String::new(), 1);
        for (line, own) in source.lines.iter().zip(&text.lines) {
            all.extend((number..line.number).map(|empty| format!("# sent_id = {empty}\n\n")));
            let row = |at: usize| {
                let label = if is_scored(pair, own, at) { subject } else { "_" };
                format!("{}\t{}\t_\tX\t_\t_\t0\t{label}\t_\t_\n", at + 1, own.words[at].form)
            };
            all += &sentence(line, &(0..own.words.len()).map(row).collect::<String>());
            number = line.number + 1;
        }
        InMemory::new(&text.path, all)
    };
    let mut links = vec![Links::new(); source.lines.last().map_or(0, |line| line.number)];
    for (line, own) in source.lines.iter().zip(&texts.links[reference]) {
        links[line.number - 1].extend(own.iter().filter(|link| !is_scored(pair, line, link.0)));
    }
    for one in pronouns {
        let link = one.renderings[reference].word.as_ref().map(|word| (one.word, word.0));
        links[source.lines[one.line].number - 1].extend(link);
    }
    let text = Bitext {
        source: conllu(source),
        target: conllu(&texts.targets[reference]),
        links: to_pharaoh(&links),
    };
    text.extract(pair, TargetWords::Forms)
}
