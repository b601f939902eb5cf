//! The pronouns of a translation, the most doubtful first.

use pronomix_task::{Gap, Pair, Sentence, Token};
use serde::Serialize;
use serde_json::{Map, Value};

use super::doubt::doubt;
use crate::systems::System;
use crate::translations::Bitext;
use crate::{Context, Result};

/// A sentence, cut round one word.
#[derive(Serialize)]
pub(crate) struct Around {
    pub before: String,
    /// Empty for a pronoun without a translation.
    pub word: String,
    pub after: String,
}

impl Around {
    fn new(words: &[&str], at: usize) -> Self {
        let join =
            |words: &[&str]| words.join(" ").split_whitespace().collect::<Vec<_>>().join(" ");
        Self {
            before: join(&words[..at]),
            word: words[at].to_owned(),
            after: join(&words[at + 1..]),
        }
    }

    /// With the word in brackets.
    pub fn marked(&self) -> String {
        format!("{} [{}] {}", self.before, self.word, self.after).trim().to_owned()
    }
}

/// One source pronoun, and what the model thinks of its translation.
#[derive(Serialize)]
pub(crate) struct Finding {
    /// Of the translation's plain text, or else the number of its sentence.
    pub line: usize,
    pub doubt: f64,
    pub class: String,
    pub suggestion: String,
    pub source: Around,
    pub translation: Around,
    /// The translation of the sentence before, within the document.
    pub previous: String,
    /// The model's, by class.
    pub probabilities: Map<String, Value>,
    /// The doubt that each class would meet in this place.
    pub doubts: Map<String, Value>,
}

#[derive(Serialize)]
pub(crate) struct Audit {
    pub file: String,
    /// All the source pronouns that were checked.
    pub pronouns: usize,
    pub threshold: f64,
    /// Those whose doubt reaches the threshold.
    pub findings: Vec<Finding>,
}

impl Audit {
    /// The model sees the translation with all its pronouns taken out.
    pub fn new(
        text: &Bitext,
        system: &dyn System,
        threshold: f64,
        context: &Context,
    ) -> Result<Self> {
        let pair = system.pair();
        let (task, shown) = (text.extract(pair, false)?, text.extract(pair, true)?.sentences);
        task.warnings.iter().for_each(|warning| context.progress.warn(warning));
        let mut findings = Vec::new();
        if shown.iter().any(|sentence| !sentence.gaps().is_empty()) {
            let table = system.predict(&task.file, context)?.posteriors;
            let gaps = shown.iter().flat_map(|one| one.gaps().iter().map(move |gap| (one, gap)));
            for ((sentence, gap), row) in gaps.zip(table.rows()) {
                let at = sentence.line - 1;
                let mut finding = Finding::new(pair, sentence, gap, row);
                finding.line = text.target.places[at] + 1;
                if !sentence.starts_document {
                    finding.previous = text.target.words[at - 1].join(" ");
                }
                findings.push(finding);
            }
        }
        let pronouns = findings.len();
        findings.retain(|finding| finding.doubt >= threshold);
        findings.sort_by(|a, b| b.doubt.total_cmp(&a.doubt));
        Ok(Self {
            file: text.target.conllu.path.display().to_string(),
            pronouns,
            threshold,
            findings,
        })
    }
}

impl Finding {
    fn new(pair: &Pair, sentence: &Sentence, gap: &Gap, row: &[f64]) -> Self {
        let written = gap.class.unwrap_or(pair.other());
        let (own, suggestion) = doubt(pair, row, written);
        let target = sentence.target().map(|token| match token {
            Token::Word { lemma, .. } => lemma,
            Token::Gap(gap) => sentence.removed(gap).unwrap_or_default(),
        });
        let by_class = |value: &dyn Fn(pronomix_task::Class) -> f64| {
            pair.classes()
                .map(|class| (pair.class_name(class).to_owned(), value(class).into()))
                .collect()
        };
        Self {
            line: sentence.line,
            doubt: own,
            class: pair.class_name(written).to_owned(),
            suggestion: pair.class_name(suggestion).to_owned(),
            source: Around::new(&sentence.source().collect::<Vec<_>>(), gap.source),
            translation: Around::new(&target.collect::<Vec<_>>(), gap.target),
            previous: String::new(),
            probabilities: by_class(&|class| row[class.0]),
            doubts: by_class(&|class| doubt(pair, row, class).0),
        }
    }
}
