//! One line of a task file.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::{Class, Fault, GapId, Pair, limits};

const GAP_PREFIX: &str = "REPLACE_";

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
    /// Parses one line. With a pair, its labels must be classes of that pair.
    pub fn parse(line: &str, pair: Option<&Pair>) -> Result<Self, Fault> {
        let mut columns: Vec<_> = pieces(line, 0..line.len(), b'\t').collect();
        while columns.len() > 5
            && columns.last().is_some_and(|last| line[last.clone()].trim().is_empty())
        {
            columns.pop();
        }
        // An empty alignment loses its tab when the line's end is trimmed.
        if columns.len() == 4 && !is_alignment(&line[columns[3].clone()]) {
            columns.push(line.len()..line.len());
        }
        if !(5..=6).contains(&columns.len()) {
            return Err(wrong_column_count(line, columns.len()));
        }
        let words = |column: usize| {
            pieces(line, columns[column].clone(), b' ').filter(|word| !word.is_empty())
        };
        let mut sentence = Self {
            line: 1,
            line_in_file: 1,
            starts_document: true,
            text: line.to_owned(),
            source: words(2).collect(),
            target: Vec::with_capacity(columns[3].len() / 6),
            gaps: Vec::new(),
            links: Vec::with_capacity(columns[4].len() / 4),
            document_id: (columns.len() == 6).then(|| words(5).next()).flatten(),
        };
        words(3).try_for_each(|word| sentence.push_target(word))?;
        sentence.check_limits()?;
        words(4).try_for_each(|link| sentence.push_link(&line[link]))?;
        let labels = sentence.one_per_gap(words(0).collect(), 1, "classes")?;
        let removed = sentence.one_per_gap(words(1).collect(), 2, "removed tokens")?;
        for (index, gap) in sentence.gaps.iter_mut().enumerate() {
            gap.label = labels.get(index).cloned();
            gap.removed = removed.get(index).cloned();
            if let (Some(pair), Some(label)) = (pair, &gap.label) {
                gap.class = Some(pair.require_class(&line[label.clone()])?);
            }
        }
        Ok(sentence)
    }

    fn check_limits(&self) -> Result<(), Fault> {
        let counts = [
            (self.source.len(), limits::TOKENS, "source tokens"),
            (self.target.len(), limits::TOKENS, "target tokens"),
            (self.gaps.len(), limits::GAPS, "gaps"),
        ];
        match counts.into_iter().find(|(count, most, _)| count > most) {
            Some((_, most, what)) => Err(Fault::new(
                format!("the sentence has over {most} {what}, which is the limit"),
                "split it into sentences",
            )),
            None => Ok(()),
        }
    }

    fn push_target(&mut self, word: Range<usize>) -> Result<(), Fault> {
        let text = &self.text[word.clone()];
        let Some(index) = text.strip_prefix(GAP_PREFIX).filter(|rest| !rest.contains('|')) else {
            self.target.push(Slot::Word(word));
            return Ok(());
        };
        let words = self.source.len();
        let source =
            index.parse().ok().filter(|&index: &usize| index < words).ok_or_else(|| {
                Fault::new(
                    format!("`{text}` in column 4 names none of the {words} source words"),
                    "write a gap as REPLACE_<position of the source pronoun, from 0>",
                )
            })?;
        let target = self.target.len();
        self.target.push(Slot::Gap(self.gaps.len()));
        self.gaps.push(Gap { source, target, class: None, label: None, removed: None });
        Ok(())
    }

    fn push_link(&mut self, text: &str) -> Result<(), Fault> {
        let (source, target) = parse_link(text).ok_or_else(|| {
            Fault::new(
                format!("`{text}` in column 5 is not an alignment link"),
                "write links as source-target, such as 0-1",
            )
        })?;
        let (sources, targets) = (self.source.len(), self.target.len());
        if source >= sources || target >= targets {
            return Err(Fault::new(
                format!(
                    "the link `{text}` in column 5 lies outside {sources} source and {targets} target words"
                ),
                "count positions from 0, source first",
            ));
        }
        self.links.push((source, target));
        Ok(())
    }

    fn one_per_gap<T>(&self, items: Vec<T>, column: usize, what: &str) -> Result<Vec<T>, Fault> {
        if items.is_empty() || items.len() == self.gaps.len() {
            return Ok(items);
        }
        Err(Fault::new(
            format!(
                "the number of {what} in column {column} is {}, but that of gaps is {}",
                items.len(),
                self.gaps.len()
            ),
            "give one for each REPLACE token in column 4, or none in a blind file",
        ))
    }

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

/// The source and target position of a link such as `0-1`.
pub(crate) fn parse_link(text: &str) -> Option<(usize, usize)> {
    let dash = text.bytes().position(|byte| byte == b'-')?;
    Some((text[..dash].parse().ok()?, text[dash + 1..].parse().ok()?))
}

fn is_alignment(column: &str) -> bool {
    column.split_ascii_whitespace().all(|word| parse_link(word).is_some())
}

/// Splits at the last bar, unless that leaves no lemma: in untagged text `|` is a word.
fn split_tag(token: &str) -> (&str, &str) {
    match token.bytes().rposition(|byte| byte == b'|') {
        Some(bar) if bar > 0 => (&token[..bar], &token[bar + 1..]),
        _ => (token, ""),
    }
}

/// Splits at one ASCII byte, so that a no-break space never shifts a position.
fn pieces(line: &str, within: Range<usize>, separator: u8) -> impl Iterator<Item = Range<usize>> {
    let mut start = within.start;
    line.as_bytes()[within].split(move |&byte| byte == separator).map(move |piece| {
        let range = start..start + piece.len();
        start = range.end + 1;
        range
    })
}

fn wrong_column_count(line: &str, found: usize) -> Fault {
    let mend = match found {
        2..=4 if !line.starts_with("\t\t") => {
            "a line without gaps starts with two tabs: were they trimmed away?"
        }
        _ => "give classes, removed tokens, source, target and alignment, with tabs between them",
    };
    Fault::new(format!("expected 5 tab-separated columns, found {found}"), mend)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Sentence, Fault> {
        Sentence::parse(line, Pair::builtin("en-fr").as_ref())
    }

    #[test]
    fn reads_every_column() {
        let sentence =
            parse("c' NONE\tc'|PRON NONE\t\" It  is 1\u{a0}000 , it \tREPLACE_1 a|b|VER:pres ||PUN | REPLACE_5\t1-0 5-4\tdoc7 x").unwrap();
        assert_eq!(
            sentence.source().collect::<Vec<_>>(),
            ["\"", "It", "is", "1\u{a0}000", ",", "it"]
        );
        assert_eq!(sentence.target_token(1), Some(Token::Word { lemma: "a|b", tag: "VER:pres" }));
        assert_eq!(sentence.target_token(2), Some(Token::Word { lemma: "|", tag: "PUN" }));
        assert_eq!(sentence.target_token(3), Some(Token::Word { lemma: "|", tag: "" }));
        let gaps: Vec<_> = (sentence.gaps().iter())
            .map(|gap| (sentence.pronoun(gap), gap.target, gap.class, sentence.removed(gap)))
            .collect();
        assert_eq!(gaps, [("It", 0, Some(Class(0)), Some("c'")), ("it", 4, Some(Class(7)), None)]);
        assert_eq!(sentence.links(), [(1, 0), (5, 4)]);
        assert_eq!(sentence.document_id(), Some("doc7"));
    }

    #[test]
    fn a_blind_line_has_gaps_without_classes() {
        assert_eq!(parse("\t\tit\tREPLACE_0\t").unwrap().gaps()[0].class, None);
    }

    #[test]
    fn each_malformed_shape_names_its_cause() {
        for (line, cause) in [
            ("a\tb|X\t0-0", "found 3"),
            ("\t\ta\tb\t0-0\tid\tmore", "found 7"),
            ("il il\t\tit\tREPLACE_0\t0-0", "classes in column 1 is 2"),
            ("il\t\tit\tx|X\t0-0", "that of gaps is 0"),
            ("il\ta b\tit\tREPLACE_0\t0-0", "removed tokens in column 2 is 2"),
            ("er\t\tit\tREPLACE_0\t0-0", "`er` is not a class of en-fr"),
            ("il\t\tit\tREPLACE_1\t0-0", "none of the 1 source words"),
            ("il\t\tit\tREPLACE_x\t0-0", "`REPLACE_x`"),
            ("il\t\tit\tREPLACE_0\t0:0", "not an alignment link"),
            ("il\t\tit\tREPLACE_0\t0-1", "outside 1 source and 1 target"),
        ] {
            let fault = parse(line).unwrap_err();
            assert!(fault.cause.contains(cause), "{line:?}: {fault}");
        }
    }
}
