//! Sentences as Python's objects.

use std::borrow::Cow;

use pronomix::task::{Gap, Pair, Sentence, Token};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use rustc_hash::FxHashMap;

type Text<'py> = Bound<'py, PyString>;
/// A gap's place in its line, and its gold class.
type GapFields<'py> = (usize, usize, Option<Text<'py>>);
type Words<'py> = Vec<Text<'py>>;
/// The line, whether a document starts, the source, the lemmas, the tags, the links and the gaps.
pub type SentenceFields<'py> = (
    usize,
    bool,
    Words<'py>,
    Words<'py>,
    Words<'py>,
    Vec<Bound<'py, PyTuple>>,
    Vec<GapFields<'py>>,
);
/// A gap's class, its pronoun, its two positions, and its source and target sentences.
pub type GapRow<'py> = (Option<Text<'py>>, Text<'py>, usize, usize, Text<'py>, Text<'py>);

/// Makes one object for each word and link, however often it occurs.
pub struct Objects<'py> {
    py: Python<'py>,
    words: FxHashMap<Box<str>, Text<'py>>,
    links: FxHashMap<(usize, usize), Bound<'py, PyTuple>>,
}

/// The lemma and the tag of each target token.
fn target(sentence: &Sentence) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
    sentence.target().map(|token| match token {
        Token::Word { lemma, tag } => (lemma.into(), tag),
        Token::Gap(gap) => (format!("REPLACE_{}", gap.source).into(), ""),
    })
}

impl<'py> Objects<'py> {
    pub fn new(py: Python<'py>) -> Self {
        Self { py, words: FxHashMap::default(), links: FxHashMap::default() }
    }

    fn word(&mut self, word: &str) -> Text<'py> {
        let known = self.words.get(word).cloned();
        known.unwrap_or_else(|| {
            self.words.entry(word.into()).or_insert(PyString::new(self.py, word)).clone()
        })
    }

    fn link(&mut self, link: (usize, usize)) -> PyResult<Bound<'py, PyTuple>> {
        match self.links.get(&link) {
            Some(known) => Ok(known.clone()),
            None => Ok(self.links.entry(link).or_insert(link.into_pyobject(self.py)?).clone()),
        }
    }

    fn gold(&mut self, gap: &Gap, pair: &Pair) -> Option<Text<'py>> {
        gap.class.map(|class| self.word(pair.class_name(class)))
    }

    pub fn sentence(&mut self, sentence: &Sentence, pair: &Pair) -> PyResult<SentenceFields<'py>> {
        let source = sentence.source().map(|word| self.word(word)).collect();
        let (lemmas, tags) =
            target(sentence).map(|(lemma, tag)| (self.word(&lemma), self.word(tag))).unzip();
        let links =
            sentence.links().iter().map(|&link| self.link(link)).collect::<PyResult<_>>()?;
        let gaps = sentence.gaps().iter().map(|gap| (gap.source, gap.target, self.gold(gap, pair)));
        Ok((sentence.line, sentence.starts_document, source, lemmas, tags, links, gaps.collect()))
    }

    /// The rows of a sentence share its text.
    pub fn gap_rows(&mut self, sentence: &Sentence, pair: &Pair) -> Vec<GapRow<'py>> {
        let words: Vec<_> = sentence.source().collect();
        let lemmas: Vec<_> = target(sentence).map(|token| token.0).collect();
        let [source, target] =
            [words.join(" "), lemmas.join(" ")].map(|text| PyString::new(self.py, &text));
        let row = |gap: &Gap| {
            let (gold, pronoun) = (self.gold(gap, pair), self.word(words[gap.source]));
            (gold, pronoun, gap.source, gap.target, source.clone(), target.clone())
        };
        sentence.gaps().iter().map(row).collect()
    }
}
