//! One line of a task file.

mod parse;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::{Class, GapId, Pair};

/// A place in the translation where a pronoun was removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// The position of the source pronoun.
    pub source: usize,
    /// The position of the gap among the target tokens.
    pub target: usize,
    /// The gold class; `None` in a blind file, or when the line was read without a pair.
    pub class: Option<Class>,
    label: Option<Range<usize>>,
    removed: Option<Range<usize>>,
}

/// A target token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A word of the translation.
    Word {
        /// Its lemma, or its inflected form in files without tags.
        lemma: &'a str,
        /// Its part of speech; empty in files without tags.
        tag: &'a str,
    },
    /// A gap.
    Gap(&'a Gap),
}

#[derive(Clone, Debug)]
enum Slot {
    Word(Range<usize>),
    Gap(usize),
}

/// A source sentence, its lemmatised translation with gaps, and their alignment.
#[derive(Clone, Debug)]
pub struct Sentence {
    /// Its place among the lines of its file, counted from 1 and without a header.
    pub line: usize,
    /// The same with the header, as an editor counts.
    pub line_in_file: usize,
    /// Whether a new document starts here.
    pub starts_document: bool,
    text: String,
    source: Vec<Range<usize>>,
    target: Vec<Slot>,
    gaps: Vec<Gap>,
    links: Vec<(usize, usize)>,
    document_id: Option<Range<usize>>,
}

impl Sentence {
    /// The source words.
    pub fn source(&self) -> impl ExactSizeIterator<Item = &str> {
        self.source.iter().map(|word| &self.text[word.clone()])
    }

    /// The source word at `position`, if there is one.
    pub fn source_word(&self, position: usize) -> Option<&str> {
        self.source.get(position).map(|word| &self.text[word.clone()])
    }

    /// The target tokens.
    pub fn target(&self) -> impl ExactSizeIterator<Item = Token<'_>> {
        self.target.iter().map(|slot| self.token(slot))
    }

    /// The target token at `position`, if there is one.
    pub fn target_token(&self, position: usize) -> Option<Token<'_>> {
        self.target.get(position).map(|slot| self.token(slot))
    }

    fn token(&self, slot: &Slot) -> Token<'_> {
        match slot {
            Slot::Gap(index) => Token::Gap(&self.gaps[*index]),
            Slot::Word(word) => {
                let (lemma, tag) = split_tag(&self.text[word.clone()]);
                Token::Word { lemma, tag }
            }
        }
    }

    /// The gaps, in target order.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The gaps' names in posterior tables.
    pub fn gap_ids(&self) -> impl Iterator<Item = GapId> {
        (1..=self.gaps.len()).map(|gap| GapId { line: self.line, gap })
    }

    /// The alignment, as (source, target) positions.
    pub fn links(&self) -> &[(usize, usize)] {
        &self.links
    }

    /// The source pronoun of one of this sentence's gaps, case untouched.
    pub fn pronoun(&self, gap: &Gap) -> &str {
        &self.text[self.source[gap.source].clone()]
    }

    /// A gap's gold class as the file spells it.
    pub fn label(&self, gap: &Gap) -> Option<&str> {
        gap.label.clone().map(|label| &self.text[label])
    }

    /// A gap's gold class by its name in the pair that the line was read with; without a pair, its
    /// [`Sentence::label`].
    pub fn class_name<'a>(&'a self, gap: &Gap, pair: Option<&'a Pair>) -> Option<&'a str> {
        pair.zip(gap.class).map(|(pair, class)| pair.class_name(class)).or(self.label(gap))
    }

    /// Whether it has gaps, but not their gold classes.
    pub fn is_blind(&self) -> bool {
        self.gaps.iter().any(|gap| gap.label.is_none())
    }

    /// The word removed from a gap, without its tag; `None` for `NONE` and in blind files.
    pub fn removed(&self, gap: &Gap) -> Option<&str> {
        let removed = &self.text[gap.removed.clone()?];
        (removed != "NONE").then(|| split_tag(removed).0)
    }

    /// A hash of the source words, by which the same sentence is known in another file.
    pub(crate) fn source_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.source().for_each(|word| word.hash(&mut hasher));
        hasher.finish()
    }

    /// The document id in a sixth column.
    pub(crate) fn document_id(&self) -> Option<&str> {
        self.document_id.clone().map(|id| &self.text[id])
    }
}

/// Splits at the last bar, unless that leaves no lemma: in untagged text `|` is a word.
fn split_tag(token: &str) -> (&str, &str) {
    match token.bytes().rposition(|byte| byte == b'|') {
        Some(bar) if bar > 0 => (&token[..bar], &token[bar + 1..]),
        _ => (token, ""),
    }
}
