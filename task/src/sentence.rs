//! One line of a task file.

mod parse;

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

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

/// Where a word lies in its line.
type Span = Range<u32>;

#[derive(Clone, Debug)]
enum StoredToken {
    Word(Span),
    Gap(u32),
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
    /// The id of the document that starts here, if it has one.
    pub new_document: Option<Box<str>>,
    columns: Arc<Columns>,
}

/// What the copies of a sentence share.
#[derive(Clone, Debug)]
struct Columns {
    text: String,
    source: Vec<Span>,
    target: Vec<StoredToken>,
    gaps: Vec<Gap>,
    links: Vec<(usize, usize)>,
    document_id: Option<Range<usize>>,
    analysis: OnceLock<Arc<dyn Any + Send + Sync>>,
}

impl Sentence {
    fn word(&self, span: &Span) -> &str {
        &self.columns.text[span.start as usize..span.end as usize]
    }

    /// The source words.
    pub fn source(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.source.iter().map(|word| self.word(word))
    }

    /// The source word at `position`, if there is one.
    pub fn source_word(&self, position: usize) -> Option<&str> {
        self.columns.source.get(position).map(|word| self.word(word))
    }

    /// The target tokens.
    pub fn target(&self) -> impl ExactSizeIterator<Item = Token<'_>> {
        self.columns.target.iter().map(|slot| self.token(slot))
    }

    /// The target words in lower case, with an empty one for each gap.
    pub fn lower_case_target(&self) -> Vec<String> {
        let word = |token| match token {
            Token::Word { lemma, .. } => str::to_lowercase(lemma),
            Token::Gap(_) => String::new(),
        };
        self.target().map(word).collect()
    }

    /// The target token at `position`, if there is one.
    pub fn target_token(&self, position: usize) -> Option<Token<'_>> {
        self.columns.target.get(position).map(|slot| self.token(slot))
    }

    fn token(&self, slot: &StoredToken) -> Token<'_> {
        match slot {
            StoredToken::Gap(index) => Token::Gap(&self.columns.gaps[*index as usize]),
            StoredToken::Word(word) => {
                let (lemma, tag) = split_tag(self.word(word));
                Token::Word { lemma, tag }
            }
        }
    }

    /// The gaps, in target order.
    pub fn gaps(&self) -> &[Gap] {
        &self.columns.gaps
    }

    /// The gaps' names in posterior tables.
    pub fn gap_ids(&self) -> impl Iterator<Item = GapId> {
        (1..=self.columns.gaps.len()).map(|gap| GapId { line: self.line, gap })
    }

    /// The alignment, as (source, target) positions.
    pub fn links(&self) -> &[(usize, usize)] {
        &self.columns.links
    }

    /// The source pronoun of one of this sentence's gaps, case untouched.
    pub fn pronoun(&self, gap: &Gap) -> &str {
        self.word(&self.columns.source[gap.source])
    }

    /// A gap's gold class as the file spells it.
    pub fn label(&self, gap: &Gap) -> Option<&str> {
        gap.label.clone().map(|label| &self.columns.text[label])
    }

    /// A gap's gold class by its name in the pair that the line was read with; without a pair, its
    /// [`Sentence::label`].
    pub fn class_name<'a>(&'a self, gap: &Gap, pair: Option<&'a Pair>) -> Option<&'a str> {
        pair.zip(gap.class).map(|(pair, class)| pair.class_name(class)).or(self.label(gap))
    }

    /// Whether it has gaps, but not their gold classes.
    pub fn is_blind(&self) -> bool {
        self.columns.gaps.iter().any(|gap| gap.label.is_none())
    }

    /// The word removed from a gap, without its tag; `None` for `NONE` and in blind files.
    pub fn removed(&self, gap: &Gap) -> Option<&str> {
        let removed = &self.columns.text[gap.removed.clone()?];
        (removed != "NONE").then(|| split_tag(removed).0)
    }

    /// Its line in a plain task file; if `is_blind`, without the classes and the removed words.
    pub fn to_line(&self, is_blind: bool) -> String {
        let mut columns: Vec<_> = self.columns.text.split('\t').map(str::trim_ascii).collect();
        columns.resize(5, "");
        if is_blind {
            columns[..2].fill("");
        }
        columns.join("\t")
    }

    /// What `analyse` makes of the sentence, computed once for it and all its copies.
    ///
    /// # Panics
    /// If an earlier call gave another type.
    pub fn analysis<T: Any + Send + Sync>(&self, analyse: impl FnOnce() -> T) -> &T {
        let analysis = self.columns.analysis.get_or_init(|| Arc::new(analyse()));
        analysis.downcast_ref().expect("a sentence has one kind of analysis")
    }

    /// A copy without spare capacity, and about how many bytes it takes once it is analysed.
    pub(crate) fn compacted(&self) -> (Self, usize) {
        let columns = Arc::new(Columns::clone(&self.columns));
        let bytes = size_of::<Self>() + size_of::<Columns>() + 6 * columns.text.len();
        (Self { columns, ..self.clone() }, bytes)
    }

    /// The document id in a sixth column.
    pub(crate) fn document_id(&self) -> Option<&str> {
        self.columns.document_id.clone().map(|id| &self.columns.text[id])
    }
}

/// Splits at the last bar, unless that leaves no lemma: in untagged text `|` is a word.
fn split_tag(token: &str) -> (&str, &str) {
    match token.bytes().rposition(|byte| byte == b'|') {
        Some(bar) if bar > 0 => (&token[..bar], &token[bar + 1..]),
        _ => (token, ""),
    }
}
