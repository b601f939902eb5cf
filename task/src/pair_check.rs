//! Recognising a file of another language pair where its classes do not show it: in a blind file, and
//! between pairs that share their classes.

use std::path::Path;

use crate::folded_labels::FoldedLabels;
use crate::{Pair, Problem, Result, Sentence, Token};

/// The number of sentences with gaps that are checked.
const SAMPLE: usize = 200;

/// How well the first sentences of a file fit one pair.
#[derive(Clone, Copy, Default)]
struct Evidence {
    pronouns: usize,
    nouns: usize,
}

/// The evidence for the given pair, and then for each built-in one.
pub(crate) struct PairCheck {
    pairs: Vec<(Pair, Evidence)>,
    sentences: usize,
    gaps: usize,
    labels: FoldedLabels,
}

impl PairCheck {
    pub fn new(pair: &Pair) -> Self {
        let tagged = Pair::builtins().filter(|pair| pair.inflection().is_none());
        let pairs = [pair.clone()].into_iter().chain(tagged);
        Self {
            pairs: pairs.map(|pair| (pair, Evidence::default())).collect(),
            sentences: 0,
            gaps: 0,
            labels: FoldedLabels::default(),
        }
    }

    pub fn add(&mut self, sentence: &Sentence) {
        self.labels.add(sentence);
        if sentence.gaps().is_empty() || self.sentences == SAMPLE {
            return;
        }
        self.sentences += 1;
        self.gaps += sentence.gaps().len();
        for (pair, evidence) in &mut self.pairs {
            let pronouns =
                sentence.gaps().iter().filter_map(|gap| pair.source_pronoun(sentence.pronoun(gap)));
            evidence.pronouns += pronouns.count();
            let is_noun = |token: &Token<'_>| match token {
                Token::Word { tag, .. } => pair.mentions().is_noun(tag),
                Token::Gap(_) => false,
            };
            evidence.nouns += sentence.target().filter(is_noun).count();
        }
    }

    /// Refuses the file at `path` if it is another pair's, and returns warnings if it may be.
    pub fn check(&self, path: &Path) -> Result<Vec<String>> {
        if let Some(problem) = self.problem() {
            return Err(problem.in_file(path));
        }
        let warning = self.warning().map(|warning| format!("{}: {warning}", path.display()));
        Ok(warning.into_iter().chain(self.labels.warning(&self.pairs[0].0, path)).collect())
    }

    /// The built-in pair whose source pronouns most gaps have, and of those the one with most nouns.
    fn best(&self) -> Option<&(Pair, Evidence)> {
        let fitting =
            self.pairs[1..].iter().filter(|(_, evidence)| 2 * evidence.pronouns > self.gaps);
        fitting.max_by_key(|(_, evidence)| evidence.nouns)
    }

    /// The problem of a file in which the gaps have another pair's source pronouns.
    fn problem(&self) -> Option<Problem> {
        let (given, own) = &self.pairs[0];
        let (other, _) = self
            .best()
            .filter(|_| 10 * own.pronouns < self.gaps && !given.source_pronouns().is_empty())?;
        Some(Problem::new(
            format!(
                "the gaps' source pronouns are those of {}, not of {}",
                other.name(),
                given.name()
            ),
            "check the language pair, or the model",
        ))
    }

    /// The warning for a file in which only the tags are another pair's.
    fn warning(&self) -> Option<String> {
        let (given, own) = &self.pairs[0];
        let tags = &given.mentions().noun_tags;
        let (other, _) = self
            .best()
            .filter(|(_, other)| own.nouns == 0 && other.nouns >= 20 && !tags.is_empty())?;
        Some(format!(
            "no target word is tagged {}, as nouns are in {}; the tags are those of {}: is the pair or the model the right one?",
            tags.join(" or "),
            given.name(),
            other.name()
        ))
    }
}
