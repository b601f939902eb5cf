//! From the five columns of a line to a sentence.

use std::ops::Range;

use super::{Columns, Gap, Sentence, Span, StoredToken};
use crate::links::parse_link;
use crate::{Pair, Problem, limits};

const GAP_PREFIX: &str = "REPLACE_";

impl Sentence {
    /// Parses one line. With a pair, its labels must be classes of that pair.
    pub fn parse(line: &str, pair: Option<&Pair>) -> Result<Self, Problem> {
        let columns = Columns::parse(line, pair)?.into();
        Ok(Self { line: 1, line_in_file: 1, starts_document: true, new_document: None, columns })
    }
}

/// Lines are limited to far fewer bytes than 32 bits count.
fn span(word: Range<usize>) -> Span {
    word.start as u32..word.end as u32
}

impl Columns {
    fn parse(line: &str, pair: Option<&Pair>) -> Result<Self, Problem> {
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
            text: line.to_owned(),
            source: words(2).map(span).collect(),
            target: Vec::with_capacity(columns[3].len() / 6),
            gaps: Vec::new(),
            links: Vec::with_capacity(columns[4].len() / 4),
            document_id: (columns.len() == 6).then(|| words(5).next()).flatten(),
            analysis: Default::default(),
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

    fn check_limits(&self) -> Result<(), Problem> {
        let counts = [
            (self.source.len(), limits::TOKENS, "source tokens"),
            (self.target.len(), limits::TOKENS, "target tokens"),
            (self.gaps.len(), limits::GAPS, "gaps"),
        ];
        match counts.into_iter().find(|(count, most, _)| count > most) {
            Some((_, most, what)) => Err(Problem::new(
                format!("the sentence has over {most} {what}, which is the limit"),
                "split it into sentences",
            )),
            None => Ok(()),
        }
    }

    fn push_target(&mut self, word: Range<usize>) -> Result<(), Problem> {
        let text = &self.text[word.clone()];
        let Some(index) = text.strip_prefix(GAP_PREFIX).filter(|rest| !rest.contains('|')) else {
            self.target.push(StoredToken::Word(span(word)));
            return Ok(());
        };
        let words = self.source.len();
        let source =
            index.parse().ok().filter(|&index: &usize| index < words).ok_or_else(|| {
                Problem::new(
                    format!("`{text}` in column 4 names none of the {words} source words"),
                    "write a gap as REPLACE_<position of the source pronoun, from 0>",
                )
            })?;
        let target = self.target.len();
        self.target.push(StoredToken::Gap(self.gaps.len() as u32));
        self.gaps.push(Gap { source, target, class: None, label: None, removed: None });
        Ok(())
    }

    fn push_link(&mut self, text: &str) -> Result<(), Problem> {
        let (source, target) = parse_link(text).ok_or_else(|| {
            Problem::new(
                format!("`{text}` in column 5 is not an alignment link"),
                "write links as source-target, such as 0-1",
            )
        })?;
        let (sources, targets) = (self.source.len(), self.target.len());
        if source >= sources || target >= targets {
            return Err(Problem::new(
                format!(
                    "the link `{text}` in column 5 lies outside {sources} source and {targets} target words"
                ),
                "count positions from 0, source first",
            ));
        }
        self.links.push((source, target));
        Ok(())
    }

    fn one_per_gap<T>(&self, items: Vec<T>, column: usize, what: &str) -> Result<Vec<T>, Problem> {
        if items.is_empty() || items.len() == self.gaps.len() {
            return Ok(items);
        }
        Err(Problem::new(
            format!(
                "the number of {what} in column {column} is {}, but that of gaps is {}",
                items.len(),
                self.gaps.len()
            ),
            "give one for each REPLACE token in column 4, or none in a blind file",
        ))
    }
}

fn is_alignment(column: &str) -> bool {
    column.split_ascii_whitespace().all(|word| parse_link(word).is_some())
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

fn wrong_column_count(line: &str, found: usize) -> Problem {
    let fix = match found {
        2..=4 if !line.starts_with("\t\t") => {
            "a line without gaps starts with two tabs: were they trimmed away?"
        }
        _ => "give classes, removed tokens, source, target and alignment, with tabs between them",
    };
    Problem::new(format!("expected 5 tab-separated columns, found {found}"), fix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Class, Token};

    fn parse(line: &str) -> Result<Sentence, Problem> {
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
            let problem = parse(line).unwrap_err();
            assert!(problem.cause.contains(cause), "{line:?}: {problem}");
        }
    }
}
